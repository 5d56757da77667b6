//! Talks to the daemon, and starts one if there is none. It blocks, so a short command needs no runtime.

use std::{
    borrow::Cow,
    io::{BufRead, BufReader, Write},
    os::unix::net::UnixStream,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::OnceLock,
    time::Duration,
};

use crate::{Failure, Hint, Home, Launched, Operation, Origin, REQUEST_LIMIT, Request, Result};

/// A daemon's log is started afresh once it is this large.
const LOG_LIMIT: u64 = 4 << 20;

/// What is started as the daemon, if not this very program.
static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// A connection to a node's daemon.
pub struct Client {
    stream: BufReader<UnixStream>,
    /// Goes with each request. At first it is this process, as a command.
    pub origin: Origin,
}

impl Client {
    /// The exit code of a daemon that found another process holding the home.
    pub const HOME_IS_BUSY: u8 = 75;

    /// Names the `agents` command, for a program that is not it. Only the first call counts.
    pub fn use_program(program: PathBuf) {
        let _ = PROGRAM.set(program);
    }

    /// Connects if a daemon is running.
    pub fn connect(home: &Home) -> Option<Self> {
        Self::at(&home.socket())
    }

    /// Connects to a socket that a daemon serves.
    pub fn at(socket: &Path) -> Option<Self> {
        agents_log::files::with_socket(socket, |socket| UnixStream::connect(socket))
            .ok()
            .map(|stream| Self { stream: BufReader::new(stream), origin: Origin::here() })
    }

    /// Connects, first starting the daemon if need be.
    pub fn start(home: &Home) -> Result<Self> {
        let mut daemon: Option<Child> = None;
        loop {
            if let Some(client) = Self::connect(home) {
                return Ok(client);
            }
            match daemon.as_mut().map(Child::try_wait).transpose()? {
                None => daemon = Some(spawn_daemon(home)?),
                Some(None) => std::thread::sleep(Duration::from_millis(1)),
                // The other process is starting or stopping, and either way there will be a daemon or room for one.
                Some(Some(status)) if status.code() == Some(Self::HOME_IS_BUSY.into()) => {
                    std::thread::sleep(Duration::from_millis(50));
                    daemon = None;
                }
                Some(Some(_)) => return Err(why_it_failed(home, daemon)),
            }
        }
    }

    /// Performs an operation.
    pub fn call<O: Operation>(&mut self, operation: &O) -> Result<O::Reply> {
        let request = Request { op: O::NAME, args: operation, origin: Cow::Borrowed(&self.origin) };
        let mut line = serde_json::to_string(&request)? + "\n";
        if line.len() as u64 > REQUEST_LIMIT {
            return Err(Failure::new(
                "the request is larger than 16 MiB",
                "a text may be 1 MiB long; shorten it",
            ));
        }
        let sent = self.stream.get_mut().write_all(line.as_bytes());
        line.clear();
        if sent.and_then(|()| self.stream.read_line(&mut line)).is_err() || !line.ends_with('\n') {
            let hint = "the next command starts it again; check whether this one took effect before repeating it";
            return Err(Failure::new("the daemon stopped before it answered", hint));
        }
        serde_json::from_str(&line).explain(
            "the daemon's answer is not understood",
            "it may be another release; run `agents node stop`",
        )?
    }
}

fn spawn_daemon(home: &Home) -> Result<Child> {
    if !home.identity().exists() {
        let message =
            format!("this machine is not set up: there is no node in {}", home.data.display());
        return Err(Failure::new(
            message,
            "run `agents node enable --name NAME`, adding `--join TICKET` if you have another machine",
        ));
    }
    if home.disabled().exists() {
        return Err(Failure::new(
            "this node is disabled",
            "run `agents node start` to use it again",
        ));
    }
    let overgrown = std::fs::metadata(home.daemon_log()).is_ok_and(|log| log.len() > LOG_LIMIT);
    let log = fs_err::OpenOptions::new()
        .create(true)
        .write(true)
        .append(!overgrown)
        .truncate(overgrown)
        .open(home.daemon_log());
    let mut command = Command::new(PROGRAM.get().cloned().map_or_else(std::env::current_exe, Ok)?);
    Launched::undo(&mut command);
    if home.data == home.config {
        command.env(Home::VARIABLE, &home.data);
    }
    command
        .args(["node", "run", "--detached"])
        .current_dir("/")
        .stdin(Stdio::null())
        .stdout(Stdio::piped());
    command.stderr(log.map_or_else(|_| Stdio::null(), |log| log.into_file().into()));
    command.spawn().explain("cannot start the daemon", "run `agents node run` in another terminal")
}

/// A detached daemon that cannot start prints its [`Failure`] as JSON.
fn why_it_failed(home: &Home, daemon: Option<Child>) -> Failure {
    let reported = daemon.and_then(|daemon| serde_json::from_reader(daemon.stdout?).ok());
    reported.unwrap_or_else(|| {
        Failure::new("the daemon did not start", format!("see {}", home.daemon_log().display()))
    })
}
