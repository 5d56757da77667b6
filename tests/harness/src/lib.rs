//! Real relays and nodes on loopback, in a temporary folder, for tests and benchmarks.
//!
//! Every process gets an empty environment and a home folder of its own, and is stopped on drop.

#![allow(clippy::unwrap_used, reason = "a test that cannot go on should fail where it stands")]

mod agent;
mod machine;
mod mcp;
mod model;
mod relay;
mod repo;
mod rogue;
mod site;
mod terminal;

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

pub use agent::Agent;
pub use agents_providers::Vendor;
pub use machine::{Machine, Running};
pub use mcp::Mcp;
pub use model::{Model, Turn};
pub use relay::Relay;
pub use repo::Repo;
pub use rogue::Rogue;
use serde_json::Value;
pub use site::Site;
pub use terminal::Terminal;

/// What every machine's approver is locked with.
pub const PASSPHRASE: &str = "correct horse battery staple";
/// How long anything may take before a test gives up. It is no measure of speed.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// A [`World`] with the binaries that cargo built for the calling test or benchmark.
#[macro_export]
macro_rules! world {
    () => {
        $crate::World::new(
            env!("CARGO_BIN_EXE_agents").as_ref(),
            env!("CARGO_BIN_EXE_agents-relay").as_ref(),
        )
    };
}

/// The folder that everything in one test lives in. Declare it first, so that it is dropped last.
pub struct World {
    dir: tempfile::TempDir,
    agents: PathBuf,
    relay: PathBuf,
}

impl World {
    /// See [`world!`].
    pub fn new(agents: &Path, relay: &Path) -> Self {
        Self {
            dir: tempfile::Builder::new().prefix("agents-test-").tempdir().unwrap(),
            agents: agents.into(),
            relay: relay.into(),
        }
    }

    /// A path inside it.
    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    /// Writes a file inside it, and returns its path as an argument.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self.path(name).display().to_string()
    }

    /// A running relay.
    pub fn relay(&self, name: &str) -> Relay {
        let mut relay = self.stopped_relay(name);
        relay.start(&[]);
        relay
    }

    /// A relay that has not been started.
    pub fn stopped_relay(&self, name: &str) -> Relay {
        Relay::new(self.relay.clone(), self.path(name))
    }

    /// A machine that is not enabled yet.
    pub fn machine(&self, name: &str) -> Machine {
        Machine::new(self.agents.clone(), name, self.path(name))
    }

    /// A relay, a `laptop` that approves, and a `server` that does not.
    pub fn pair(&self) -> (Relay, Machine, Machine) {
        let (relay, laptop, server) =
            (self.relay("relay"), self.machine("laptop"), self.machine("server"));
        laptop.enable(Some(&relay.invite()));
        server.join(&laptop, &[]);
        (relay, laptop, server)
    }

    /// A git repository with one commit, which holds `README.md`.
    pub fn repo(&self, name: &str) -> Repo {
        Repo::init(self.path(name))
    }
}

/// Waits for `probe` to give something.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// Syncs all `machines` and checks that their views are equal.
#[track_caller]
pub fn converge(machines: &[&Machine]) {
    machines.iter().chain(machines).for_each(|machine| _ = machine.ok(&["sync"]));
    eventually("the digests are equal", || {
        let digests: Vec<_> =
            machines.iter().map(|machine| machine.status()["digest"].clone()).collect();
        digests.iter().all(|digest| *digest == digests[0]).then_some(())
    });
}

/// A string field of a JSON object.
#[track_caller]
pub fn field(value: &Value, name: &str) -> String {
    value[name].as_str().unwrap_or_else(|| panic!("no text `{name}` in {value}")).to_owned()
}

/// Every file under `dir`, with its content.
pub fn files_in(dir: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let files = walkdir::WalkDir::new(dir)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files
        .filter_map(|file| Some((file.path().to_owned(), std::fs::read(file.path()).ok()?)))
        .collect()
}

/// The files under `dir` that have `needle` in their content or their name.
pub fn files_with(dir: &Path, needle: impl AsRef<[u8]>) -> Vec<PathBuf> {
    let has = |bytes: &[u8]| memchr::memmem::find(bytes, needle.as_ref()).is_some();
    let named = |path: &Path| has(path.strip_prefix(dir).unwrap().as_os_str().as_encoded_bytes());
    files_in(dir)
        .into_iter()
        .filter(|(path, content)| has(content) || named(path))
        .map(|(path, _)| path)
        .collect()
}

/// Copies a folder file by file, as a backup tool would.
pub fn copy_dir(from: &Path, to: &Path) {
    assert!(
        std::process::Command::new("cp").arg("-a").arg(from).arg(to).status().unwrap().success()
    );
}

/// The output of a system tool that must succeed.
#[track_caller]
pub fn system(words: &[&str]) -> String {
    let output = machine::wrapped(&[], words[0].as_ref()).args(&words[1..]).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {}: {error}", words[0]));
    assert!(output.status.success(), "{words:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Sends a signal to a process that a test started.
pub fn signal(pid: u32, signal: rustix::process::Signal) {
    let _ =
        rustix::process::kill_process(rustix::process::Pid::from_raw(pid as i32).unwrap(), signal);
}
