use agents_api::{Result, record::Kind};

use crate::{commands::record, shell::Shell};

/// List who changed what in a task; `task show --revision` shows it as it was then
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The task, by its ref or any unambiguous start of its id
    id: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        record::print_history(shell, Kind::Task, self.id)
    }
}
