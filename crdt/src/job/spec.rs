//! All that an approver consents to. Code is named by content, never by name alone.

use agents_log::blob::Blob;
use agents_shared::{Digest, Incarnation, JobId, Millis, PublicKey, SpaceId, codec};
use serde::{Deserialize, Serialize};

/// A job. Its hash is its id, and is what an approval signs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spec {
    /// The space that it belongs to.
    pub space: SpaceId,
    /// Makes the id unguessable, and two like proposals two jobs.
    pub nonce: Digest,
    /// The one node that may run it.
    pub target: PublicKey,
    /// The one copy of that node's home that may.
    pub incarnation: Incarnation,
    /// Counts from 1.
    pub attempt: u32,
    /// What it works on. Without one it gets an empty folder.
    pub repository: Option<Repository>,
    /// What it does.
    pub action: Action,
    /// The profile to run under, in place of the target's own login.
    pub profile: Option<String>,
    /// The hash of the signed configuration to run under.
    pub config: Option<Digest>,
    /// The names of the secrets that it may read.
    pub secrets: Vec<String>,
    /// What it may touch.
    pub sandbox: Sandbox,
    /// How long it may run.
    pub time_limit: Millis,
    /// By the proposer's clock.
    pub proposed_at: Millis,
    /// When it may no longer start.
    pub expires_at: Millis,
}

impl Spec {
    /// The hash of the encoded spec.
    pub fn id(&self) -> JobId {
        JobId::derive("agents job spec v1", &codec::encode(self))
    }

    /// The branch that its result is fetched to.
    pub fn branch(&self) -> String {
        format!("agents/{}-{}", self.id().short(), self.attempt)
    }
}

/// A git repository at one commit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repository {
    /// The name of its folder, for display.
    pub name: String,
    /// The commit that was checked out, unless there was none yet.
    pub head: Option<String>,
    /// The commit to start from: `head`, or one on top of it that holds the uncommitted changes.
    pub commit: String,
    /// A git bundle with `commit` and its history.
    pub bundle: Blob,
}

/// What a job does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Runs a program, with no shell in between.
    Command(Vec<String>),
    /// Gives a coding agent one prompt.
    Agent {
        /// Which agent.
        provider: String,
        /// The model, in place of the agent's default.
        model: Option<String>,
        /// What it is asked.
        prompt: String,
    },
}

/// What a job may touch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sandbox {
    /// Its clone, and the system and toolchains to read.
    Offline,
    /// The same, and the network.
    Networked,
    /// Everything that the daemon's user can.
    Waived,
}
