//! What a window can ask for that takes several operations, the caller's files or a signature.
//!
//! Each errand is one `agents` command, run by the very code that runs it on a terminal. The daemon runs
//! those that need no key. One that signs runs in the desktop app, and a browser is given it to type.

mod line;
mod screen;

use agents_shared::Digest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::screen::{Run, Screen};
use crate::{
    Failure,
    job::{Mode, Sandbox},
};

/// An errand to run.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Order {
    /// Which.
    pub errand: Errand,
    /// Answers its [`Update::Question`]s with yes. It never stands for a signature.
    #[serde(default)]
    pub yes: bool,
}

/// A `job` is an id as the command line takes it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[allow(missing_docs, reason = "each field is the command's argument of that name")]
pub enum Errand {
    /// Signs one attempt. Its value is the job.
    Approve { job: String },
    /// Signs a running job's request.
    Allow { job: String, request: Digest, for_job: bool },
    /// Signs a note as the owner's word.
    Confirm { note: String },
    /// Signs a machine out of the roster.
    Revoke { machine: String },
    /// Gives a `ticket`, waits for the new machine, signs it in, and gives its `name`.
    Invite,
    /// Sets up the first machine, with a new passphrase.
    Found { name: String, relay: Option<String> },
    /// Sets up another. A note has the code to compare.
    Join { name: String, ticket: String },
    /// Its value is the job.
    Propose(Box<Proposal>),
    /// Its value is the job.
    Decline { job: String },
    /// Its value is the job.
    Cancel { job: String },
    /// Refuses a running job's request.
    Deny { job: String, request: Digest, reason: String },
    /// Stops a job at a checkpoint. Its value is the next attempt, which waits for a signature.
    Move { job: String, to: String },
    /// Its value is the next attempt, likewise.
    Resume { job: String, node: Option<String> },
    /// Its value is the next attempt, likewise.
    Say { job: String, text: String },
    /// Its value is a [`crate::job::Diff`].
    Diff { job: String },
    /// Gives pieces of `output` until the job is over, each with its `attempt` and the byte at which it
    /// comes to an `end`. With `events` they are lines of JSON.
    Logs {
        job: String,
        events: bool,
        #[serde(default)]
        skip: u64,
    },
    /// Its value is a list of [`crate::node::Check`]s, and it fails if one does.
    Doctor,
}

/// A job as a person describes it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Proposal {
    /// The machine, or `auto`.
    pub node: String,
    /// A folder on this machine, whole or from the user's home.
    pub repo: Option<String>,
    /// The agent. Without one, `text` is a shell command.
    pub provider: Option<String>,
    /// The agent's model.
    pub model: Option<String>,
    /// The prompt or the command.
    pub text: String,
    /// The task that it reports to.
    pub task: Option<String>,
    /// What its agent may do unasked.
    pub mode: Mode,
    /// What it may touch.
    pub sandbox: Sandbox,
    /// Such as `2h`.
    pub time_limit: Option<String>,
    /// In US dollars.
    pub max_cost: Option<String>,
}

/// What an errand tells its window. Each of the last four is the last.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
#[allow(missing_docs, reason = "each has one field")]
pub enum Update {
    /// What it is busy with.
    Progress { text: String },
    /// Something to read.
    Note { text: String },
    /// Something to heed.
    Warning { text: String },
    /// What the command prints with `--json`.
    Value { value: Value },
    /// It signs, which cannot be done here: this is the command to type.
    Command { text: String },
    /// It has stopped, and goes on only if it is ordered again with a yes.
    Question { text: String },
    /// It has failed.
    Failed(Failure),
    /// It has succeeded.
    Done,
}

impl Errand {
    /// Whether it needs a passphrase.
    pub fn signs(&self) -> bool {
        use Errand::{Allow, Approve, Confirm, Found, Invite, Revoke};
        matches!(
            self,
            Approve { .. } | Allow { .. } | Confirm { .. } | Revoke { .. } | Invite | Found { .. }
        )
    }
}
