use std::{path::PathBuf, process::Command};

use agents_api::Result;

use crate::shell::Shell;

/// Share a server among the sessions that connect to the listener on standard input
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where that listener is bound
    socket: PathBuf,
    /// This is the process that stays
    #[arg(long)]
    detached: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        // An agent that ends may kill its servers' groups and descendants. The host must be in neither.
        if !self.detached {
            let mut again = Command::new(std::env::current_exe()?);
            return Ok(again
                .args(["mcp", "host", "--detached"])
                .arg(self.socket)
                .spawn()
                .map(drop)?);
        }
        rustix::process::setsid()?;
        agents_mcp::gateway::host(shell.home.clone(), &self.socket)
    }
}
