use agents_api::Result;
use agents_mcp::{
    Registry,
    gateway::{self, Definition},
};

use crate::shell::Shell;

/// Stand in for one of a profile's MCP servers, on standard input and output
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The server
    name: String,
    /// The profile that has it; by default the session's
    #[arg(long)]
    profile: Option<String>,
    /// Lay this project's layer over the profile's
    #[arg(long)]
    project: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let (profile, project) = (self.profile.as_deref(), self.project.as_deref());
        // The session may last for days, and needs nothing else of the config folder.
        let definition =
            Definition::of(&Registry::read(&shell.home)?.setup(profile, project)?, &self.name)?;
        gateway::serve(shell.home.clone(), definition)
    }
}
