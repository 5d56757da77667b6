use agents_api::{Result, task::Status};

use crate::shell::Shell;

/// Give a task up; it stays in `task list --all`, and does not repeat
#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    #[command(flatten)]
    task: super::done::Args,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        self.task.close(shell, Status::Dropped, "Dropped")
    }
}
