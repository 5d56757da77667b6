use agents_api::{
    Result,
    task::{Change, Edit, Status},
};

use crate::shell::Shell;

/// Mark a task as done
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The task, by any unambiguous start of its id
    id: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let task = shell.call(&Edit {
            id: self.id,
            change: Change { status: Some(Status::Done), ..Change::default() },
        })?;
        shell.print(&task, || super::show::headline("Finished", &task))
    }
}
