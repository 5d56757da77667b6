use agents_api::{
    Result,
    team::{DropRole, Who},
};

use crate::shell::Shell;

/// Give up this session's role, so that another can take it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this role
    name: Option<String>,
    /// Only in this team
    #[arg(long)]
    team: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let roles = shell.call(&DropRole(Who { team: self.team, name: self.name }))?;
        shell.print(&roles, || {
            super::team::say_of_each(&roles, "No session is", "This session holds no such role.")
        })
    }
}
