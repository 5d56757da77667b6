//! Which members a caller is.

use std::path::Path;

use agents_api::{
    Failure, Result,
    job::Role,
    team::{Identity, Team, Who},
};
use agents_crdt::Invalid;
use agents_shared::RecordId;

use super::{Lineage, Seat, seats::Place};
use crate::ops::Call;

/// The one name that the caller has, in each team where it has it. It may be in none.
///
/// A name that is given needs no seat, so a person can read anywhere. Otherwise a session is its role, an
/// agent is whoever joined as that kind of agent in its project, and a person is whoever joined as one.
pub(crate) fn identify(call: &Call<'_>, lineage: &Lineage, who: &Who) -> Result<Vec<Identity>> {
    if let Some(role) = call.peer.role {
        return Ok(vec![of_job(call, role, who)?]);
    }
    let seats = call.node.post.seats.lock().clone();
    if seats.0.is_empty() && who.name.is_none() && who.team.is_none() {
        return Ok(Vec::new());
    }
    let teams = call.read(|reader| match &who.team {
        Some(team) => Ok(vec![reader.team(team)?]),
        None => reader.teams(),
    })?;
    let is_held = |member| seats.holder(member).map(|holder| lineage.includes(holder));
    let identity = |team: &Team, member: &agents_api::team::Member| Identity {
        team: team.name.clone(),
        team_id: team.id,
        held: is_held(member.id) == Some(true),
        conversation: seats
            .conversation(member.id, lineage.agent.as_deref().or(member.agent.as_deref())),
        member: member.clone(),
    };
    if let Some(name) = &who.name {
        let mut found = Vec::new();
        for team in &teams {
            match team.member(name) {
                Err(Invalid::NoMember { .. }) if who.team.is_none() && teams.len() > 1 => {}
                member => {
                    found.push(identity(team, member.map_err(|it| Failure::new(&it, it.hint()))?))
                }
            }
        }
        return match found.iter().find_map(|it| seats.holder(it.member.id).filter(|_| !it.held)) {
            Some(holder) => Err(holder.refusal(name)),
            None => Ok(found),
        };
    }

    let place = Place::of(call)?;
    let seated = |fits: &dyn Fn(&Seat) -> bool| {
        let fits = |id| {
            is_held(id) != Some(false) && seats.0.iter().any(|seat| seat.member == id && fits(seat))
        };
        let all =
            teams.iter().flat_map(|team| team.members.iter().map(move |member| (team, member)));
        Some(Vec::from_iter(all.filter(|(_, it)| fits(it.id)).map(|(team, it)| identity(team, it))))
            .filter(|it| !it.is_empty())
    };
    let is_here =
        |seat: &Seat| !seat.reserved && seat.agent == lineage.agent && place.contains(&seat.place);
    let found = seated(&|seat| is_held(seat.member) == Some(true))
        .or_else(|| seated(&is_here))
        .or_else(|| seated(&|seat| seat.agent.is_none() && lineage.agent.is_none()));
    Ok(found.unwrap_or_default())
}

fn of_job(call: &Call<'_>, role: Role, who: &Who) -> Result<Identity> {
    let teams = call.read(|reader| reader.teams())?;
    let found = teams.into_iter().find(|team| team.id == role.team).and_then(|team| {
        let member = team.members.into_iter().find(|member| member.id == role.member)?;
        Some(Identity { team: team.name, team_id: team.id, member, held: true, conversation: None })
    });
    let found = found.ok_or_else(|| {
        Failure::new("the job's member is no longer in its team", "spawn it again")
    })?;
    let fits = |given: &Option<String>, name: &str, id: RecordId| {
        given.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(name) || *it == id.to_string())
    };
    match fits(&who.team, &found.team, role.team)
        && fits(&who.name, &found.member.name, role.member)
    {
        true => Ok(found),
        false => Err(Failure::new(
            format!("this job can only be {} in {}", found.member.name, found.team),
            "name no other team or sender",
        )),
    }
}

impl Place {
    /// The caller's project and its kin, and then its folder.
    pub(crate) fn of(call: &Call<'_>) -> Result<Vec<Self>> {
        let projects = call.read(|reader| reader.project_ids("."))?;
        let dir = Path::new(call.origin.dir.as_deref().unwrap_or_default());
        let folders =
            [dir].into_iter().chain(call.top.as_deref()).map(|folder| Self::Folder(folder.into()));
        Ok(projects.into_iter().map(Self::Project).chain(folders).collect())
    }
}

impl super::Process {
    pub(crate) fn refusal(self, name: &str) -> Failure {
        if Self::this().is_ok_and(|daemon| daemon == self) {
            let hint = format!("end it with `agents despawn {name}`, or take another name");
            return Failure::new(format!("a job is acting as {name}"), hint);
        }
        Failure::new(
            format!("another session is acting as {name} (process {})", self.pid),
            "run `agents drop` there or end it, or take another name",
        )
    }
}
