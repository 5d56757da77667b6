//! Jobs. An `id` in text is any unambiguous prefix, and stands for the job's current attempt unless it
//! ends in a number, as in `3f9a-2`. A [`JobId`] is that of one attempt.

use std::path::PathBuf;

pub use agents_crdt::job::{
    Action, Approval, Bundle, Cause, Mode, Role, Sandbox, Spec, Status, Terms, Usage,
};
use agents_shared::{Digest, JobId, Millis, RecordId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{form::Form, request::Request};

crate::operations! {
    "job.propose": Propose => Job, for Cli, Mcp;
    "job.show": Show => Job, for Cli, Mcp, Console;
    "job.spec": ReadSpec => Spec, for Cli;
    "job.list": List => Vec<Job>, for Cli, Mcp, Console;
    "job.waiting": ListWaiting => Vec<Waiting>, for Cli, Console;
    "job.form": ReadForm => Form, for Console;
    "job.approve": Approve => Job, for Cli;
    "job.withdraw": Withdraw => Job, for Cli;
    "job.yield": Yield => Job, for Cli;
    "job.continue": Continue => Job, for Cli;
    "job.deliver": Deliver => Delivery, for Cli;
    "job.wait": Wait => Job, for Cli;
    "job.tail": Tail => Option<Vec<u8>>, for Cli;
    "job.secure": Secure => Job, for Cli;
    "job.save": Save => bool, for Cli;
    "job.chains": Chains => Vec<Vec<Bundle>>, for Cli;
    "job.clean": Clean => Cleaned, for Cli;
}

/// How long after a job has yielded its next attempt may take to be proposed.
const HANDOVER: Millis = 30_000;
/// Stands for whichever machine is best placed to run a job.
pub const AUTO: &str = "auto";

/// Proposes a job. It starts nothing.
#[derive(Debug, Serialize, Deserialize)]
pub struct Propose {
    /// The machine to run it, or [`AUTO`].
    pub node: String,
    /// What it works on.
    pub repository: Option<Packed>,
    /// What it does.
    pub action: Action,
    /// A conversation for its agent to resume.
    pub conversation: Option<PackedConversation>,
    /// The task that it reports to.
    pub task: Option<String>,
    /// The member that its agent is to be.
    pub role: Option<Casting>,
    /// The secrets that it gets as variables.
    #[serde(default)]
    pub secrets: Vec<String>,
    /// The profile to run under, as the latest published config has it.
    pub profile: Option<String>,
    /// What it may do.
    pub terms: Terms,
    /// How long it may wait to start.
    pub expires_in: Millis,
}

/// A member for a job to be. It joins the team if need be, and is seated nowhere until the job starts.
#[derive(Debug, Serialize, Deserialize)]
pub struct Casting {
    /// The team.
    pub team: String,
    /// The member.
    pub name: String,
    /// An attempt in this role, whose work and conversation the proposal goes on with as its next.
    pub resumes: Option<JobId>,
}

/// An agent's session, whose files the caller has put in an archive.
#[derive(Debug, Serialize, Deserialize)]
pub struct PackedConversation {
    /// The agent's id for it.
    pub session: String,
    /// The archive.
    pub files: PathBuf,
}

/// Asks a running job to stop at a checkpoint.
#[derive(Debug, Serialize, Deserialize)]
pub struct Yield {
    /// Which attempt.
    pub id: JobId,
}

/// Proposes another attempt, which goes on from the last checkpoint of the current one. It starts nothing.
#[derive(Debug, Serialize, Deserialize)]
pub struct Continue {
    /// Which job.
    pub id: String,
    /// The machine to run it, or [`AUTO`].
    pub node: String,
    /// What to tell its agent, if not just to go on.
    pub prompt: Option<String>,
}

/// A repository that the caller has bundled.
#[derive(Debug, Serialize, Deserialize)]
pub struct Packed {
    /// The name of its folder.
    pub name: String,
    /// Where it may be pushed to.
    pub remote: Option<String>,
    /// The text of its own policy file.
    pub policy: Option<String>,
    /// The commit that was checked out.
    pub head: Option<String>,
    /// The commit to start from.
    pub commit: String,
    /// The start of one of the [`Chains`].
    pub reused: Vec<Bundle>,
    /// The tip and the file of each git bundle that follows.
    pub added: Vec<(String, PathBuf)>,
}

/// Lists the bundles of history that earlier jobs were sent and that are still here, oldest job first.
#[derive(Debug, Serialize, Deserialize)]
pub struct Chains {}

/// Removes the clones that jobs have left on this machine and, unless one job is named, its caches.
#[derive(Debug, Serialize, Deserialize)]
pub struct Clean {
    /// Only this job, or this attempt.
    pub id: Option<String>,
    /// Whether to remove work that was not sent back.
    pub force: bool,
}

/// What [`Clean`] did.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Cleaned {
    /// The attempts whose clones are gone.
    pub removed: Vec<JobId>,
    /// The folders that stay, for the work in them.
    pub kept: Vec<String>,
    /// Whether the caches stay, since jobs are running.
    pub caches_in_use: bool,
    /// In bytes.
    pub freed: u64,
}

/// Reads a job.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Show {
    /// Which.
    pub id: String,
}

/// Reads what an approval would sign.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReadSpec {
    /// Which attempt.
    pub id: JobId,
}

/// Lists jobs, newest first.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct List {
    /// At most this many.
    pub limit: Option<usize>,
}

/// Lists requests first, since their jobs stand still and they expire soon, and then proposals. Within
/// each, the oldest comes first.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListWaiting {}

/// An attempt that waits for a signature, or for the answer to a request.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Waiting {
    /// The attempt.
    pub job: Job,
    /// The request, unless it is the attempt that is to be signed.
    pub request: Option<Request>,
}

/// Reads what a signature would cover. Whoever signs makes the form anew, from the bytes that they sign.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReadForm {
    /// Which attempt.
    pub id: JobId,
    /// One of its open requests, in place of its spec.
    pub request: Option<Digest>,
}

/// What a job has changed since it was proposed.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Diff {
    /// The job.
    pub id: JobId,
    /// The attempt.
    pub attempt: u32,
    /// Where that stands.
    pub status: Status,
    /// When the checkpoint was made that this goes by.
    pub saved_at: Option<Millis>,
    /// The commit before.
    pub from: String,
    /// The commit after.
    pub to: Option<String>,
    /// What differs.
    pub files: Vec<ChangedFile>,
    /// The same as git writes it, unless only the files were asked for.
    pub patch: Option<String>,
}

/// What happened to one file.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ChangedFile {
    /// Where it is.
    pub path: String,
    /// Lines, unless it is binary.
    pub added: Option<u64>,
    /// Likewise.
    pub removed: Option<u64>,
}

/// Passes on an approver's signature.
#[derive(Debug, Serialize, Deserialize)]
pub struct Approve {
    /// The job.
    pub id: JobId,
    /// The signature.
    pub approval: Approval,
}

/// Declines or cancels a job.
#[derive(Debug, Serialize, Deserialize)]
pub struct Withdraw {
    /// Which.
    pub id: String,
    /// Declines it, which is only for a job that has not started.
    pub decline: bool,
}

/// Returns once all that is known of a job is where its machine will find it, or once that has failed.
#[derive(Debug, Serialize, Deserialize)]
pub struct Deliver {
    /// Which.
    pub id: JobId,
}

/// Returns once a job is over, or the time is up.
#[derive(Debug, Serialize, Deserialize)]
pub struct Wait {
    /// Which.
    pub id: String,
    /// How long to wait.
    pub timeout: Option<Millis>,
}

/// Asks a running job's machine for more of its output. The reply is empty if there was none for a
/// moment, and absent if the machine cannot be reached.
#[derive(Debug, Serialize, Deserialize)]
pub struct Tail {
    /// Which.
    pub id: JobId,
    /// Whether to read its transcript in place of its output.
    pub transcript: bool,
    /// How many bytes the caller has.
    pub offset: u64,
}

/// Fetches the latest of an attempt's checkpoints that can be had. For the next minutes this machine
/// passes over any later one.
#[derive(Debug, Serialize, Deserialize)]
pub struct Secure {
    /// Which attempt.
    pub id: JobId,
}

/// Fetches one of a job's blobs and writes it, opened, to a file. The reply says whether there is such a blob.
#[derive(Debug, Serialize, Deserialize)]
pub struct Save {
    /// Which job.
    pub id: JobId,
    /// Which blob.
    pub part: Part,
    /// An absolute path.
    pub file: PathBuf,
}

/// A job's blobs.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Part {
    /// One of the bundles that it was sent.
    Input(usize),
    /// What it printed.
    Output,
    /// What its agent said and did.
    Transcript,
    /// The bundle of its work, as of its last checkpoint.
    Result,
    /// Its agent's session files, as of then.
    Conversation,
}

/// Whether this machine may go offline.
#[derive(Debug, Serialize, Deserialize)]
pub struct Delivery {
    /// Whether a relay or the job's machine holds everything.
    pub delivered: bool,
    /// Which one does, or why none does.
    pub detail: String,
}

/// A job as people see it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Job {
    /// Its id, which is that of its first attempt.
    pub id: JobId,
    /// The id of the attempt that the rest is about.
    pub spec: JobId,
    /// Where it stands.
    pub status: Status,
    /// Why it has not run, or did not succeed.
    pub reason: Option<String>,
    /// Why it ended.
    pub cause: Option<Cause>,
    /// A later attempt that waits for a signature.
    pub pending: Option<Box<Job>>,
    /// What it asks, and waits for an answer to.
    pub requests: Vec<Request>,
    /// The task that it reports to.
    pub task: Option<RecordId>,
    /// The member that its agent is.
    pub role: Option<Role>,
    /// The name of the machine that runs it.
    pub node: String,
    /// Counts from 1.
    pub attempt: u32,
    /// The branch that `job fetch` makes, for a job with a repository.
    pub branch: Option<String>,
    /// The name of its repository.
    pub repository: Option<String>,
    /// The commit that it starts from.
    pub commit: Option<String>,
    /// What it does.
    pub action: Action,
    /// What it may touch.
    pub sandbox: Sandbox,
    /// The agent's last words, for a job that is done.
    pub answer: Option<String>,
    /// The exit code of its process.
    pub exit_code: Option<i32>,
    /// Whether it has work to fetch.
    pub changed: bool,
    /// The commit that was checked out at its last checkpoint.
    pub head: Option<String>,
    /// That commit, or one on top of it with what was uncommitted.
    pub result: Option<String>,
    /// Its agent's id for the conversation, once that is saved.
    pub session: Option<String>,
    /// What its agent had used by then.
    pub usage: Usage,
    /// When its last checkpoint was made.
    pub saved_at: Option<Millis>,
    /// The folder on its machine that holds work which was not sent back.
    pub left_behind: Option<String>,
    /// The same for its earlier attempts, each as `FOLDER on MACHINE`.
    pub left_earlier: Vec<String>,
    /// When it was proposed.
    pub proposed_at: Millis,
    /// When it may no longer start.
    pub expires_at: Millis,
    /// When its machine took it.
    pub started_at: Option<Millis>,
    /// When it ended.
    pub ended_at: Option<Millis>,
}

impl Job {
    /// Whether it has stopped for another attempt, which is about to be proposed or signed.
    pub fn is_moving(&self, now: Millis) -> bool {
        let is_recent = self.ended_at.is_some_and(|at| now < at.saturating_add(HANDOVER));
        self.cause == Some(Cause::Yielded) && (self.pending.is_some() || is_recent)
    }

    /// What names this very attempt in a request.
    pub fn attempt_name(&self) -> String {
        if self.spec == self.id { format!("{}-1", self.id) } else { self.spec.to_string() }
    }
}

/// A prompt, or a command as a shell would take it.
pub fn describe(action: &Action) -> String {
    match action {
        Action::Command(argv) => {
            let quoter = shlex::Quoter::new().allow_nul(true);
            quoter
                .join(argv.iter().map(String::as_str))
                .expect("every string can be quoted once NUL is allowed")
        }
        Action::Agent { prompt, .. } => prompt.clone(),
    }
}
