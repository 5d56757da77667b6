use agents_api::{Result, team::Join};

use crate::shell::Shell;

/// Join a team on this machine and in this project, making the team if there is none
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The team
    team: String,
    /// Your name in it
    name: String,
    /// Join for this kind of agent, such as `claude`; an agent that runs this itself is recognised
    #[arg(long, visible_alias = "provider", value_name = "PROVIDER")]
    agent: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let Self { team, name, agent } = self;
        let joined = shell.call(&Join { team, name, agent, reserved: false })?;
        shell.print(&joined, || super::say_of_each(std::slice::from_ref(&joined), "Joined as", ""))
    }
}
