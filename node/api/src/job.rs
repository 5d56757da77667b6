//! Jobs. An `id` is any unambiguous prefix.

use std::path::PathBuf;

pub use agents_crdt::job::{Action, Approval, Sandbox, Spec, Status};
use agents_shared::{JobId, Millis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

crate::operations! {
    "job.propose": Propose => Job, for Cli, Mcp;
    "job.show": Show => Job, for Cli, Mcp;
    "job.spec": ReadSpec => Spec, for Cli;
    "job.list": List => Vec<Job>, for Cli, Mcp;
    "job.approve": Approve => Job, for Cli;
    "job.withdraw": Withdraw => Job, for Cli;
    "job.deliver": Deliver => Delivery, for Cli;
    "job.wait": Wait => Job, for Cli;
    "job.tail": Tail => Option<Vec<u8>>, for Cli;
    "job.save": Save => bool, for Cli;
}

/// Proposes a job. It starts nothing.
#[derive(Debug, Serialize, Deserialize)]
pub struct Propose {
    /// The machine to run it.
    pub node: String,
    /// What it works on.
    pub repository: Option<Packed>,
    /// What it does.
    pub action: Action,
    /// What it may touch.
    pub sandbox: Sandbox,
    /// How long it may wait to start.
    pub expires_in: Millis,
    /// How long it may run.
    pub time_limit: Millis,
}

/// A repository that the caller has bundled.
#[derive(Debug, Serialize, Deserialize)]
pub struct Packed {
    /// The name of its folder.
    pub name: String,
    /// The commit that was checked out.
    pub head: Option<String>,
    /// The commit to start from.
    pub commit: String,
    /// The git bundle.
    pub bundle: PathBuf,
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
    /// Which.
    pub id: String,
}

/// Lists jobs, newest first.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct List {
    /// At most this many.
    pub limit: Option<usize>,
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
    /// How many bytes the caller has.
    pub offset: u64,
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
    /// The bundle that it was sent.
    Input,
    /// What it printed.
    Output,
    /// The bundle of its commits.
    Result,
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
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    /// Its id.
    pub id: JobId,
    /// Where it stands.
    pub status: Status,
    /// Why it has not run, or did not succeed.
    pub reason: Option<String>,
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
    /// Whether it made commits to fetch.
    pub changed: bool,
    /// The folder on its machine that holds work which was not sent back.
    pub left_behind: Option<String>,
    /// When it was proposed.
    pub proposed_at: Millis,
    /// When it may no longer start.
    pub expires_at: Millis,
    /// When its machine took it.
    pub started_at: Option<Millis>,
    /// When it ended.
    pub ended_at: Option<Millis>,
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
