use std::path::PathBuf;

use agents_api::{Hint, Result};

use crate::shell::Shell;

/// Carry a job's `git push` to its node
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The socket on which the node takes this job's pushes
    socket: PathBuf,
}

impl Args {
    pub(crate) fn run(self, _: &mut Shell) -> Result<()> {
        agents_runner::bridge(&self.socket)
            .explain("the node cannot be reached", "a job can push only while it runs")
    }
}
