use agents_api::{Result, record::Kind};

use crate::{commands::record, shell::Shell};

/// List who changed what in a note; `knowledge show --revision` shows it as it was then
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The note, by the start of its id, its label or its title
    id: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        record::print_history(shell, Kind::Knowledge, self.id)
    }
}
