use agents_api::{Result, job::Withdraw};

use crate::shell::Shell;

/// Turn a job down before it starts
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id
    id: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        super::cancel::withdraw(shell, &Withdraw { id: self.id, decline: true })
    }
}
