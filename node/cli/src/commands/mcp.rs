use agents_api::Result;

use crate::shell::Shell;

/// Serve tasks, knowledge and job proposals to an agent, over MCP on standard input and output
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Add the project's context to the server's instructions
    #[arg(long)]
    context: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        agents_mcp::serve(shell.home.clone(), super::job::pack, self.context)
    }
}
