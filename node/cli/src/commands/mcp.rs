mod check;
mod gateway;
mod host;
mod monitor;

use agents_api::Result;

use crate::shell::Shell;

commands! {
    Check => check,
    Gateway => gateway,
    #[command(hide = true)]
    Host => host,
}

/// Serve tasks, knowledge, messages, skills and job proposals to an agent, over MCP on standard input and output
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Add the project's context to the server's instructions
    #[arg(long)]
    context: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        if let Some(command) = self.command {
            return command.run(shell);
        }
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
