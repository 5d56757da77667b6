use agents_api::Result;
use agents_providers::Vendor;

use super::connect::{Outcome, connector, failure, vendor};
use crate::shell::Shell;

/// Undo `connect`, and leave the agent's other settings as they are
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The agent
    #[arg(value_parser = vendor())]
    agent: Vendor,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let changes = connector(&shell.home)?.disconnect(self.agent).map_err(failure)?;
        Outcome { agent: self.agent, connected: false, changes }.print(shell)
    }
}
