//! Teams: named members, agents or people, who send each other [messages](crate::message).
//!
//! The ids of a team and of its members derive from their first names, so machines that make the same
//! ones while apart agree, and a new name changes nobody's inbox.

use agents_shared::{RecordId, codec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Desk, Error, Invalid, Reader,
    links::TITLE,
    machine::is_name,
    patch::{ON, Patch},
    record::{Content, Kind, Register},
    view::{Facet, Filed},
};

/// As a recipient, it stands for the whole team.
pub const EVERYONE: &str = "all";

const DELETED: &str = "deleted";
/// Lists, by a member's id: its name, its agent, the machine that it last joined on, and that it left.
pub(crate) const MEMBER: &str = "member";
pub(crate) const AGENT: &str = "agent";
pub(crate) const MACHINE: &str = "machine";
const LEFT: &str = "left";

/// A team as people see it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Team {
    /// Its id.
    pub id: RecordId,
    /// Its name.
    pub name: String,
    /// By name.
    pub members: Vec<Member>,
}

/// One name in a team, with an inbox.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Member {
    /// Its id, which no other team's member has.
    pub id: RecordId,
    /// Its name.
    pub name: String,
    /// The kind of agent that it is, unless it is a person.
    pub agent: Option<String>,
    /// The machine on which it last joined.
    pub machine: String,
    /// How many messages it has yet to read.
    pub unread: u64,
}

impl Team {
    /// The member with this name, in any case. Two that came by one name while apart go by their ids.
    pub fn member(&self, name: &str) -> Result<&Member, Invalid> {
        let is_named =
            |it: &&Member| Facet::name(&it.name) == Facet::name(name) || it.id.short() == name;
        match &self.members.iter().filter(is_named).collect::<Vec<_>>()[..] {
            [one] => Ok(one),
            [] => Err(Invalid::NoMember {
                team: self.name.clone(),
                name: name.into(),
                members: self.members.iter().map(|member| member.name.clone()).collect(),
            }),
            twins => Err(Invalid::TwoMembers(
                name.into(),
                twins.iter().map(|it| it.id.short()).collect(),
            )),
        }
    }
}

impl Reader<'_> {
    /// All teams, by name.
    pub fn teams(&self) -> Result<Vec<Team>, Error> {
        let live =
            self.read(Kind::Team, self.view.shelf(Kind::Team).with(&Facet::Open).into_owned())?;
        let mut teams =
            live.iter().map(|team| self.to_team(team)).collect::<Result<Vec<_>, _>>()?;
        teams.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(teams)
    }

    /// The team that `name` stands for.
    pub fn team(&self, name: &str) -> Result<Team, Error> {
        let filed = self.find(Kind::Team, name)?;
        match filed.record.content.text(DELETED) {
            Some(_) => Err(Invalid::Closed("the team".into(), DELETED.into()).into()),
            None => self.to_team(&filed),
        }
    }

    fn to_team(self, filed: &Filed) -> Result<Team, Error> {
        let (content, messages) = (&filed.record.content, self.view.shelf(Kind::Message));
        let member = |(key, name): (&str, &str)| {
            let (id, of) = (key.parse().ok()?, |list| content.get(&Register::item(list, key)));
            of(LEFT).is_none().then(|| Member {
                id,
                name: name.into(),
                agent: of(AGENT).map(str::to_owned),
                machine: of(MACHINE).unwrap_or_default().into(),
                unread: messages.with(&Facet::Unread(id)).len(),
            })
        };
        let mut members: Vec<_> = content.items(MEMBER).filter_map(member).collect();
        members.sort_by(|a, b| a.name.cmp(&b.name));
        let name = self.distinct(Kind::Team, filed, content.text(TITLE).unwrap_or_default())?;
        Ok(Team { id: filed.id, name, members })
    }
}

impl Desk<'_> {
    /// Makes `name` a member of `team`, and makes the team if there is none. Someone who comes back
    /// under their name finds what was left in their inbox. Returns the team's id and the member's.
    pub fn join_team(
        &mut self,
        team: &str,
        name: &str,
        agent: Option<&str>,
    ) -> Result<(RecordId, RecordId), Error> {
        let (mut patch, name) = match self.candidates(Kind::Team, team)?.is_empty() {
            false => (self.open(Kind::Team, &self.team(team)?.id.to_string())?, checked(name)?),
            true => {
                let mut patch = Patch::creating(
                    Kind::Team,
                    self.derive_id(Kind::Team, &checked(team)?.to_lowercase())?,
                );
                patch.set(TITLE, Some(team));
                (patch, checked(name)?)
            }
        };
        let known = |id: &RecordId| member_name(&patch.latest, *id);
        let is_named =
            |id: &RecordId| known(id).is_some_and(|known| Facet::name(known) == Facet::name(name));
        let has_left = |id: &RecordId| patch.latest.get(&Register::item(LEFT, id)).is_some();
        let derived = (0_u32..).map(|attempt| {
            RecordId::derive(
                "agents member v1",
                &codec::encode(&(patch.id, name.to_lowercase(), attempt)),
            )
        });
        let namesake = patch.latest.ids(MEMBER).into_iter().filter(is_named).min_by_key(has_left);
        let member = namesake
            .or_else(|| derived.into_iter().find(|id| known(id).is_none()))
            .unwrap_or_default();

        let machine = self.view.name_of(&self.writer.key());
        let name = namesake.is_none().then_some(name).or_else(|| known(&member)).map(str::to_owned);
        let agent = agent.map(checked).transpose()?.map(str::to_owned);
        for (list, value) in
            [(MEMBER, name), (AGENT, agent), (MACHINE, Some(machine)), (LEFT, None)]
        {
            if patch.latest.get(&Register::item(list, member)) != value.as_deref() {
                patch.write(Register::item(list, member), value);
            }
        }
        Ok((self.draft(patch)?, member))
    }

    /// Takes a member out of a team. Its messages stay.
    pub fn leave_team(&mut self, team: RecordId, member: RecordId) -> Result<(), Error> {
        let mut patch = self.open(Kind::Team, &team.to_string())?;
        patch.write(Register::item(LEFT, member), Some(ON));
        self.draft(patch).map(drop)
    }

    /// Gives a member, or without one the team, another name.
    pub fn rename_in_team(
        &mut self,
        team: &str,
        member: Option<&str>,
        name: &str,
    ) -> Result<RecordId, Error> {
        let (team, name) = (self.team(team)?, checked(name)?);
        let (register, renamed, holder) =
            match member.map(|member| team.member(member)).transpose()? {
                Some(member) => (
                    Register::item(MEMBER, member.id),
                    member.id,
                    team.member(name).ok().map(|it| it.id),
                ),
                None => (Register::field(TITLE), team.id, self.id(Kind::Team, name).ok()),
            };
        if let Some(holder) = holder.filter(|holder| *holder != renamed) {
            return Err(
                Invalid::Taken { what: "name", name: name.into(), by: holder.short() }.into()
            );
        }
        let mut patch = self.open(Kind::Team, &team.id.to_string())?;
        patch.write(register, Some(name));
        self.draft(patch)
    }

    /// Ends a team. Its name is free again, and its messages reach no inbox any more.
    pub fn delete_team(&mut self, team: RecordId) -> Result<(), Error> {
        let mut patch = self.open(Kind::Team, &team.to_string())?;
        patch.set(DELETED, Some(ON));
        self.draft(patch).map(drop)
    }
}

pub(crate) fn facets(content: &Content) -> Vec<Facet> {
    let name = content.text(TITLE).filter(|_| content.text(DELETED).is_none());
    name.into_iter().flat_map(|name| [Facet::Open, Facet::name(name)]).collect()
}

/// What a member is called, even after it has left.
pub(crate) fn member_name(team: &Content, member: RecordId) -> Option<&str> {
    team.get(&Register::item(MEMBER, member))
}

/// Names stand unquoted in what an agent is told, in terminals and in commands.
fn checked(name: &str) -> Result<&str, Invalid> {
    let expected = "letters and digits, with `-`, `_` or `.` between them, and not `all`";
    match is_name(name) && !name.eq_ignore_ascii_case(EVERYONE) {
        true => Ok(name),
        false => Err(Invalid::Malformed { what: "name", value: name.into(), expected }),
    }
}
