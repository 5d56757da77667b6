use agents_api::{
    Result,
    knowledge::{Add, Change},
};

use super::{fields::Fields, show::headline};
use crate::shell::Shell;

/// Add a note for your agents
///
/// Unless you say otherwise it is a memory of yours, which applies in this folder's project and is
/// recalled when it is relevant.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// One line, or `-` for standard input
    title: String,
    #[command(flatten)]
    fields: Fields,
    /// A note that this one corrects, and that is then no longer served; may be repeated
    #[arg(long, value_name = "ID")]
    supersedes: Vec<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let change = self.fields.with_title(Some(self.title))?;
        let note = shell.call(&Add(Change { supersedes: self.supersedes, ..change }))?;
        shell.print(&note, || headline("Added", &note))
    }
}
