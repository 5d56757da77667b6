//! Where a peer opens.

use std::{
    io::{Read, Seek},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
};

use agents_api::{Failure, Hint, Result};

use super::{environment, peer::Folder};

/// Terminals, the desktop's own choice first, each with what comes before the command that it is to run.
const TERMINALS: [&[&str]; 5] = [
    &["xdg-terminal-exec"],
    &["x-terminal-emulator", "-e"],
    &["gnome-terminal", "--"],
    &["konsole", "-e"],
    &["xterm", "-e"],
];
const TERMINAL_HINT: &str = "set `terminal` under [spawn] in config.toml, or run this inside tmux";

pub(super) enum Window {
    /// Beside the caller's pane, which has this id.
    Pane(String),
    /// A program and its first arguments.
    Terminal(Vec<String>),
    /// A tmux session that nobody is attached to.
    Detached,
}

pub(super) struct Opened {
    /// What a person does to see it.
    pub(super) directions: String,
    /// The command that attaches to a detached session.
    pub(super) attach: Option<String>,
    /// A terminal's process, and the file that takes its complaints.
    terminal: Option<(Child, std::fs::File)>,
}

impl Window {
    pub(super) fn choose(configured: Vec<String>) -> Result<Self> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let is_installed = |program: &str| which::which(program).is_ok();
        if let Some(pane) = variable("TMUX").and(variable("TMUX_PANE")) {
            return Ok(Self::Pane(pane));
        }
        if let Some(program) = configured.first() {
            which::which(program)
                .explain(format_args!("the terminal `{program}`"), TERMINAL_HINT)?;
            return Ok(Self::Terminal(configured));
        }
        let has_desktop = variable("WAYLAND_DISPLAY").or(variable("DISPLAY")).is_some();
        match TERMINALS.iter().find(|words| has_desktop && is_installed(words[0])) {
            Some(words) => Ok(Self::Terminal(words.iter().map(|word| (*word).into()).collect())),
            None if is_installed("tmux") => Ok(Self::Detached),
            None => Err(Failure::new(
                "there is no terminal to open it in",
                "install tmux, or set `terminal` under [spawn] in config.toml",
            )),
        }
    }

    /// Has the window run the launch in `folder`.
    pub(super) fn open(&self, folder: &Folder, name: &str) -> Result<Opened> {
        // Given several words, tmux runs them without a shell.
        let launch = [std::env::current_exe()?, "run-peer".into(), folder.path.clone()];
        let command = |program: &str| {
            // A tmux server or a terminal that starts now would pass its variables on to every later window.
            let mut command = Command::new(program);
            command.env_clear().envs(environment::outside_session()).stdin(Stdio::null());
            command
        };
        let tmux = |arguments: &[&str]| {
            let output = command("tmux").args(arguments).args(&launch).output();
            let output = output.explain("cannot run tmux", "put it on the PATH")?;
            let said = String::from_utf8_lossy(&output.stderr);
            output.status.success().then_some(()).ok_or_else(|| {
                Failure::new(
                    format!("tmux opened no pane: {}", said.trim()),
                    "an agent's sandbox may keep it from tmux; run this outside of one",
                )
            })
        };
        let opened = |directions: &str| Opened {
            directions: directions.into(),
            attach: None,
            terminal: None,
        };
        match self {
            Self::Pane(beside) => match tmux(&["split-window", "-d", "-h", "-t", beside]) {
                Ok(()) => Ok(opened("go to the pane beside this one")),
                // There is no room.
                Err(_) => tmux(&["new-window", "-d", "-n", name])
                    .map(|()| opened(&format!("go to the tmux window {name}"))),
            },
            Self::Detached => {
                let session = format!("{}-{:04x}", name.replace('.', "_"), rand::random::<u16>());
                tmux(&["new-session", "-d", "-x160", "-y50", "-s", &session])?;
                let attach = format!("tmux attach -t {session}");
                Ok(Opened { attach: Some(attach.clone()), ..opened(&format!("run `{attach}`")) })
            }
            Self::Terminal(words) => {
                let (mut terminal, complaints) = (command(&words[0]), tempfile::tempfile()?);
                terminal.args(&words[1..]).args(&launch).process_group(0);
                let child = terminal.stdout(Stdio::null()).stderr(complaints.try_clone()?).spawn();
                let child = child.explain(&words[0], TERMINAL_HINT)?;
                Ok(Opened { terminal: Some((child, complaints)), ..opened("go to its terminal") })
            }
        }
    }
}

impl Opened {
    /// Fails if the terminal has. Some hand the window to a server and exit, which is no failure.
    pub(super) fn check(&mut self) -> Result<()> {
        let Some((terminal, complaints)) = &mut self.terminal else { return Ok(()) };
        let Some(status) = terminal.try_wait()?.filter(|it| !it.success()) else { return Ok(()) };
        let mut said = Vec::new();
        complaints.rewind().and_then(|()| complaints.take(2000).read_to_end(&mut said))?;
        let said = String::from_utf8_lossy(&said);
        Err(Failure::new(format!("the terminal ended with {status}\n{said}"), TERMINAL_HINT))
    }
}
