//! Search over tasks and knowledge.

use std::ops::Range;

use agents_shared::RecordId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::record::{Kind, Page};

crate::operations! {
    "search": Search => Vec<Hit>, for Cli, Mcp, Console;
}

/// Finds the records that have all the words, or else any of them, best first.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Search {
    /// Words and "quoted phrases"
    pub query: String,
    /// By default tasks, knowledge and messages
    pub kind: Option<Kind>,
    /// A name, `.` or `none`
    pub project: Option<String>,
    /// Retired notes too
    #[serde(default)]
    pub all: bool,
    /// How many.
    #[serde(flatten)]
    pub page: Page,
}

/// A record that was found.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Hit {
    /// Its id.
    pub id: RecordId,
    /// What it is.
    pub kind: Kind,
    /// Its title.
    pub title: String,
    /// Its status.
    pub status: String,
    /// The line or so of its text that best shows the words. It is empty if the record has only a title.
    pub snippet: String,
    /// The bytes of `snippet` that match.
    pub matches: Vec<Range<usize>>,
}
