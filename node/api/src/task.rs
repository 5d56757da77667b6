//! Tasks. An `id` is a ref, or any unambiguous prefix of an id.

use std::path::PathBuf;

pub use agents_crdt::task::{
    Attachment, Brief as Briefing, Change, Claim as Hold, Due, DueError, Filter, LostClaim, Note,
    Outcome, Priority, Repeat, Section, Status, Step, Task, typed_due,
};
use agents_shared::Millis;
use jiff::{ZonedDateTime, civil::Date};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::record::{Detail, Page, Span, Target, Window};

crate::operations! {
    "task.add": Add => Task, for Cli, Mcp, Console;
    "task.edit": Edit => Outcome, for Cli, Mcp, Console;
    "task.show": Show => Detail<Task>, for Cli, Mcp, Console;
    "task.list": List => Vec<Task>, for Cli, Mcp;
    "task.window": ReadWindow => Window<Task>, for Console;
    "task.claim": Claim => Task, for Cli, Mcp, Console;
    "task.release": Release => Task, for Cli, Mcp, Console;
    "task.lost_claims": LostClaims => Vec<LostClaim>, for Cli, Mcp;
    "task.brief": Brief => Briefing, for Cli, Mcp;
    "task.attach": Attach => Task, for Cli;
    "task.save": Save => String, for Cli;
}

/// Adds a task, which needs a title.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Add(pub Change);

/// Changes a task. An agent that replaces the whole body must name the revision that it read.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Edit {
    /// Which.
    #[serde(flatten)]
    pub target: Target,
    /// How.
    #[serde(flatten)]
    pub change: Change,
}

/// Reads a task.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Show {
    /// Id prefix or ref
    pub id: String,
    /// An earlier one
    pub revision: Option<String>,
}

/// Lists tasks, oldest first, or by priority those that are ready.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct List {
    /// Which.
    #[serde(flatten)]
    pub filter: Filter,
    /// How many.
    #[serde(flatten)]
    pub page: Page,
}

/// Reads some tasks, abridged, of a list that goes by priority and then has the newest first.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReadWindow {
    /// Which list.
    pub filter: Filter,
    /// Which part of it.
    #[serde(flatten)]
    pub span: Span,
}

/// Claims a task, or renews a claim. It fails while someone else holds it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    /// Which.
    pub id: String,
    /// For whom.
    pub by: String,
    /// For how long, if not an hour.
    pub length: Option<Millis>,
}

/// Gives a claim up.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Release {
    /// On which task.
    pub id: String,
    /// Whose.
    pub by: String,
    /// Whoever's it is.
    pub force: bool,
}

/// Lists this machine's claims that lost to one made elsewhere at the same time.
#[derive(Debug, Serialize, Deserialize)]
pub struct LostClaims {}

/// Sums up what needs attention.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Brief {
    /// The caller's today, if that may not be the daemon's.
    pub day: Option<Date>,
    /// Among which tasks.
    pub filter: Filter,
}

/// Stores a file with a task, so that every machine can fetch it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Attach {
    /// Which.
    pub id: String,
    /// The file's absolute path.
    pub file: PathBuf,
}

/// Fetches an attached file, and returns its name.
#[derive(Debug, Serialize, Deserialize)]
pub struct Save {
    /// The task.
    pub id: String,
    /// The file's name, or the start of its id.
    pub name: String,
    /// Where to put it, as an absolute path in a [`crate::Scratch`].
    pub file: PathBuf,
}

/// A due date as someone typed it, in full. Callers work it out, since the daemon may be in another zone.
pub fn due_here(typed: &str) -> Result<String, DueError> {
    match typed.trim().to_lowercase().as_str() {
        "" | "none" => Ok("none".into()),
        _ => Ok(typed_due(typed, &ZonedDateTime::now())?.to_string()),
    }
}
