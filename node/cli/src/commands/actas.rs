use agents_api::{
    Result,
    team::{ActAs, Who},
};

use crate::shell::Shell;

/// Make this agent or shell the only session here that is a member, until it drops that or ends
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The member
    name: String,
    /// Only in this team
    #[arg(long)]
    team: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let roles = shell.call(&ActAs(Who { team: self.team, name: Some(self.name) }))?;
        shell.print(&roles, || super::team::say_of_each(&roles, "You are", ""))
    }
}
