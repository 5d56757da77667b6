//! What a run leaves: checkpoints on its way, and an ending.

use agents_log::blob::Blob;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// All that another attempt needs to go on from here.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// The clone, unless it is as it was when the job was first proposed.
    pub work: Option<Work>,
    /// The agent's conversation, once it has one.
    pub conversation: Option<Conversation>,
    /// What this attempt has used so far.
    pub usage: Usage,
}

/// The state of a job's clone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    /// The commit that is checked out, unless there is none yet.
    pub head: Option<String>,
    /// `head`, or a commit on top of it that holds the uncommitted changes.
    pub commit: String,
    /// A git bundle of `commit`. It needs only the `head` that the job was first proposed with.
    pub bundle: Blob,
}

/// An agent's own record of a session, from which it can resume.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    /// The agent's id for it.
    pub session: String,
    /// An archive of its files.
    pub files: Blob,
}

/// What an agent has used.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    /// Calls to the model.
    pub turns: u32,
    /// Tokens sent, cached ones included.
    pub input_tokens: u64,
    /// Those among them that came from a cache.
    pub cached_tokens: u64,
    /// Tokens received.
    pub output_tokens: u64,
    /// In millionths of a US dollar, if the agent says.
    pub cost: Option<u64>,
}

/// How a run ended and what it left.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    /// Why it ended.
    pub cause: Cause,
    /// The agent's last words, or what went wrong.
    pub summary: String,
    /// The exit code, if the process ended by itself.
    pub exit_code: Option<i32>,
    /// What it printed.
    pub output: Option<Blob>,
    /// What its agent said and did, as lines of JSON.
    pub transcript: Option<Blob>,
    /// Where it got to, unless that could not be gathered.
    pub checkpoint: Option<Checkpoint>,
    /// The folder on the target that holds work which is not in the checkpoint.
    pub left_behind: Option<String>,
}

/// Why a run ended. Of several endings the lowest counts.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    /// It succeeded.
    Done,
    /// It reported failure, or could not be run.
    Error,
    /// The agent's account has no more room for now.
    UsageLimit,
    /// The agent's login was refused.
    LoggedOut,
    /// The agent said nothing for too long.
    Silent,
    /// It ran past its time.
    TimeLimit,
    /// It used up its turns.
    TurnLimit,
    /// It used up its money.
    CostLimit,
    /// It was called off.
    Cancelled,
    /// It was asked to stop at a checkpoint, so that another attempt can go on.
    Yielded,
    /// A later attempt was approved.
    Superseded,
    /// Its machine or daemon stopped.
    Interrupted,
}

impl Checkpoint {
    /// The blobs that it names.
    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        let work = self.work.iter().map(|work| &work.bundle);
        work.chain(self.conversation.iter().map(|conversation| &conversation.files))
    }
}

impl Ending {
    /// One that has left nothing so far.
    pub fn new(cause: Cause, summary: impl Into<String>) -> Self {
        let (exit_code, output, transcript, checkpoint, left_behind) = Default::default();
        Self {
            cause,
            summary: summary.into(),
            exit_code,
            output,
            transcript,
            checkpoint,
            left_behind,
        }
    }

    /// The blobs that it left.
    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        let checkpoint = self.checkpoint.iter().flat_map(Checkpoint::blobs);
        self.output.iter().chain(&self.transcript).chain(checkpoint)
    }
}
