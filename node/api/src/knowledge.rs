//! Knowledge. An `id` is a finding's label, any unambiguous prefix of an id, or a title.

pub use agents_crdt::knowledge::{
    Authority, Change, Confirmation, Context as Recalled, Filter, Knowledge, Recall, Retire, Scope,
    Severity, State, Status, Type, Wording,
};
use agents_shared::RecordId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::record::{Detail, Mention, Page, Span, Target, Window};

crate::operations! {
    "knowledge.add": Add => Knowledge, for Cli, Mcp, Console;
    "knowledge.amend": Amend => Knowledge, for Cli, Mcp, Console;
    "knowledge.retire": Retire => Vec<Mention>, for Cli, Mcp, Console;
    "knowledge.show": Show => Detail<Knowledge>, for Cli, Mcp, Console;
    "knowledge.list": List => Vec<Knowledge>, for Cli, Mcp;
    "knowledge.window": ReadWindow => Window<Knowledge>, for Console;
    "knowledge.context": Context => Recalled, for Cli, Mcp;
    "knowledge.wording": ReadWording => Wording, for Cli;
    "knowledge.confirm": Confirm => Knowledge, for Cli;
}

/// Adds a note, which needs a title. Unless it says otherwise, an agent's is inferred and a
/// command's is the user's.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Add(pub Change);

/// Changes a note. An agent that replaces the whole body must name the revision that it read, and what
/// it rewords is inferred unless it says otherwise.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Amend {
    /// Which.
    #[serde(flatten)]
    pub target: Target,
    /// How.
    #[serde(flatten)]
    pub change: Change,
}

/// Reads a note.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Show {
    /// Id prefix, label or title
    pub id: String,
    /// An earlier one
    pub revision: Option<String>,
}

/// Lists notes, oldest first.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct List {
    /// Which.
    #[serde(flatten)]
    pub filter: Filter,
    /// How many.
    #[serde(flatten)]
    pub page: Page,
}

/// Reads some notes, each with only the start of its body, of a list that has the newest first.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReadWindow {
    /// Which list.
    pub filter: Filter,
    /// Which part of it.
    #[serde(flatten)]
    pub span: Span,
}

/// Puts together what an agent should know for a piece of work.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Context {
    /// The work, in words
    pub query: Option<String>,
    /// Paths that it touches
    pub files: Vec<String>,
    /// Characters
    pub budget: Option<usize>,
    /// If not this one
    pub project: Option<String>,
}

/// Reads what a confirmation would sign.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReadWording {
    /// Which.
    pub id: String,
}

/// Stores an approver's signature on a note.
#[derive(Debug, Serialize, Deserialize)]
pub struct Confirm {
    /// Which.
    pub id: RecordId,
    /// The signature.
    pub confirmation: Confirmation,
}
