//! Messages. Taking one is not reading it: it is only set aside for the connection that took it, until
//! that acknowledges it, puts it back or closes.

pub use agents_crdt::message::{Message, Progress};
use agents_shared::{Millis, RecordId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    record::{Span, Window},
    team::Who,
};

crate::operations! {
    "message.send": Send => Sent, for Cli, Mcp, Job, Console;
    "message.take": Take => Vec<Message>, for Cli, Mcp;
    "message.acknowledge": Acknowledge => (), for Cli, Mcp;
    "message.history": History => Vec<Message>, for Cli, Mcp, Console;
    "message.window": ReadWindow => Window<Message>, for Console;
    "message.mark_read": MarkRead => (), for Console;
    "message.show": Show => Message, for Cli, Mcp, Console;
    "message.prompted": Prompted => (), for Cli;
}

/// Sends a message.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[allow(
    missing_docs,
    reason = "agents pay for each word here, so only what a name leaves open is said"
)]
pub struct Send {
    #[serde(flatten)]
    pub who: Who,
    /// Names, or all
    pub to: Vec<String>,
    pub body: String,
    pub reply_to: Option<String>,
    /// Ids of tasks or notes
    pub links: Vec<String>,
}

/// A message that is in the log.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Sent {
    /// The message.
    #[serde(flatten)]
    pub message: Message,
    /// Whether it is past the budget of automatic replies, and so wakes no agent.
    pub held: bool,
}

/// Takes unread messages that no other connection has, oldest first.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Take {
    /// Whose.
    pub who: Who,
    /// At most this many.
    pub limit: Option<usize>,
    /// No more once their bodies have this many bytes. The first is taken whatever its size.
    pub bytes: Option<usize>,
    /// How long to wait for one. An agent is not given those past the budget by waiting.
    pub wait: Option<Millis>,
    /// For a hook: only for an agent that has joined on this machine and in this project, none that is
    /// past the budget, and no error if the caller is no member.
    pub unasked: bool,
    /// Only looks, and sets nothing aside.
    pub peek: bool,
}

/// Marks messages that this connection took as read, and puts back all others that it has.
#[derive(Debug, Serialize, Deserialize)]
pub struct Acknowledge {
    /// Those that were handed over.
    pub ids: Vec<RecordId>,
}

/// Lists messages, oldest first. It marks none as read.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[allow(
    missing_docs,
    reason = "agents pay for each word here, so only what a name leaves open is said"
)]
pub struct History {
    pub team: Option<String>,
    /// Only those from or to this member
    pub with: Option<String>,
    /// Only the thread of this message
    pub thread: Option<String>,
    /// Only the last so many
    pub limit: Option<usize>,
}

/// Reads some of a team's messages, each cut off after a few pages, of a list that has the newest first.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReadWindow {
    /// The team.
    pub team: String,
    /// Only those from or to this member.
    pub with: Option<String>,
    /// Which part of the list.
    #[serde(flatten)]
    pub span: Span,
}

/// Marks messages as read by a person who has had them on the screen. It refuses to for an agent.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct MarkRead {
    /// The team.
    pub team: String,
    /// The person.
    pub member: String,
    /// The messages, or else all that are unread.
    pub ids: Option<Vec<RecordId>>,
}

/// Reads a message, with its receipts. It marks nothing as read.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Show {
    /// Id prefix
    pub id: String,
}

/// Says that a person has typed to the caller's agent, which ends its chain of automatic replies.
#[derive(Debug, Serialize, Deserialize)]
pub struct Prompted {}
