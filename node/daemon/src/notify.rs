//! Puts notices on the desktop: through the desktop app, `notify-send` or the user's own command.

mod collectors;

use std::{
    env,
    io::{self, ErrorKind},
    path::PathBuf,
    process::Stdio,
    time::Duration,
};

use agents_api::{Home, notice::Notice};
use futures_util::future::join_all;
use rustix::process::{Pid, Signal, getuid, kill_process_group};
use tokio::process::{Child, Command};

pub(crate) use self::collectors::Collectors;
use crate::config::Reminders;

const PATIENCE: Duration = Duration::from_secs(10);
const BUS: &str = "DBUS_SESSION_BUS_ADDRESS";

/// The ways to reach the user. Each notice takes one of them.
pub(crate) struct Notifier<'a> {
    /// These come first, unless the user has named a command.
    apps: Option<&'a Collectors>,
    program: Option<Program>,
}

enum Program {
    NotifySend { path: PathBuf, bus: String },
    Own { name: String, args: Vec<String> },
}

impl<'a> Notifier<'a> {
    /// Gives nothing if notifications are switched off.
    pub(crate) fn find(settings: &Reminders, home: &Home, apps: &'a Collectors) -> Option<Self> {
        settings.enabled.then(|| match settings.command.split_first() {
            Some((name, args)) => {
                let own = Program::Own { name: name.clone(), args: args.to_vec() };
                Self { apps: None, program: Some(own) }
            }
            None => Self { apps: Some(apps), program: Program::notify_send(home) },
        })
    }

    /// Waits until there is a way, which on a server is for ever.
    pub(crate) async fn ready(&self) {
        if let (Some(apps), None) = (self.apps, &self.program) {
            apps.await_any().await;
        }
    }

    pub(crate) async fn show(&self, mut notices: Vec<Notice>) {
        // It goes round again only if the last app has just left, and there is no program.
        while !notices.is_empty() {
            self.ready().await;
            if let Some(apps) = self.apps {
                notices = apps.offer(notices);
            }
            if let Some(program) = &self.program {
                join_all(notices.drain(..).map(|notice| program.show(notice))).await;
            }
        }
    }
}

impl Program {
    fn notify_send(home: &Home) -> Option<Self> {
        Some(Self::NotifySend { bus: session_bus(home)?, path: which::which("notify-send").ok()? })
    }

    /// Tries once: a command that fails may have shown the notice all the same.
    async fn show(&self, notice: Notice) {
        if let Err(error) = run(self.command(&notice)).await {
            tracing::warn!(%error, "a notification may not have been shown");
        }
    }

    fn command(&self, notice: &Notice) -> Command {
        let mut command;
        match self {
            Self::NotifySend { path, bus } => {
                command = Command::new(path);
                // It expands C escapes, so `\074` would become markup.
                let body = notice.escaped_body().replace('\\', r"\\");
                command.args(["--app-name=agents", "--", &notice.heading, &body]);
                // It decodes its arguments by the locale, and a daemon's is often plain ASCII.
                command.env("LC_ALL", "C.UTF-8").env(BUS, bus);
            }
            Self::Own { name, args } => {
                command = Command::new(name);
                // A title that starts with a dash must not become an option of the user's command.
                let body = notice.body();
                let body = if body.starts_with('-') { format!(" {body}") } else { body };
                command.args(args).args([&notice.heading, &body]);
            }
        }
        command
    }
}

/// Agents start their MCP servers, and thereby the daemon, with few variables, so the bus is also
/// looked for where systemd puts it. A node in `AGENTS_HOME` uses only what its variables name.
fn session_bus(home: &Home) -> Option<String> {
    env::var(BUS).ok().filter(|address| !address.is_empty()).or_else(|| {
        let usual = (home.data != home.config).then(|| format!("/run/user/{}", getuid().as_raw()));
        let socket = format!("{}/bus", env::var("XDG_RUNTIME_DIR").ok().or(usual)?);
        std::fs::exists(&socket).ok()?.then(|| format!("unix:path={socket}"))
    })
}

async fn run(mut command: Command) -> io::Result<()> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).process_group(0);
    let mut group = Group(command.spawn()?);
    match tokio::time::timeout(PATIENCE, group.0.wait()).await {
        Ok(Ok(status)) if status.success() => Ok(()),
        Ok(ended) => Err(io::Error::other(format!("the command ended with {}", ended?))),
        Err(_) => Err(ErrorKind::TimedOut.into()),
    }
}

/// A command that is killed, with all that it started, unless it has ended by the time this is dropped.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(leader) = self.0.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}
