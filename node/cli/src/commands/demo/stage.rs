//! The demo's processes and folders, all gone when it is dropped.

use std::{
    io::{BufRead, BufReader},
    os::unix::process::CommandExt,
    process::{Child, Command, Output, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use agents_api::{Failure, Hint, Home, Result};
use agents_shared::Digest;
use serde_json::Value;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::show::{HINT, STRONG};

const MACHINES: [&str; 2] = ["laptop", "server"];

pub(super) struct Stage {
    dir: tempfile::TempDir,
    children: Vec<Child>,
    silent: bool,
    /// Set by Ctrl-C, so that the demo ends through its clean-up.
    interrupted: Arc<AtomicBool>,
}

impl Stage {
    pub(super) fn new(silent: bool) -> Result<Self> {
        let (dir, interrupted) = (
            tempfile::Builder::new().prefix("agents-demo-").tempdir()?,
            Arc::<AtomicBool>::default(),
        );
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, interrupted.clone())?;
        }
        fs_err::create_dir(dir.path().join("project"))?;
        fs_err::write(dir.path().join("passphrase"), Digest::random(&mut rand::rng()).to_string())?;
        Ok(Self { dir, children: Vec::new(), silent, interrupted })
    }

    pub(super) fn tell(&self, story: &str) {
        self.print(&format!("\n{STRONG}{story}{STRONG:#}\n"));
    }

    /// Returns at Ctrl-C.
    pub(super) fn stay(&self) {
        let file = self.dir.path().join("passphrase");
        self.print(&format!("\nThe passphrase is in {}. Ctrl-C ends the demo.\n", file.display()));
        while !self.interrupted.load(Ordering::Relaxed) {
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
    }

    /// Starts a relay and returns a ticket for it.
    pub(super) fn start_relay(&mut self) -> Result<String> {
        let data = self.dir.path().join("relay");
        let relay = |action| {
            let mut command = Command::new(std::env::current_exe()?);
            command.arg0("agents-relay").args([action, "--data"]).arg(&data).stdin(Stdio::null());
            Result::Ok(command)
        };
        self.children
            .push(relay("serve")?.arg("--listen=127.0.0.1:0").stderr(Stdio::null()).spawn()?);
        Ok(String::from_utf8_lossy(&self.finish(&mut relay("invite")?)?.stdout).trim().to_owned())
    }

    /// Starts `node invite`, and returns its ticket.
    pub(super) fn start_invitation(&mut self, machine: &str) -> Result<String> {
        let mut child = self
            .agents(machine, &["node", "invite"])?
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut ticket = String::new();
        let read = child.stdout.as_mut().map(|lines| BufReader::new(lines).read_line(&mut ticket));
        self.children.push(child);
        read.transpose()?;
        Ok(ticket)
    }

    pub(super) fn make_repository(&self) -> Result<()> {
        fs_err::write(self.dir.path().join("project/login.txt"), "flaky\n")?;
        let commit = [
            "-c",
            "user.name=agents demo",
            "-c",
            "user.email=demo@agents.invalid",
            "commit",
            "--message=Add a flaky test",
        ];
        for args in [&["init"][..], &["add", "login.txt"], &commit] {
            self.finish(self.in_project(Command::new("git")).args(args))
                .explain("cannot make a repository", "install git")?;
        }
        Ok(())
    }

    /// Runs a command, and shows it with what it printed.
    pub(super) fn show(&self, machine: &str, args: &[&str]) -> Result<()> {
        let typed = shlex::try_join(args.iter().copied())?.replace('\n', "\\n");
        self.print(&format!("{HINT}{machine}${HINT:#} agents {typed}\n"));
        let output = self.finish(&mut self.agents(machine, args)?)?;
        self.print(&String::from_utf8_lossy(&[output.stderr, output.stdout].concat()));
        Ok(())
    }

    /// Runs a command, and returns its JSON.
    pub(super) fn quietly(&self, machine: &str, args: &[&str]) -> Result<Value> {
        Ok(serde_json::from_slice(&self.finish(self.agents(machine, args)?.arg("--json"))?.stdout)?)
    }

    pub(super) fn on_both(&self, args: &[&str]) -> Result<[Value; 2]> {
        Ok([self.quietly(MACHINES[0], args)?, self.quietly(MACHINES[1], args)?])
    }

    fn agents(&self, machine: &str, args: &[&str]) -> Result<Command> {
        let mut command = self.in_project(Command::new(std::env::current_exe()?));
        command
            .env(Home::VARIABLE, self.dir.path().join(machine))
            .arg("--passphrase-file")
            .arg(self.dir.path().join("passphrase"))
            .args(args);
        Ok(command)
    }

    /// The user's git settings, such as signing and hooks, could ask questions.
    fn in_project(&self, mut command: Command) -> Command {
        command
            .current_dir(self.dir.path().join("project"))
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .env_remove("GIT_INDEX_FILE")
            .stdin(Stdio::null());
        command
    }

    fn finish(&self, command: &mut Command) -> Result<Output> {
        let output = command.output()?;
        let message = match output.status.success() {
            _ if self.interrupted.load(Ordering::Relaxed) => "the demo was interrupted".into(),
            true => return Ok(output),
            false => {
                format!("a step of the demo failed:\n{}", String::from_utf8_lossy(&output.stderr))
            }
        };
        Err(Failure { message, hint: None })
    }

    /// A closed pipe must not end the demo before its clean-up.
    fn print(&self, text: &str) {
        if !self.silent {
            let _ = std::io::Write::write_all(&mut anstream::stdout(), text.as_bytes());
        }
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        for machine in MACHINES {
            let _ = self.agents(machine, &["node", "stop"]).map(|mut stop| stop.output());
        }
        for child in &mut self.children {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
