//! The log itself.

use agents_shared::{EntryId, Millis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::record::{Span, Window};

crate::operations! {
    "log.show": Show => Vec<Line>, for Cli;
    "log.follow": Follow => Vec<Line>, for Cli;
    "log.window": ReadWindow => Window<Activity>, for Console;
    "log.verify": Verify => Verdict, for Cli;
    "log.rebuild": Rebuild => (), for Cli;
}

/// Lists entries in the order in which this node got them.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Show {
    /// Only those about the task, note or job whose id starts so.
    pub id: Option<String>,
    /// Only the latest so many.
    pub limit: Option<usize>,
}

/// Returns the next entries, once there are any and the view shows them.
#[derive(Debug, Serialize, Deserialize)]
pub struct Follow {
    /// The last entry that the caller has seen.
    pub after: EntryId,
}

/// Reads some entries, of a list that has those first which this node got last.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReadWindow(pub Span);

/// Checks every checksum, hash and signature, and sets right what it can.
#[derive(Debug, Serialize, Deserialize)]
pub struct Verify {}

/// Throws the view away and folds the log again.
#[derive(Debug, Serialize, Deserialize)]
pub struct Rebuild {}

/// One entry.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Line {
    /// The entry.
    pub id: EntryId,
    /// By its writer's clock. Roster entries have no time.
    pub at: Option<Millis>,
    /// The machine that wrote it, or whose approver signed it.
    pub node: String,
    /// What sort of entry it is.
    pub kind: String,
    /// The record or job that it is about.
    pub subject: Option<String>,
    /// What it does.
    pub summary: String,
}

/// An entry, with what only a timeline needs.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "LogLine")]
pub struct Activity {
    /// The entry.
    #[serde(flatten)]
    pub line: Line,
    /// What the record that it is about is called now.
    pub title: Option<String>,
    /// Whether a relay has confirmed it; without a relay, a peer.
    pub synced: bool,
}

/// What a check found.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Verdict {
    /// Entries checked.
    pub entries: usize,
    /// Those among them whose bodies are erased.
    pub erased: usize,
    /// Blobs checked.
    pub blobs: usize,
    /// Damage that was found and dealt with.
    pub repaired: Vec<String>,
    /// What is still wrong.
    pub problems: Vec<String>,
}
