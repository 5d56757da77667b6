//! What running jobs ask, and what was decided. No agent can use any of this.

pub use agents_crdt::job::{Consent, Scope, gist};
use agents_shared::{Digest, JobId, Millis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

crate::operations! {
    "request.read": Read => agents_crdt::job::Request, for Cli;
    "request.allow": Allow => (), for Cli;
    "request.deny": Deny => Digest, for Cli;
    "request.decisions": Decisions => Vec<Decision>, for Cli, Console;
}

/// Reads what a consent would sign.
#[derive(Debug, Serialize, Deserialize)]
pub struct Read {
    /// The attempt that asks.
    pub job: JobId,
    /// Which of its open requests.
    pub request: Digest,
}

/// Passes on an approver's signature over an open request.
#[derive(Debug, Serialize, Deserialize)]
pub struct Allow {
    /// The attempt that asks.
    pub job: JobId,
    /// The signature.
    pub consent: Consent,
}

/// Says no to a request, or ends a consent that was given for the rest of the job.
#[derive(Debug, Serialize, Deserialize)]
pub struct Deny {
    /// The attempt that asks.
    pub job: JobId,
    /// Any unambiguous start of the request's id.
    pub request: String,
    /// What its agent is told.
    pub reason: String,
}

/// Lists decisions, oldest first.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Decisions {
    /// Those of this job, and not of all.
    pub job: Option<String>,
    /// At most this many of the latest.
    pub limit: Option<usize>,
}

/// A request that waits for an answer.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "JobRequest")]
pub struct Request {
    /// Its id.
    pub id: Digest,
    /// The tool that the job wants to use.
    pub tool: String,
    /// All its arguments.
    pub input: Value,
    /// Why no rule settled it.
    pub why: String,
    /// When it was asked.
    pub asked_at: Millis,
    /// When it is refused.
    pub expires_at: Millis,
}

/// What became of one use of a tool.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    /// The job.
    pub job: JobId,
    /// Its attempt, from 1.
    pub attempt: u32,
    /// When, by its machine's clock.
    pub at: Millis,
    /// The request, if a person was asked.
    pub request: Option<Digest>,
    /// The tool.
    pub tool: String,
    /// The start of its most telling argument.
    pub gist: String,
    /// `allowed`, `denied`, `waiting`, or `unused` if the job had stopped waiting.
    pub outcome: String,
    /// `rule`, `judge`, `approver`, `machine`, `timeout` or `policy`, once it is decided.
    pub by: Option<String>,
    /// Which rule, approver or machine, and any reason.
    pub detail: String,
}

impl From<&agents_crdt::job::Request> for Request {
    fn from(request: &agents_crdt::job::Request) -> Self {
        let input = serde_json::from_str(&request.input);
        Self {
            id: request.id(),
            tool: request.tool.clone(),
            input: input.unwrap_or_else(|_| request.input.as_str().into()),
            why: request.why.clone(),
            asked_at: request.asked_at,
            expires_at: request.expires_at,
        }
    }
}

impl Request {
    /// The tool and the start of its main argument.
    pub fn summary(&self) -> String {
        format!("{} {}", self.tool, agents_shared::text::excerpt(&gist(&self.input), 60))
    }
}
