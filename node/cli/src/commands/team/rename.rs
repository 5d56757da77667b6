use agents_api::{Result, team::Rename};
use agents_shared::text;

use crate::shell::Shell;

/// Rename a team, or with three arguments a member; inboxes and history follow
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The team
    team: String,
    /// The team's new name, or the member
    name: String,
    /// The member's new name
    new_name: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let (member, name) = match self.new_name {
            Some(new_name) => (Some(self.name), new_name),
            None => (None, self.name),
        };
        let done = format!("{} is now {name}.", member.as_ref().unwrap_or(&self.team));
        let team = shell.call(&Rename { team: self.team, member, name })?;
        shell.print(&team, || text::line(&done))
    }
}
