use agents_api::{
    Result,
    knowledge::{Add, Amend, Change},
    record::Target,
};

use super::{fields::Fields, show::headline};
use crate::shell::Shell;

/// Correct a note with another, and stop serving the old one
///
/// A new correction takes over the old note's type, scope, project, recall, tags and paths, unless
/// you say otherwise. What is printed is the correction.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The note that is wrong, by the start of its id, its label or its title
    old: String,
    /// The title of a new note that corrects it, or `-` for standard input
    #[arg(required_unless_present = "by")]
    title: Option<String>,
    /// An existing note that corrects it
    #[arg(long, value_name = "ID", conflicts_with_all = ["title", "Fields"])]
    by: Option<String>,
    /// Why
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    fields: Fields,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let (supersedes, reason) = (vec![self.old], self.reason);
        let change = Change { supersedes, reason, ..self.fields.with_title(self.title)? };
        let note = match self.by {
            Some(id) => shell.call(&Amend { target: Target::new(id), change })?,
            None => shell.call(&Add(change))?,
        };
        shell.print(&note, || headline("Superseded by", &note))
    }
}
