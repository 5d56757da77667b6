use agents_api::{
    Result,
    team::{List, Present},
};

use crate::{
    shell::Shell,
    show::{self, optional},
};

/// List teams, and whether each member is listening, active, away or offline
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this team
    team: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let teams = shell.call(&List { team: self.team })?;
        let rows = teams.iter().flat_map(|team| {
            let members = team.members.iter().map(|Present { member, presence }| {
                let (kind, unread) = (
                    member.agent.as_deref().unwrap_or("person"),
                    Some(member.unread).filter(|it| *it > 0),
                );
                [
                    team.name.clone(),
                    member.name.clone(),
                    kind.into(),
                    member.machine.clone(),
                    presence.to_string(),
                    optional(unread),
                ]
            });
            let nobody =
                std::array::from_fn(|column| optional((column == 0).then_some(&team.name)));
            members.chain(team.members.is_empty().then_some(nobody))
        });
        let empty = "No teams yet. Make one with `agents team join TEAM NAME`.";
        shell.print(&teams, || {
            show::table(["TEAM", "MEMBER", "KIND", "MACHINE", "PRESENCE", "UNREAD"], rows, empty)
        })
    }
}
