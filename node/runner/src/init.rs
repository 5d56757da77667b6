//! The first process of every command that a job runs: `agents job-init SOCKETS PROGRAM ARGS...`.
//!
//! It adopts orphans, so nothing gets away by forking twice or starting a session, and it exits only
//! when all of them have. They are ended when the program exits, on SIGTERM, and when the pipe that is
//! its standard error loses its reader, which is how it learns that the daemon has died.
//!
//! In a network namespace it also carries connections from loopback to the fence's sockets.

use std::{
    ffi::OsString,
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr},
    os::{fd::AsFd, unix::process::CommandExt},
    path::{Path, PathBuf},
    process::{Command, ExitCode},
    time::Duration,
};

use rustix::process::{self, Pid, Signal, WaitOptions};
use tokio::{
    io::{Interest, copy_bidirectional},
    net::{TcpListener, UnixStream, unix::pipe},
    signal::unix::{self as signals, SignalKind},
    time::{sleep, timeout},
};

use crate::process::Family;

/// The first argument that makes `agents` an init.
pub const COMMAND: &str = "job-init";
/// Comes before the name of a secret or an agent's variable until the init takes it off, so that one
/// called `LD_PRELOAD` or `PATH` means nothing to bubblewrap or to the init itself.
pub(crate) const SECRET_PREFIX: &str = "AGENTS_SECRET_";
/// The proxy's socket. One that is named by an address appears at that address.
pub(crate) const PROXY_SOCKET: &str = "proxy";
/// How long processes have after SIGTERM, in which an agent saves its session.
pub(crate) const GRACE: Duration = Duration::from_secs(2);
/// How long to go on killing. A process of another user, or one that is stuck in the kernel, stays.
pub(crate) const KILL_TIME: Duration = Duration::from_secs(5);
/// How often to look whether they are gone.
pub(crate) const GLANCE: Duration = Duration::from_millis(10);
/// Tools differ in the spelling that they read.
pub(crate) const PROXY_VARIABLES: [&str; 4] =
    ["http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY"];
pub(crate) const NO_PROXY_VARIABLES: [&str; 2] = ["no_proxy", "NO_PROXY"];
const OWN_SERVERS: &str = "localhost,127.0.0.1,::1,0.0.0.0,.localhost";
/// What a shell exits with for a program that it cannot start.
const CANNOT_RUN: u8 = 127;

/// Runs the init, with the arguments after [`COMMAND`].
pub fn main(mut args: impl Iterator<Item = OsString>) -> ExitCode {
    let (Some(sockets), Some(program)) = (args.next(), args.next()) else {
        say(format_args!("usage: agents {COMMAND} SOCKETS PROGRAM [ARGUMENT]..."));
        return ExitCode::from(2);
    };
    let mut command = Command::new(&program);
    // In a group of its own, a script's `kill 0` spares the init.
    command.args(args).process_group(0);
    for (carried_as, value) in std::env::vars_os() {
        if let Some(name) = carried_as.to_str().and_then(|it| it.strip_prefix(SECRET_PREFIX)) {
            command.env_remove(&carried_as).env(name, value);
        }
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let ended = runtime.and_then(|runtime| runtime.block_on(supervise(sockets.as_ref(), command)));
    ExitCode::from(ended.unwrap_or_else(|error| {
        say(format_args!("cannot run `{}`: {error}", program.display()));
        CANNOT_RUN
    }))
}

async fn supervise(sockets: &Path, mut command: Command) -> io::Result<u8> {
    process::set_child_subreaper(Some(process::getpid()))?;
    let mut stop = signals::signal(SignalKind::terminate())?;
    let exits = signals::signal(SignalKind::child())?;
    if let Some(proxy) = open_ports(sockets).await? {
        command.envs(PROXY_VARIABLES.map(|name| (name, format!("http://{proxy}"))));
        command.envs(NO_PROXY_VARIABLES.map(|name| (name, OWN_SERVERS)));
        command.env("NODE_USE_ENV_PROXY", "1");
    }
    let main = Pid::from_child(&command.spawn()?);
    let mut brood = Brood { main, code: None, exits };
    let in_good_order = async {
        tokio::select! {
            () = brood.wait_for_main() => {}
            _ = stop.recv() => {}
        }
        if brood.reap() {
            signal_all(Signal::TERM);
            let _ = timeout(GRACE, brood.wait_for_all()).await;
        }
    };
    tokio::select! {
        () = in_good_order => {}
        () = daemon_gone() => {}
    }
    let _ = timeout(KILL_TIME, async {
        while brood.reap() {
            signal_all(Signal::KILL);
            sleep(GLANCE).await;
        }
    })
    .await;
    Ok(brood.code.unwrap_or(u8::MAX))
}

/// The program, and the orphans that it leaves.
struct Brood {
    main: Pid,
    /// How the program ended, as a shell would put it.
    code: Option<u8>,
    exits: signals::Signal,
}

impl Brood {
    /// Collects the dead, and returns whether any are alive.
    fn reap(&mut self) -> bool {
        loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if pid == self.main && self.code.is_none() => {
                    let by_signal = status.terminating_signal().map(|signal| 128 + signal);
                    self.code = status.exit_status().or(by_signal).map(|code| code as u8);
                }
                Ok(Some(_)) => {}
                Ok(None) => return true,
                Err(_) => return false,
            }
        }
    }

    async fn wait_for_main(&mut self) {
        while self.reap() && self.code.is_none() {
            self.exits.recv().await;
        }
    }

    async fn wait_for_all(&mut self) {
        while self.reap() {
            self.exits.recv().await;
        }
    }
}

fn signal_all(signal: Signal) {
    for pid in Family::now().descendants(process::getpid()) {
        let _ = process::kill_process(pid, signal);
    }
}

/// The writing end of a pipe reports an error once nobody can read it.
async fn daemon_gone() {
    // The checked way would make the pipe non-blocking, for the program too.
    match io::stderr().as_fd().try_clone_to_owned().and_then(pipe::Sender::from_owned_fd_unchecked)
    {
        Ok(pipe) => drop(pipe.ready(Interest::ERROR).await),
        Err(_) => std::future::pending().await,
    }
}

/// Gives each of the fence's sockets a port, and returns the proxy's.
async fn open_ports(sockets: &Path) -> io::Result<Option<SocketAddr>> {
    for socket in std::fs::read_dir(sockets)? {
        let socket = socket?;
        let name = socket.file_name();
        if let Some(address) = name.to_str().and_then(|name| name.parse::<SocketAddr>().ok()) {
            match TcpListener::bind(address).await {
                Ok(listener) => drop(tokio::spawn(carry(listener, socket.path()))),
                // A kernel may lack IPv6, and `localhost` then does without.
                Err(_) if address.is_ipv6() => {}
                Err(error) => say(format_args!("{address} cannot appear in the sandbox: {error}")),
            }
        }
    }
    let socket = sockets.join(PROXY_SOCKET);
    if !socket.exists() {
        return Ok(None);
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let address = listener.local_addr()?;
    tokio::spawn(carry(listener, socket));
    Ok(Some(address))
}

async fn carry(listener: TcpListener, socket: PathBuf) {
    loop {
        let Ok((mut inside, _)) = listener.accept().await else {
            sleep(GLANCE).await;
            continue;
        };
        let socket = socket.clone();
        tokio::spawn(async move {
            inside.set_nodelay(true)?;
            copy_bidirectional(&mut inside, &mut UnixStream::connect(socket).await?).await
        });
    }
}

/// Unlike `eprintln!`, it does not panic when the daemon is gone.
fn say(words: std::fmt::Arguments<'_>) {
    let _ = writeln!(io::stderr(), "{words}");
}
