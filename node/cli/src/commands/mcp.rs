mod monitor;

use agents_api::Result;

use crate::shell::Shell;

/// Serve tasks, knowledge, messages and job proposals to an agent, over MCP on standard input and output
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Add the project's context to the server's instructions
    #[arg(long)]
    context: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        if !super::hook::is_in_job() {
            // The other tools are still of use to a session that cannot have its role.
            if let Err(failure) = monitor::take_role(&shell.home) {
                shell.warn(failure.message);
            }
            let home = shell.home.clone();
            std::thread::spawn(move || monitor::run(&home));
        }
        agents_mcp::serve(shell.home.clone(), super::job::pack, self.context)
    }
}
