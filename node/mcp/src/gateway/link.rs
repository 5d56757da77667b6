//! A session's connection to a host, and the starting of one.
//!
//! Under one lock, a session connects, or else binds the socket itself and hands it to a new host.
//! So there is never a second host, and no wait for the first. Nothing is sent before the host's
//! welcome, so one that was just leaving takes no request with it.

use std::{
    io,
    os::{
        fd::OwnedFd,
        unix::net::{UnixListener, UnixStream},
    },
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

use agents_api::{Failure, Hint, Home, Launched, Result};
use agents_log::files;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::{
    net::unix::OwnedReadHalf,
    sync::mpsc::{UnboundedSender, unbounded_channel},
    time::timeout,
};

use super::{
    Definition,
    catalog::Catalog,
    lines::{self, Lines},
    log,
    message::Message,
};

const ATTEMPTS: usize = 3;
const WELCOME: Duration = Duration::from_secs(20);

/// What a host needs to start the server for a session.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Hello {
    pub(super) definition: Definition,
    /// What the server is told that its client can do.
    pub(super) capabilities: Value,
}

#[derive(Serialize, Deserialize)]
pub(super) enum ToHost {
    Hello(Box<Hello>),
    /// Asks for a catalog.
    Describe,
    Message(Message),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum FromHost {
    Welcome,
    Catalog(Catalog),
    /// There will be no catalog.
    Failed(Failure),
    Message(Message),
}

pub(super) struct Link {
    sender: UnboundedSender<ToHost>,
    lines: Lines<OwnedReadHalf>,
}

impl Link {
    pub(super) async fn open(home: &Home, hello: &Hello) -> Result<Self> {
        let see_log = format!("see {}", hello.definition.log(home).display());
        for _ in 0..ATTEMPTS {
            let stream = connect(home, &hello.definition).explain(
                "cannot start the gateway",
                "if `agents` was just upgraded, start the session again",
            )?;
            stream.set_nonblocking(true)?;
            let (reader, writer) = tokio::net::UnixStream::from_std(stream)?.into_split();
            let (sender, queue) = unbounded_channel();
            tokio::spawn(lines::write(writer, queue));
            let mut link = Self { sender, lines: Lines::unbounded(reader) };
            link.send(ToHost::Hello(Box::new(hello.clone())));
            let first = timeout(WELCOME, link.receive()).await;
            if first.explain("the gateway does not answer", &see_log)?.is_some() {
                return Ok(link);
            }
        }
        Err(Failure::new("the gateway ends as soon as it starts", see_log))
    }

    /// If the host is gone, [`Self::receive`] says so.
    pub(super) fn send(&self, request: ToHost) {
        let _ = self.sender.send(request);
    }

    pub(super) async fn receive(&mut self) -> Option<FromHost> {
        self.lines.next_value().await
    }
}

fn connect(home: &Home, definition: &Definition) -> io::Result<UnixStream> {
    files::create_dir(&home.gateway())?;
    let lock = std::fs::File::create(home.gateway().join("lock"))?;
    lock.lock()?;
    let socket = definition.socket(home);
    let connect = || files::with_socket(&socket, |socket| UnixStream::connect(socket));
    if let Ok(stream) = connect() {
        return Ok(stream);
    }
    files::absent_is_fine(std::fs::remove_file(&socket))?;
    let listener = files::with_socket(&socket, |socket| UnixListener::bind(socket))?;
    let stream = connect()?;
    if !definition.is_shared {
        std::fs::remove_file(&socket)?;
    }
    spawn_host(home, definition, &socket, listener)?;
    Ok(stream)
}

fn spawn_host(
    home: &Home,
    definition: &Definition,
    socket: &Path,
    listener: UnixListener,
) -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    // Other sessions share the host, and its server inherits `PATH` and the like.
    Launched::undo(&mut command);
    if home.data == home.config {
        command.env(Home::VARIABLE, &home.data);
    }
    command.args(["mcp", "host"]).arg(socket).current_dir("/");
    command.stdin(OwnedFd::from(listener)).stdout(Stdio::null());
    // It starts the host proper and ends at once.
    command.stderr(log::open(&definition.log(home))?).status().map(drop)
}
