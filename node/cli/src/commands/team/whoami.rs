use agents_api::{Result, team::WhoAmI};

use crate::shell::Shell;

/// Say which member you are taken for here
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let identities = shell.call(&WhoAmI {})?;
        let nobody = "You are in no team here. Join one with `agents team join TEAM NAME`.";
        shell.print(&identities, || super::say_of_each(&identities, "You are", nobody))
    }
}
