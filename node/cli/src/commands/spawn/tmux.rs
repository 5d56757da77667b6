//! The tmux pane that a peer runs in.

use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

/// A restarted server numbers its panes anew, so one is known by its process too.
#[derive(Serialize, Deserialize)]
pub(super) struct Pane {
    socket: String,
    pub(super) id: String,
    pid: u32,
}

impl Pane {
    /// The pane that was made to run this very process, if one was.
    pub(super) fn of_this_process() -> Option<Self> {
        // "SOCKET,SERVER,SESSION"
        let socket = std::env::var("TMUX").ok()?.rsplitn(3, ',').last()?.into();
        let pane = Self { socket, id: std::env::var("TMUX_PANE").ok()?, pid: std::process::id() };
        pane.exists().then_some(pane)
    }

    /// So that the agent's last words can be read.
    pub(super) fn keep_after_failure(&self) {
        self.ask("set-option", &["-p", "remain-on-exit", "failed"]);
    }

    pub(super) fn screen(&self) -> Option<String> {
        self.exists().then(|| self.ask("capture-pane", &["-p", "-J", "-S-50"]))?
    }

    pub(super) fn close(&self) {
        if self.exists() {
            self.ask("kill-pane", &[]);
        }
    }

    fn exists(&self) -> bool {
        self.ask("display-message", &["-p", "#{pane_id} #{pane_pid}"])
            .is_some_and(|found| found.trim() == format!("{} {}", self.id, self.pid))
    }

    fn ask(&self, command: &str, arguments: &[&str]) -> Option<String> {
        let mut tmux = Command::new("tmux");
        tmux.args(["-u", "-S", &self.socket, command, "-t", &self.id]).args(arguments);
        let output = tmux.stdin(Stdio::null()).output().ok().filter(|it| it.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
