//! Teams, seats and roles.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use agents_api::{
    Failure, Result,
    team::{
        ActAs, Attendance, Delete, DropRole, Identity, Join, Leave, List, Present, Rename, Roll,
        Team, Who, WhoAmI,
    },
};
use agents_log::now;
use agents_shared::RecordId;
use futures_util::future::join_all;
use tokio::{task::block_in_place, time::timeout};

use super::{Answer, Call, Perform};
use crate::{
    node::Node,
    post::{Lineage, Place, Seat, identify},
    signals::{self, Question, Reply},
};

/// How long a list waits for a machine that seems to be online.
const GLANCE: Duration = Duration::from_secs(1);

impl Answer for Join {
    fn answer(self, call: &Call<'_>) -> Result<Identity> {
        let lineage = call.lineage();
        let who = Who { team: Some(self.team.clone()), name: Some(self.name.clone()) };
        // Joining again from a terminal does not turn an agent into a person.
        let known = call.read(|reader| Ok(reader.team(&self.team).ok()))?;
        let known = known.and_then(|team| team.member(&self.name).ok().cloned());
        let holder =
            known.as_ref().and_then(|member| call.node.post.seats.lock().holder(member.id));
        if let Some(holder) = holder.filter(|holder| !lineage.includes(*holder)) {
            return Err(holder.refusal(&self.name));
        }
        let is_for_another = self.agent.is_some();
        let agent = self.agent.or(lineage.agent.clone()).or(known.and_then(|member| member.agent));
        call.write(|desk| {
            desk.adopt_project()?;
            desk.join_team(&self.team, &self.name, agent.as_deref())
        })?;
        // An agent that joins is that member, even if another of its kind works in the same project.
        let is_itself = lineage.agent.is_some() && !is_for_another;
        Ok(sit(call, &lineage, &who, is_itself, Some(self.reserved))?.remove(0))
    }
}

impl Answer for Leave {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Identity>> {
        let leaving = one_name(identify(call, &call.lineage(), &self.0)?, &self.0)?;
        call.write(|desk| {
            leaving.iter().try_for_each(|it| desk.leave_team(it.team_id, it.member.id))
        })?;
        unseat(call, |seat| leaving.iter().any(|it| it.member.id == seat.member))?;
        Ok(leaving)
    }
}

impl Answer for Rename {
    fn answer(self, call: &Call<'_>) -> Result<Team> {
        let id =
            call.write(|desk| desk.rename_in_team(&self.team, self.member.as_deref(), &self.name))?;
        call.read(|reader| reader.team(&id.to_string()))
    }
}

impl Answer for Delete {
    fn answer(self, call: &Call<'_>) -> Result<Team> {
        let team = call.read(|reader| reader.team(&self.team))?;
        call.write(|desk| desk.delete_team(team.id))?;
        unseat(call, |seat| seat.team == team.id)?;
        Ok(team)
    }
}

impl Perform for List {
    async fn perform(self, node: &Arc<Node>) -> Result<Vec<Roll>> {
        let (teams, machines) = block_in_place(|| {
            let teams =
                node.read(|ledger, replica| match (&self.team, ledger.reader(replica, now())) {
                    (Some(team), reader) => Ok(vec![reader.team(team)?]),
                    (None, reader) => reader.teams(),
                });
            Result::Ok((teams?, super::node::list(node)?))
        })?;
        let ask = |machine: &agents_api::node::Node| {
            timeout(GLANCE, signals::ask(node, machine.key, Question::Members))
        };
        let mut attendance = BTreeMap::new();
        for reply in join_all(machines.iter().filter(|machine| machine.online).map(ask)).await {
            let Ok(Some(Reply::Members(members))) = reply else { continue };
            for (member, here) in members {
                attendance.entry(member).and_modify(|best| *best = here.max(*best)).or_insert(here);
            }
        }
        let present = |member: agents_api::team::Member| Present {
            presence: attendance.get(&member.id).copied().unwrap_or(Attendance::Offline),
            member,
        };
        let roll = |Team { id, name, members }| Roll {
            id,
            name,
            members: members.into_iter().map(present).collect(),
        };
        Ok(teams.into_iter().map(roll).collect())
    }
}

impl Answer for WhoAmI {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Identity>> {
        identify(call, &call.lineage(), &Who::default())
    }
}

impl Answer for ActAs {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Identity>> {
        sit(call, &call.lineage(), &self.0, true, None)
    }
}

impl Answer for DropRole {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Identity>> {
        let mut roles = identify(call, &call.lineage(), &self.0)?;
        roles.retain(|role| role.held);
        call.node.post.reseat(&call.node.home, |seats| {
            let held = seats
                .0
                .iter_mut()
                .filter(|seat| roles.iter().any(|it| it.member.id == seat.member));
            held.for_each(|seat| seat.holder = None);
            Ok(())
        })?;
        Ok(roles.into_iter().map(|role| Identity { held: false, ..role }).collect())
    }
}

/// The members that have joined here or are listened for here, and how present each is.
pub(crate) fn attendance(node: &Node) -> Vec<(RecordId, Attendance)> {
    let seats = node.post.seats.lock().clone().0.into_iter();
    let seated = seats
        .map(|it| (it.member, it.live_holder().map_or(Attendance::Away, |_| Attendance::Active)));
    seated
        .chain(node.post.listened_for().into_iter().map(|member| (member, Attendance::Listening)))
        .collect()
}

/// The identities, if there are any and they share one name.
pub(super) fn one_name(found: Vec<Identity>, who: &Who) -> Result<Vec<Identity>> {
    let choices = || {
        Vec::from_iter(found.iter().map(|it| format!("{} in {}", it.member.name, it.team)))
            .join(", ")
    };
    match (found.first(), &who.name) {
        (None, Some(name)) => {
            Err(Failure::new(format!("no team has a member `{name}`"), "see `agents team list`"))
        }
        (None, None) => Err(Failure::new(
            "it is not known who you are here",
            "give your name, or run `agents team join TEAM NAME`",
        )),
        // A name in each of several teams is still one person or agent.
        _ if found
            .iter()
            .any(|one| found.iter().any(|other| one.team_id == other.team_id && one != other)) =>
        {
            Err(Failure::new(
                format!("you could be any of: {}", choices()),
                "give your name, or run `agents actas NAME`",
            ))
        }
        _ => Ok(found),
    }
}

/// Gives the member a seat where the caller is, and with `hold` makes it the role of the caller's session.
/// Without `reserved`, the seat stays as it is in that.
fn sit(
    call: &Call<'_>,
    lineage: &Lineage,
    who: &Who,
    hold: bool,
    reserved: Option<bool>,
) -> Result<Vec<Identity>> {
    let (found, place) =
        (one_name(identify(call, lineage, who)?, who)?, Place::of(call)?.remove(0));
    let holder = lineage.session.filter(|_| hold);
    call.node.post.reseat(&call.node.home, |seats| {
        for Identity { team_id: team, member, .. } in &found {
            if let Some(other) =
                seats.holder(member.id).filter(|other| hold && Some(*other) != holder)
            {
                return Err(other.refusal(&member.name));
            }
            // A role is only borrowed: afterwards the seat is again that of the member's own kind.
            let agent = member.agent.clone();
            let holder = holder.or(seats.holder(member.id));
            let conversation = seats.conversation(member.id, agent.as_deref());
            let was_reserved = seats.0.iter().any(|it| it.member == member.id && it.reserved);
            seats.0.retain(|seat| (seat.member, &seat.place) != (member.id, &place));
            seats.0.push(Seat {
                team: *team,
                member: member.id,
                agent,
                place: place.clone(),
                holder,
                conversation,
                reserved: reserved.unwrap_or(was_reserved),
            });
        }
        // A session is one member of a team at a time.
        let is_replaced = |seat: &Seat| {
            found.iter().any(|it| it.team_id == seat.team && it.member.id != seat.member)
        };
        for seat in
            seats.0.iter_mut().filter(|seat| hold && seat.holder == holder && is_replaced(seat))
        {
            seat.holder = None;
        }
        Ok(())
    })?;
    Ok(found.into_iter().map(|it| Identity { held: it.held || holder.is_some(), ..it }).collect())
}

fn unseat(call: &Call<'_>, is_gone: impl Fn(&Seat) -> bool) -> Result<()> {
    call.node.post.reseat(&call.node.home, |seats| {
        seats.0.retain(|seat| !is_gone(seat));
        Ok(())
    })
}
