//! All that an approver consents to. Code is named by content, never by name alone.

use agents_log::blob::Blob;
use agents_shared::{Digest, Incarnation, JobId, Millis, PublicKey, RecordId, SpaceId, codec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Checkpoint, Conversation, Work};

/// One attempt at a job. Its hash is its id, and is what an approval signs.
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
    /// Counts from 1. Once an attempt is approved, all earlier ones stop.
    pub attempt: u32,
    /// The first attempt, unless this is it.
    pub first: Option<JobId>,
    /// What it works on. Without one it gets an empty folder.
    pub repository: Option<Repository>,
    /// What it does.
    pub action: Action,
    /// What the agent has said and heard so far.
    pub conversation: Option<Conversation>,
    /// The task that it reports to.
    pub task: Option<RecordId>,
    /// The member that its agent is. Then it stays, and that member's messages wake it.
    pub role: Option<Role>,
    /// The profile to run under, in place of the target's own login.
    pub profile: Option<String>,
    /// The hash of the signed configuration to run under.
    pub config: Option<Digest>,
    /// The names of the secrets that it may read.
    pub secrets: Vec<String>,
    /// What it may do, unless its machine or its repository allows less.
    pub terms: Terms,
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

    /// The id that people know the job by, through all its attempts.
    pub fn job(&self) -> JobId {
        self.first.unwrap_or_else(|| self.id())
    }

    /// The order of a job's attempts. Two machines that were apart may have used one number.
    pub fn rank(&self) -> (u32, JobId) {
        (self.attempt, self.id())
    }

    /// The branch that it works on, may push, and is fetched to.
    pub fn branch(&self) -> String {
        format!("agents/{}-{}", self.job().short(), self.attempt)
    }

    /// Where it starts from.
    pub fn start(&self) -> Checkpoint {
        let work = self.repository.as_ref().and_then(|repository| repository.progress.clone());
        Checkpoint { work, conversation: self.conversation.clone(), ..Checkpoint::default() }
    }

    pub(super) fn starts_from(&self, checkpoint: Option<&Checkpoint>) -> bool {
        checkpoint.is_none_or(|it| it.blobs().eq(self.start().blobs()))
    }

    /// All that its machine must hold before it can start.
    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        let repository = self.repository.iter().flat_map(|repository| {
            let bundles = repository.bundles.iter().map(|bundle| &bundle.blob);
            bundles.chain(repository.progress.iter().map(|work| &work.bundle))
        });
        repository.chain(self.conversation.iter().map(|conversation| &conversation.files))
    }
}

/// One member of one team.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Role {
    /// The team.
    pub team: RecordId,
    /// The member.
    pub member: RecordId,
}

/// A git repository as it stood when the job was first proposed, and what was done to it since.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repository {
    /// The name of its folder, for display.
    pub name: String,
    /// Where its machine may push to, without credentials.
    pub remote: Option<String>,
    /// The text of its own policy file. It is signed along, so that no attempt can loosen the next one's.
    pub policy: Option<String>,
    /// The commit that was checked out, unless there was none yet.
    pub head: Option<String>,
    /// `head`, or a commit on top of it that holds the uncommitted changes.
    pub commit: String,
    /// Together they hold `commit` and its history, and each needs only those before it. All but the
    /// last are usually an earlier job's, which its machine has already.
    pub bundles: Vec<Bundle>,
    /// Where an earlier attempt got to, which is where this one starts.
    pub progress: Option<Work>,
}

/// A git bundle.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bundle {
    /// The commit whose history is complete with it.
    pub tip: String,
    /// The file.
    pub blob: Blob,
}

/// What a job does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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

impl Action {
    /// The agent, if it is one.
    pub fn provider(&self) -> Option<&str> {
        match self {
            Self::Agent { provider, .. } => Some(provider),
            Self::Command(_) => None,
        }
    }
}

/// The policy that is signed. Its limits hold for each attempt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    /// What it may touch.
    pub sandbox: Sandbox,
    /// What its agent may do unasked.
    pub mode: Mode,
    /// How long it may run.
    pub time_limit: Millis,
    /// How many times its agent may call the model.
    pub turns: Option<u32>,
    /// What its agent may spend, in millionths of a US dollar.
    pub cost: Option<u64>,
    /// A shell command that runs in the clone first.
    pub setup: Option<String>,
    /// Hosts that it may reach besides those that its machine allows.
    pub domains: Vec<String>,
}

impl Default for Terms {
    fn default() -> Self {
        Self {
            sandbox: Sandbox::Fenced,
            mode: Mode::Auto,
            time_limit: agents_shared::limits::JOB_TIME_DEFAULT,
            turns: None,
            cost: None,
            setup: None,
            domains: Vec::new(),
        }
    }
}

words! {
    /// What a job may touch, the strictest first. `offline` has its clone, the system and toolchains
    /// to read, and its model. `fenced` adds the allowed hosts, `networked` its machine's whole network,
    /// and `waived` everything that the daemon's user can.
    pub enum Sandbox { Offline, Fenced, Networked, Waived }
}

words! {
    /// What an agent may do where no rule says, the strictest first. In `plan` it only reads, in `ask`
    /// each edit and command is asked for, and in `auto` only what reaches outside the sandbox is.
    pub enum Mode { Plan, Ask, Auto }
}
