//! A program on a terminal, by way of a tmux server of its own.

use std::{ffi::OsStr, path::Path, process::Command};

use crate::{eventually, machine::wrapped};

/// A terminal, which is hung up when this is dropped.
pub struct Terminal(tempfile::TempDir);

impl Terminal {
    /// Starts `command` with its folder and its variables, and no others.
    pub fn open(command: &Command) -> Self {
        let terminal = Self(tempfile::tempdir().unwrap());
        let mut tmux = terminal.tmux();
        tmux.args([
            "set",
            "-g",
            "remain-on-exit",
            "on",
            ";",
            "new-session",
            "-d",
            "-x160",
            "-y50",
            "-c",
        ]);
        tmux.arg(command.get_current_dir().unwrap()).args([
            "env",
            "-i",
            "TERM=xterm-256color",
            "LANG=C.UTF-8",
        ]);
        let variables = command
            .get_envs()
            .filter_map(|(name, value)| Some([name, value?].join(OsStr::new("="))));
        assert!(
            tmux.args(variables)
                .arg(command.get_program())
                .args(command.get_args())
                .status()
                .unwrap()
                .success()
        );
        terminal
    }

    /// Waits until it shows `text`.
    #[track_caller]
    pub fn await_text(&self, text: &str) {
        eventually(&format!("the terminal shows {text:?}"), || {
            self.screen().contains(text).then_some(())
        });
    }

    /// Presses a key, by tmux's name for it.
    pub fn press(&self, key: &str) {
        self.ask(&["send-keys", key]);
    }

    /// Waits until it shows `text` and stands at `prompt`, and then enters a line.
    #[track_caller]
    pub fn answer(&self, text: &str, prompt: &str, line: &str) {
        eventually(&format!("the terminal shows {text:?} and asks {prompt:?}"), || {
            let screen = self.screen();
            (screen.contains(text) && screen.trim_end().ends_with(prompt)).then_some(())
        });
        self.ask(&["send-keys", "-l", &format!("{line}\r")]);
    }

    /// Waits until the program has ended by itself.
    #[track_caller]
    pub fn await_end(&self) {
        eventually("the program ends", || self.has_ended().then_some(()));
    }

    /// Presses Ctrl-C until the program has ended.
    pub fn quit(self) {
        eventually("the program ends", || {
            self.press("C-c");
            std::thread::sleep(std::time::Duration::from_millis(200));
            self.has_ended().then_some(())
        });
    }

    fn has_ended(&self) -> bool {
        self.ask(&["display-message", "-p", "#{pane_dead}"]).trim() == "1"
    }

    fn screen(&self) -> String {
        self.ask(&["capture-pane", "-p", "-J", "-S-"])
    }

    fn ask(&self, args: &[&str]) -> String {
        String::from_utf8_lossy(&self.tmux().args(args).output().unwrap().stdout).into_owned()
    }

    fn tmux(&self) -> Command {
        let mut tmux = wrapped(&[], Path::new("tmux"));
        tmux.args(["-u", "-f/dev/null", "-S"]).arg(self.0.path().join("socket"));
        tmux
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the terminal showed:\n{}", self.screen().trim_end());
        }
        self.ask(&["kill-server"]);
    }
}
