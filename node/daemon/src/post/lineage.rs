//! Which session a caller belongs to. An agent's hooks, its MCP server and the commands in its shell
//! all descend from its own process, and that is what they have in common whatever the vendor.

use std::path::Path;

use agents_api::{Caller, Origin};
use serde::{Deserialize, Serialize};

/// What stands between an agent and a command that it runs, by the 15 bytes that Linux keeps of a name.
const GO_BETWEENS: [&str; 16] = [
    "sh",
    "bash",
    "dash",
    "zsh",
    "fish",
    "env",
    "timeout",
    "time",
    "xargs",
    "find",
    "flock",
    "make",
    "just",
    "bwrap",
    "codex-linux-san",
    "agents",
];
const INTERPRETERS: [&str; 3] = ["node", "bun", "deno"];
const DEPTH: usize = 8;

/// One process. Its start tells it from a later one with the same id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    /// Its id.
    pub pid: i32,
    started: u64,
}

/// A caller and its ancestors, up to the first that is no go-between.
#[derive(Debug, Default)]
pub(crate) struct Lineage {
    processes: Vec<Process>,
    /// The kind of agent that the caller works for, if it does.
    pub(crate) agent: Option<String>,
    /// What a role is tied to: the agent, or else an MCP server itself or a command's shell.
    pub(crate) session: Option<Process>,
}

impl Process {
    /// The daemon, which holds the roles of its jobs.
    pub(crate) fn this() -> procfs::ProcResult<Self> {
        Ok(Self::from(&procfs::process::Process::myself()?.stat()?))
    }

    /// Whether it still runs.
    pub fn is_alive(&self) -> bool {
        let stat = procfs::process::Process::new(self.pid).and_then(|process| process.stat());
        stat.is_ok_and(|stat| stat.starttime == self.started && stat.state != 'Z')
    }
}

impl From<&procfs::process::Stat> for Process {
    fn from(stat: &procfs::process::Stat) -> Self {
        Self { pid: stat.pid, started: stat.starttime }
    }
}

impl Lineage {
    pub(crate) fn of(pid: Option<i32>, origin: &Origin) -> Self {
        let (mut processes, mut vendor, mut next) = (Vec::new(), None, pid);
        while let Some(process) =
            next.take().and_then(|pid| procfs::process::Process::new(pid).ok())
            && let Ok(stat) = process.stat()
        {
            processes.push(Process::from(&stat));
            if processes.len() == 1 || GO_BETWEENS.contains(&stat.comm.as_str()) {
                next = (processes.len() < DEPTH).then_some(stat.ppid);
            } else {
                vendor = vendor_of(&process.cmdline().unwrap_or_default());
            }
        }
        let is_mcp = origin.caller == Caller::Mcp;
        let session =
            if vendor.is_some() { processes.last() } else { processes.get(usize::from(!is_mcp)) };
        let job = (origin.caller == Caller::Job).then_some("job");
        let agent = vendor.or(job).or(is_mcp.then_some("mcp")).map(str::to_owned);
        Self { session: session.copied(), processes, agent }
    }

    /// Whether the caller is `holder`, or was started by it.
    pub(crate) fn includes(&self, holder: Process) -> bool {
        self.processes.contains(&holder)
    }
}

/// Goes by the name of the program or its script, such as `claude`, `grok-1.0.41` or `gemini.js`.
fn vendor_of(arguments: &[String]) -> Option<&'static str> {
    let name = |path: &String| Some(Path::new(path).file_name()?.to_str()?.to_owned());
    let mut program = arguments.first()?;
    if INTERPRETERS.contains(&name(program)?.as_str()) {
        program = arguments[1..].iter().find(|argument| !argument.starts_with('-'))?;
    }
    // Claude Code's own installer names the program by its version, in a folder named for it.
    let in_versions =
        Path::new(program).parent().is_some_and(|folder| folder.ends_with("claude/versions"));
    let name = if in_versions { "claude".into() } else { name(program)? };
    agents_providers::NAMES.into_iter().find(|vendor| name.split(['-', '.']).next() == Some(vendor))
}
