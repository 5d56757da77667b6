//! Why a command or a query is refused, and what to do about it.

use agents_shared::limits;

use crate::{record::Kind, task::DueError, view::Relation};

/// Nothing was written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it is")]
pub enum Invalid {
    #[error("the {0} is empty")]
    Empty(&'static str),
    #[error("the {what} is {size} bytes long, and the limit is {limit}")]
    TooLong { what: &'static str, size: usize, limit: usize },
    #[error("one command can change at most {} labels, steps and other items", limits::CHANGES)]
    TooMany,
    #[error("the change is too large to be written at once")]
    TooLarge,
    #[error("`{0}` is both added and removed")]
    Contradiction(String),
    #[error("`{value}` is no {what}; expected {expected}")]
    Malformed { what: &'static str, value: String, expected: &'static str },
    #[error(transparent)]
    Due(#[from] DueError),
    #[error("{0}")]
    Needs(&'static str),

    #[error("no {} has an id that starts with `{name}`, or that {}", .kind.noun(), .kind.handle())]
    Unknown { kind: Kind, name: String },
    #[error("more than one {} has an id that starts with `{name}`, or that {}", .kind.noun(), .kind.handle())]
    Ambiguous { kind: Kind, name: String, candidates: Vec<String> },
    #[error("the team {team} has no member `{name}`; its members are: {}", .members.join(", "))]
    NoMember { team: String, name: String, members: Vec<String> },
    #[error("several members are called `{0}`; name one by its id, and rename it: {ids}", ids = .1.join(", "))]
    TwoMembers(String, Vec<String>),
    #[error("it has no {0} `{1}`")]
    Lacks(&'static str, String),
    #[error("the {what} `{name}` belongs to {by} already")]
    Taken { what: &'static str, name: String, by: String },
    #[error(
        "there is no project `{0}`, which AGENTS_PROJECT, `git config agents.project` or a .agents/project file names"
    )]
    UnknownSetting(String),
    #[error("this folder belongs to no project")]
    NoProject,
    #[error("this machine has yet to receive the space's first key")]
    NoKey,

    #[error("{what} was changed after revision {seen}")]
    Stale { what: String, seen: String },
    #[error("the text to find is in the body {0} times, and must be there once")]
    Matches(usize),
    #[error("setting `{0}` to {1} would make a loop")]
    Loop(Relation, String),
    #[error("{0} is {1}")]
    Closed(String, String),
    #[error("the task is claimed by {by} on {machine} for another {minutes} min")]
    Claimed { by: String, machine: String, minutes: u64 },
    #[error("the signature is not that of one of this owner's approvers on the note as it now is")]
    NotConfirmed,
}

impl Invalid {
    /// The next step.
    pub fn hint(&self) -> String {
        const SYNC: &str = "if it was made on another machine, run `agents sync` first";
        match self {
            Self::Unknown { kind: Kind::Project, .. } | Self::UnknownSetting(_) => {
                format!(
                    "see `agents project list`, or make it with `agents project add NAME`; {SYNC}"
                )
            }
            Self::Unknown { kind: Kind::Team, .. } | Self::NoMember { .. } => {
                format!("see `agents team list`; {SYNC}")
            }
            Self::Unknown { kind: Kind::Message, .. } => {
                format!("see `agents msg history`; {SYNC}")
            }
            Self::Unknown { kind, .. } => format!("see `agents {kind} list --all`; {SYNC}"),
            Self::Ambiguous { candidates, .. } => {
                format!("type more of it: {}", candidates.join(", "))
            }
            Self::NoProject => "name a project, or go to its git repository".into(),
            Self::NoKey => "run `agents sync` while another of your machines is on".into(),
            Self::Stale { .. } | Self::NotConfirmed => {
                "nothing was changed; read it again, and repeat the change if it still holds".into()
            }
            Self::Claimed { .. } => "take another ready task, or wait for the claim to end".into(),
            Self::TooLong { what: "body", .. } => {
                "nothing was changed; a body may be 1 MiB long, so shorten or split it".into()
            }
            _ => "nothing was changed; correct that and try again".into(),
        }
    }
}

impl Kind {
    /// What one record of this kind is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Task => "task",
            Self::Knowledge => "note",
            Self::Project => "project",
            Self::Team => "team",
            Self::Message => "message",
        }
    }

    fn handle(self) -> &'static str {
        match self {
            Self::Task => "ref",
            Self::Knowledge => "title or label",
            Self::Project | Self::Team | Self::Message => "name",
        }
    }
}
