//! Tasks. An `id` is any unambiguous prefix.

pub use agents_crdt::task::{Change, Due, Status, Task};
use serde::{Deserialize, Serialize};

crate::operations! {
    "task.add": Add => Task, for Cli;
    "task.edit": Edit => Task, for Cli;
    "task.show": Show => Task, for Cli;
    "task.list": List => Vec<Task>, for Cli;
}

/// Adds a task, which needs a title.
#[derive(Debug, Serialize, Deserialize)]
pub struct Add(pub Change);

/// Changes a task.
#[derive(Debug, Serialize, Deserialize)]
pub struct Edit {
    /// Which.
    pub id: String,
    /// How.
    pub change: Change,
}

/// Reads a task.
#[derive(Debug, Serialize, Deserialize)]
pub struct Show {
    /// Which.
    pub id: String,
}

/// Lists tasks, oldest first.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct List {
    /// Includes those that are done or dropped.
    pub all: bool,
    /// Only those that have all of these.
    pub labels: Vec<String>,
    /// At most this many.
    pub limit: Option<usize>,
}
