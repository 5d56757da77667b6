//! Puts a notice on the desktop, through `notify-send` or the user's own command.

use std::{
    env,
    io::{self, ErrorKind},
    path::PathBuf,
    process::Stdio,
    time::Duration,
};

use agents_api::Home;
use agents_shared::text;
use rustix::process::{Pid, Signal, getuid, kill_process_group};
use tokio::process::{Child, Command};

use crate::config::Reminders;

const PATIENCE: Duration = Duration::from_secs(10);
/// In characters. A desktop shows no more, and an argument cannot be of any length.
const LONGEST_LINE: usize = 200;
const BUS: &str = "DBUS_SESSION_BUS_ADDRESS";

/// What to show. The heading is always our own words, so it never looks like an option.
pub(crate) struct Notice {
    pub(crate) heading: String,
    pub(crate) lines: Vec<String>,
}

/// A way to reach the user.
pub(crate) enum Notifier {
    Desktop { notify_send: PathBuf, bus: String },
    Command { program: String, args: Vec<String> },
}

impl Notifier {
    /// Gives nothing on a machine without a desktop or a command.
    pub(crate) fn find(settings: &Reminders, home: &Home) -> Option<Self> {
        match settings.command.split_first() {
            _ if !settings.enabled => None,
            Some((program, args)) => {
                Some(Self::Command { program: program.clone(), args: args.to_vec() })
            }
            None => Some(Self::Desktop {
                bus: session_bus(home)?,
                notify_send: which::which("notify-send").ok()?,
            }),
        }
    }

    /// Tries once: a command that fails may have shown the notice all the same.
    pub(crate) async fn show(&self, notice: &Notice) {
        if let Err(error) = run(self.command(notice)).await {
            tracing::warn!(%error, "a notification may not have been shown");
        }
    }

    fn command(&self, notice: &Notice) -> Command {
        let lines: Vec<_> = notice.lines.iter().map(|line| harmless(line)).collect();
        let (heading, body) = (notice.heading.as_str(), lines.join("\n"));
        let mut command;
        match self {
            Self::Desktop { notify_send, bus } => {
                command = Command::new(notify_send);
                command.args(["--app-name=agents", "--", heading, &without_markup(&body)]);
                // It decodes its arguments by the locale, and a daemon's is often plain ASCII.
                command.env("LC_ALL", "C.UTF-8").env(BUS, bus);
            }
            Self::Command { program, args } => {
                command = Command::new(program);
                // A title that starts with a dash must not become an option of the user's command.
                let body = if body.starts_with('-') { format!(" {body}") } else { body };
                command.args(args).args([heading, &body]);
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

fn harmless(line: &str) -> String {
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => text::line(&line[..end]) + "…",
        None => text::line(line),
    }
}

/// Desktops read a body as XML, and before that `notify-send` expands C escapes such as `\074`.
fn without_markup(body: &str) -> String {
    body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\\', r"\\")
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
