use agents_api::{
    Result,
    team::{Delete, List},
};
use agents_shared::text;

use crate::{shell::Shell, show};

/// End a team on every machine; its messages stay in the log and in search until they are erased
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The team
    team: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        for team in shell.call(&List { team: Some(self.team) })? {
            let unread = team.members.iter().map(|it| it.member.unread as usize).sum();
            let (name, unread) =
                (text::line(&team.name), show::count(unread, "unread message", "unread messages"));
            shell.confirm(&format!("Delete the team {name}, with {unread}?"))?;
            let deleted = shell.call(&Delete { team: team.id.to_string() })?;
            shell.print(&deleted, || format!("Deleted {name}."))?;
        }
        Ok(())
    }
}
