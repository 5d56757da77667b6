use agents_api::{
    Result,
    project::{Add, Change},
};

use super::{describe::Facts, show::headline};
use crate::shell::Shell;

/// Add a project by name; a git repository needs none, since its first task or note makes one
#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to call it
    name: String,
    #[command(flatten)]
    facts: Facts,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let project = shell.call(&Add(Change { name: Some(self.name), ..self.facts.read()? }))?;
        shell.print(&project, || headline("Added", &project))
    }
}
