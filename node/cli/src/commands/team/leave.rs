use agents_api::{
    Result,
    team::{Leave, Who},
};

use crate::shell::Shell;

/// Leave a team; your messages stay, and joining again gives your inbox back
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The team
    team: String,
    /// The member that leaves, if it is not clear
    name: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let left = shell.call(&Leave(Who { team: Some(self.team), name: self.name }))?;
        shell.print(&left, || super::say_of_each(&left, "There is no more", ""))
    }
}
