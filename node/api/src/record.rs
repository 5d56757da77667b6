//! What tasks, knowledge and projects have in common.

pub use agents_crdt::{
    Span, Target, Window,
    conflict::{Conflict, Dispute, Problem},
    history::Version,
    links::{Detail, Mention, Related},
    record::Kind,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

crate::operations! {
    "record.history": History => Vec<Version>, for Cli, Mcp, Console;
    "record.conflicts": Conflicts => Vec<Dispute>, for Cli, Console;
    "record.settle": Settle => Mention, for Cli, Console;
}

/// A stretch of a list.
#[derive(Debug, Default, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[allow(missing_docs, reason = "agents pay for each word here")]
pub struct Page {
    pub offset: usize,
    pub limit: Option<usize>,
    /// Leaves out bodies, and a task's dated lines.
    #[schemars(skip)]
    pub abridged: bool,
}

impl Page {
    /// The stretch of `rows`.
    pub fn of<T>(self, rows: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        rows.skip(self.offset).take(self.limit.unwrap_or(usize::MAX))
    }
}

/// Lists a record's edits, oldest first.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct History {
    /// Its kind.
    pub kind: Kind,
    /// Which.
    pub id: String,
}

/// Lists what machines that were apart did differently.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Conflicts {}

/// Keeps one of a field's concurrent values.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Settle {
    /// The record's kind.
    pub kind: Kind,
    /// The record.
    pub id: String,
    /// As [`Conflict::field`] has it.
    pub field: String,
    /// One of [`Conflict::values`].
    pub value: Option<String>,
}
