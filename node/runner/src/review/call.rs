//! One use of a tool, reduced to what rules look at.

use std::path::{Component, Path, PathBuf};

use agents_crdt::job::Mode;
use serde_json::Value;

/// The tool that stands for a connection through the fence.
pub(super) const NETWORK: &str = "Network";

/// Tools that are alike to a rule. The first name of each is the one that covers the others.
const FAMILIES: [(Family, &[&str]); 6] = [
    (Family::Command, &["Bash", "Monitor"]),
    (Family::Edit, &["Edit", "Write", "MultiEdit", "NotebookEdit"]),
    (Family::Read, &["Read", "Grep", "Glob", "LS", "NotebookRead"]),
    (Family::Host, &["WebFetch", NETWORK]),
    (Family::Helper, &["Agent", "Task"]),
    (Family::Skill, &["Skill"]),
];

/// These touch only the agent's own state.
const BOOKKEEPING: [&str; 14] = [
    "BashOutput",
    "EnterPlanMode",
    "ExitPlanMode",
    "KillShell",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskStop",
    "TaskUpdate",
    "Think",
    "TodoRead",
    "TodoWrite",
    "ToolSearch",
];

/// Git or an agent runs what these name, so with no sandbox an edit there is as good as a command.
const EXECUTED: [&str; 8] =
    [".git", ".claude", ".codex", ".gemini", ".grok", ".opencode", ".mcp.json", "opencode.json"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Command,
    Edit,
    Read,
    Host,
    Helper,
    Skill,
}

/// Where a job stands. Paths are as the job sees them.
pub(super) struct Ground {
    pub(super) mode: Mode,
    pub(super) sandboxed: bool,
    pub(super) clone: PathBuf,
    /// What `~` may mean: the job's own home folder, and then the user's.
    pub(super) homes: [PathBuf; 2],
}

pub(super) struct Call<'a> {
    pub(super) tool: &'a str,
    pub(super) input: &'a Value,
    pub(super) family: Option<Family>,
    /// Absent if the tool has none, or its argument cannot be read.
    pub(super) subject: Option<Subject<'a>>,
}

/// What a rule's brackets are matched against.
pub(super) enum Subject<'a> {
    /// A command, or the name of a helper or a skill.
    Words(&'a str),
    /// A file as it was named, and where that leads.
    File([PathBuf; 2]),
    Host(String, Option<u16>),
}

impl Family {
    pub(super) fn of(tool: &str) -> Option<Self> {
        FAMILIES.iter().find(|(_, names)| names.contains(&tool)).map(|(family, _)| *family)
    }

    pub(super) fn is_led_by(tool: &str) -> bool {
        FAMILIES.iter().any(|(_, names)| names[0] == tool)
    }

    /// The known name that differs from this one only in its case.
    pub(super) fn respell(tool: &str) -> Option<&'static str> {
        let mut names = FAMILIES.iter().flat_map(|(_, names)| *names).chain(&["WebSearch"]);
        names.find(|name| name.eq_ignore_ascii_case(tool) && **name != tool).copied()
    }
}

impl<'a> Call<'a> {
    /// `follow` gives where a path leads, unless that cannot be told.
    pub(super) fn new(
        tool: &'a str,
        input: &'a Value,
        ground: &Ground,
        follow: impl Fn(&Path) -> Option<PathBuf>,
    ) -> Self {
        let text = |keys: &[&str]| keys.iter().find_map(|key| input[key].as_str());
        let file = |named: PathBuf| {
            let path = match named.strip_prefix("~") {
                Ok(rest) => ground.homes[0].join(rest),
                Err(_) => ground.clone.join(named),
            };
            Some(Subject::File([normalise(&path), normalise(&follow(&path)?)]))
        };
        let family = Family::of(tool);
        let subject = family.and_then(|family| match (family, tool) {
            (Family::Command, _) => text(&["command"]).map(|it| Subject::Words(it.trim())),
            (Family::Helper, _) => {
                Some(Subject::Words(text(&["subagent_type"]).unwrap_or("general-purpose")))
            }
            (Family::Skill, _) => text(&["skill"]).map(Subject::Words),
            (Family::Read, "Glob") => {
                let parts = [text(&["path", "dir_path", "target_directory"]), text(&["pattern"])];
                file(parts.into_iter().flatten().map(PathBuf::from).reduce(|a, b| a.join(b))?)
            }
            (Family::Read, "Grep" | "LS") => file(text(&["path"]).unwrap_or(".").into()),
            (Family::Read | Family::Edit, _) => {
                file(text(&["file_path", "notebook_path"]).filter(|it| !it.is_empty())?.into())
            }
            (Family::Host, NETWORK) => {
                let port = input["port"].as_u64().and_then(|port| port.try_into().ok());
                Some(Subject::Host(host(text(&["host"])?)?, port))
            }
            (Family::Host, _) => {
                let url = url::Url::parse(text(&["url"])?).ok()?;
                Some(Subject::Host(host(url.host_str()?)?, url.port_or_known_default()))
            }
        });
        Self { tool, input, family, subject }
    }

    /// Whether it changes files or runs something.
    pub(super) fn acts(&self) -> bool {
        matches!(self.family, Some(Family::Command | Family::Edit))
    }

    /// Whether all that it can touch is the job's own.
    pub(super) fn stays_inside(&self, ground: &Ground) -> bool {
        match (self.family, &self.subject) {
            (None, _) => BOOKKEEPING.contains(&self.tool),
            (Some(Family::Host), _) => false,
            (Some(Family::Helper), _) => self.input["isolation"] != "remote",
            _ if ground.sandboxed => true,
            (_, Some(Subject::File(paths))) => paths.iter().all(|path| {
                path.strip_prefix(&ground.clone).is_ok_and(|inside| {
                    let is_executed = |part| EXECUTED.iter().any(|name| part == *name);
                    !(self.acts() && inside.iter().any(is_executed))
                })
            }),
            _ => false,
        }
    }
}

/// A host in the one spelling that rules compare: lower case, punycode, and no final dot.
pub(super) fn host(name: &str) -> Option<String> {
    let bracketed = name.parse::<std::net::Ipv6Addr>().map(|address| format!("[{address}]"));
    let host = url::Host::parse(bracketed.as_deref().unwrap_or(name)).ok()?;
    Some(host.to_string().trim_end_matches('.').to_owned())
}

/// Where a path leads on this machine, though its last parts may not exist yet.
pub(super) fn follow_links(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    // Going up from a folder that is yet to be made could lead back into a link.
    let goes_down = rest.components().all(|part| matches!(part, Component::Normal(_)));
    goes_down.then_some(existing.canonicalize().ok()?.join(rest))
}

fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = normal.pop(),
            part => normal.push(part),
        }
    }
    normal
}
