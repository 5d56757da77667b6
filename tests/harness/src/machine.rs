//! One machine: a user's home folder, a node's home, and the `agents` command run in them.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Command, Output, Stdio},
};

use rustix::process::Signal;
use serde_json::Value;

use crate::{PASSPHRASE, Repo, eventually, field, signal};

const PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

/// A machine, whose daemon is stopped when this is dropped.
pub struct Machine {
    program: PathBuf,
    /// What it is enabled as.
    pub name: String,
    /// Its `HOME`.
    pub user_home: PathBuf,
    /// Its `AGENTS_HOME`.
    pub home: PathBuf,
    /// Its `--listen`. Empty for the default, which belongs in a network namespace only.
    pub listen: String,
    /// More variables for its commands, and so for a daemon that they start.
    pub env: BTreeMap<String, String>,
    /// A command to run them through, such as `ip netns exec NAME`.
    pub wrapper: Vec<String>,
}

/// A command that goes on in the background, and is killed when this is dropped.
pub struct Running {
    child: Child,
    lines: BufReader<ChildStdout>,
}

impl Machine {
    pub(crate) fn new(program: PathBuf, name: &str, user_home: PathBuf) -> Self {
        std::fs::create_dir_all(&user_home).unwrap();
        std::fs::write(user_home.join("passphrase"), format!("{PASSPHRASE}\n")).unwrap();
        let (home, listen) = (user_home.join("node"), "127.0.0.1:0".into());
        Self {
            program,
            name: name.into(),
            user_home,
            home,
            listen,
            env: BTreeMap::new(),
            wrapper: Vec::new(),
        }
    }

    /// `agents ARGS`, with the right passphrase unless `args` name a file for it.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = wrapped(&self.wrapper, &self.program);
        command
            .env("HOME", &self.user_home)
            .env("AGENTS_HOME", &self.home)
            .envs(&self.env)
            .current_dir(&self.user_home);
        let (own, passed_on) =
            args.split_at(args.iter().position(|arg| *arg == "--").unwrap_or(args.len()));
        command.args(own);
        if !own.contains(&"--passphrase-file") {
            command.args(["--passphrase-file", "passphrase"]);
        }
        command.args(passed_on);
        command
    }

    /// Runs a command, whatever comes of it.
    pub fn run(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    /// Runs a command with `input` on its standard input.
    pub fn feed(&self, args: &[&str], input: &[u8]) -> Output {
        let mut child = self
            .command(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // It may refuse before it has read everything.
        let _ = child.stdin.take().unwrap().write_all(input);
        child.wait_with_output().unwrap()
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        let output = self.run(args);
        assert!(
            output.status.success(),
            "{}: {args:?} failed: {}",
            self.name,
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// The same, as JSON.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[&["--json"], args].concat())).unwrap()
    }

    /// Checks that a command fails with exit code 1 and says `cause`. Returns all that it said.
    #[track_caller]
    pub fn fails(&self, args: &[&str], cause: &str) -> String {
        let output = self.run(args);
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(
            output.status.code() == Some(1) && said.contains(cause),
            "{args:?} ended with {} and said: {said}",
            output.status
        );
        said
    }

    /// Starts a command in the background.
    pub fn spawn(&self, args: &[&str]) -> Running {
        let mut child =
            self.command(args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        Running { lines: BufReader::new(child.stdout.take().unwrap()), child }
    }

    /// `node enable` with this machine's name and address, and more `options`.
    pub fn enabling<'a>(&'a self, options: &[&'a str]) -> Vec<&'a str> {
        let listen: &[&str] =
            if self.listen.is_empty() { &[] } else { &["--listen", &self.listen] };
        [&["node", "enable", "--name", &self.name], listen, options].concat()
    }

    /// Makes it a person's first machine. The recovery code is left in [`Self::recovery_file`].
    pub fn enable(&self, relay_ticket: Option<&str>) {
        let options: Vec<_> =
            relay_ticket.into_iter().flat_map(|ticket| ["--relay", ticket]).collect();
        std::fs::write(
            self.recovery_file(),
            field(&self.json(&self.enabling(&options)), "recovery_code"),
        )
        .unwrap();
    }

    /// See [`Self::enable`].
    pub fn recovery_file(&self) -> String {
        self.user_home.join("recovery-code").display().to_string()
    }

    /// Pairs it with `inviter`.
    pub fn join(&self, inviter: &Self, options: &[&str]) {
        let mut invitation = inviter.spawn(&["node", "invite"]);
        let ticket = invitation.line();
        self.ok(&self.enabling(&[&["--join", &ticket], options].concat()));
        assert!(invitation.succeeds());
    }

    /// `node status`.
    pub fn status(&self) -> Value {
        self.json(&["node", "status"])
    }

    /// Its daemon's process.
    pub fn pid(&self) -> u32 {
        self.status()["pid"].as_u64().unwrap() as u32
    }

    /// Stops its daemon in good order.
    pub fn stop(&self) {
        self.ok(&["node", "stop"]);
    }

    /// Stops its daemon with no warning.
    pub fn kill(&self) {
        signal(self.pid(), Signal::KILL);
        let lock = std::fs::File::open(self.home.join("daemon.lock")).unwrap();
        lock.lock().unwrap();
    }

    /// The folder of its space.
    pub fn space_dir(&self) -> PathBuf {
        std::fs::read_dir(self.home.join("spaces")).unwrap().next().unwrap().unwrap().path()
    }

    /// Adds to its config.toml.
    pub fn configure(&self, toml: &str) {
        let mut file = std::fs::File::options()
            .append(true)
            .create(true)
            .open(self.home.join("config.toml"))
            .unwrap();
        writeln!(file, "\n{toml}").unwrap();
    }

    /// Adds a task and returns its id.
    #[track_caller]
    pub fn add_task(&self, title: &str) -> String {
        field(&self.json(&["task", "add", title]), "id")
    }

    /// The titles of all tasks, sorted.
    pub fn titles(&self) -> Vec<String> {
        let mut titles: Vec<_> = self
            .json(&["task", "list", "--all"])
            .as_array()
            .unwrap()
            .iter()
            .map(|task| field(task, "title"))
            .collect();
        titles.sort();
        titles
    }

    /// Proposes that `target` run a shell script, and returns the job's id.
    #[track_caller]
    pub fn propose(
        &self,
        target: &Self,
        repo: Option<&Repo>,
        options: &[&str],
        script: &str,
    ) -> String {
        let repo: Vec<_> = repo.iter().flat_map(|repo| ["--repo", repo.path()]).collect();
        field(
            &self.json(
                &[
                    &["job", "propose", "--node", &target.name],
                    &repo[..],
                    options,
                    &["--", "sh", "-ec", script],
                ]
                .concat(),
            ),
            "id",
        )
    }

    /// Waits until this machine shows a job with `status`, and returns the job.
    #[track_caller]
    pub fn await_job(&self, id: &str, status: &str) -> Value {
        eventually(&format!("job {id} is {status} on {}", self.name), || {
            let job: Value =
                serde_json::from_slice(&self.run(&["--json", "job", "show", id]).stdout).ok()?;
            assert!(
                job["ended_at"].is_null() || job["status"] == status,
                "expected {status}: {job}"
            );
            (job["status"] == status).then_some(job)
        })
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "{}'s daemon said:\n{}",
                self.name,
                std::fs::read_to_string(self.home.join("daemon.log")).unwrap_or_default()
            );
        }
        let _ = self.command(&["node", "stop"]).output();
    }
}

impl Running {
    /// The next line that it prints.
    pub fn line(&mut self) -> String {
        let mut line = String::new();
        assert!(self.lines.read_line(&mut line).unwrap() > 0, "the command ended");
        line.trim_end().to_owned()
    }

    /// Presses Ctrl-C.
    pub fn interrupt(&self) {
        signal(self.child.id(), Signal::INT);
    }

    /// Waits for its end.
    pub fn succeeds(&mut self) -> bool {
        eventually("the command ends", || self.child.try_wait().unwrap()).success()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// A command with an empty environment, run through `wrapper` if there is one.
pub(crate) fn wrapped(wrapper: &[String], program: &Path) -> Command {
    let mut words = wrapper.iter().map(Path::new).chain([program]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words).env_clear().env("PATH", PATH).stdin(Stdio::null());
    command
}
