//! Projects. A `name` may also be the start of an id, or `.` for the project of the caller's folder.

pub use agents_crdt::project::{Change, Project};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

crate::operations! {
    "project.add": Add => Project, for Cli;
    "project.edit": Edit => Project, for Cli;
    "project.show": Show => Project, for Cli, Mcp;
    "project.here": Here => Option<String>, for Cli;
    "project.list": List => Vec<Project>, for Cli, Mcp, Console;
}

/// Adds a project, which needs a name.
#[derive(Debug, Serialize, Deserialize)]
pub struct Add(pub Change);

/// Changes a project.
#[derive(Debug, Serialize, Deserialize)]
pub struct Edit {
    /// Which.
    pub name: String,
    /// How.
    pub change: Change,
}

/// Reads a project.
#[derive(Debug, Serialize, Deserialize)]
pub struct Show {
    /// Which.
    pub name: String,
}

/// The name of the project of the caller's folder, if that has one.
#[derive(Debug, Serialize, Deserialize)]
pub struct Here {}

/// Lists projects by name.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct List {}
