//! A web server on loopback that remembers what it was asked.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
};

/// Serves the files that it was given, until the test's process ends. Asked as a proxy, it plays
/// every server itself.
#[derive(Clone)]
pub struct Site {
    /// Its port on 127.0.0.1.
    pub port: u16,
    files: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
    heard: Arc<Mutex<String>>,
}

impl Site {
    /// Starts one that answers `/` with `front_page`.
    pub fn saying(front_page: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let site = Self { port, files: Arc::default(), heard: Arc::default() };
        site.put("/", front_page);
        let server = site.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let server = server.clone();
                std::thread::spawn(move || server.attend(&stream));
            }
        });
        site
    }

    /// Its address, with no slash at the end.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// Adds a file.
    pub fn put(&self, path: &str, content: impl Into<Vec<u8>>) {
        self.files.lock().unwrap().insert(path.into(), content.into());
    }

    /// The line and the headers of every request so far.
    pub fn heard(&self) -> String {
        self.heard.lock().unwrap().clone()
    }

    fn attend(&self, mut stream: &TcpStream) -> io::Result<()> {
        let lines = BufReader::new(stream).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        *self.heard.lock().unwrap() += &(head.join("\n") + "\n");
        let request: Vec<_> = head.iter().take(1).flat_map(|line| line.split(' ')).collect();
        let path = match request[..] {
            ["CONNECT", ..] => {
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
                return self.attend(stream);
            }
            [_, target, _] => target.strip_prefix("http://").map_or(target, |_| "/"),
            _ => return Ok(()),
        };
        let file = self.files.lock().unwrap().get(path).cloned();
        let (status, body) = file.map_or(("404 Not Found", Vec::new()), |file| ("200 OK", file));
        let length = body.len();
        write!(
            stream,
            "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
        )?;
        stream.write_all(&body)
    }
}
