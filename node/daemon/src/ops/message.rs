//! Sending messages, and handing each to one reader at a time.

use std::{collections::BTreeMap, time::Duration};

use agents_api::{
    Failure, Origin, Result,
    message::{
        Acknowledge, History, MarkRead, Message, Progress, Prompted, ReadWindow, Send, Sent, Show,
        Take,
    },
    record::Window,
    team::{Identity, Who},
};
use agents_crdt::{message::Outgoing, team::EVERYONE};
use agents_shared::RecordId;
use tokio::{task::block_in_place, time::Instant};

use super::{Answer, Attend, Call, team::one_name};
use crate::{
    config::Config,
    post::{Lineage, Peer, identify},
};

impl Answer for Send {
    fn answer(mut self, call: &Call<'_>) -> Result<Sent> {
        // The reply would tell it of tasks and notes, which a job may not read.
        if call.peer.role.is_some() && !self.links.is_empty() {
            return Err(Failure::new("a job cannot link a task or a note", "name it in the text"));
        }
        self.body = call.peer.secrets.mask_text(&self.body);
        let answered = self
            .reply_to
            .as_ref()
            .map(|id| call.read(|it| Ok((it.team_of(id)?, it.message(id)?.hops))));
        let (team, answered_hops) = answered.transpose()?.unzip();
        self.who.team = self.who.team.or(team.map(|team| team.to_string()));
        let lineage = call.lineage();
        let sender =
            sender(call, one_name(identify(call, &lineage, &self.who)?, &self.who)?, &self.to)?;

        let is_agent = sender.member.agent.is_some() || lineage.agent.is_some();
        let chain = call.node.post.chain(sender.member.id).max(answered_hops.unwrap_or(0));
        // Agents that all answer everyone would otherwise multiply their messages at each hop.
        let step = if chain == 0 { 1 } else { audience(call, &sender, &self.to)? };
        let hops = if is_agent { chain.saturating_add(step) } else { 0 };
        let held = is_agent && hops > budget(call)?;
        let id = call.write(|desk| {
            let (team, Self { to, body, reply_to, links, .. }) =
                (desk.team(&sender.team_id.to_string())?, &self);
            desk.send(&Outgoing {
                team: &team,
                from: &sender.member,
                to,
                body,
                reply_to: reply_to.as_deref(),
                links,
                hops,
            })
        })?;
        Ok(Sent { message: call.read(|reader| reader.message(&id.to_string()))?, held })
    }
}

impl Attend for Take {
    async fn attend(self, peer: &Peer, origin: &Origin) -> Result<Vec<Message>> {
        let node = &peer.node;
        let (mut changes, mut stirred) = (node.space.changes(), node.post.stir.subscribe());
        let deadline =
            self.wait.map(|wait| Instant::now().checked_add(Duration::from_millis(wait)));
        let call = block_in_place(|| Call::new(peer, origin))?;
        let (lineage, mut _listener) = (block_in_place(|| call.lineage()), None);
        loop {
            let (readers, taken) = block_in_place(|| {
                let readers = readers(&self, &call, &lineage)?;
                Result::Ok((
                    readers.iter().map(|it| it.member.id).collect(),
                    take(&self, &call, &lineage, &readers)?,
                ))
            })?;
            let Some(deadline) = deadline.filter(|_| taken.is_empty()) else { return Ok(taken) };
            _listener = Some(node.post.listen(readers));
            tokio::select! {
                _ = changes.changed() => {}
                _ = stirred.changed() => {}
                () = tokio::time::sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => return Ok(taken),
            }
        }
    }
}

impl Answer for Acknowledge {
    fn answer(mut self, call: &Call<'_>) -> Result<()> {
        let (post, mut read) = (&call.node.post, BTreeMap::<RecordId, (Vec<_>, u32)>::new());
        self.ids.sort();
        for (&(member, id), &(by, hops)) in post.taken.lock().iter() {
            if by == call.peer.number && self.ids.binary_search(&id).is_ok() {
                let (ids, most_hops) = read.entry(member).or_default();
                ids.push(id);
                *most_hops = hops.max(*most_hops);
            }
        }
        // They stay set aside until the receipt is in the log, or another reader could take them too.
        if !read.is_empty() {
            read.iter().for_each(|(member, (_, hops))| post.hear(*member, *hops));
            call.write(|desk| {
                read.iter()
                    .for_each(|(member, (ids, _))| desk.acknowledge(*member, Progress::Read, ids));
                Ok(())
            })?;
        }
        call.peer.put_back();
        Ok(())
    }
}

impl Answer for History {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Message>> {
        let thread =
            self.thread.map(|id| call.read(|it| Ok((it.team_of(&id)?, it.message(&id)?.thread))));
        let (team, thread) = thread.transpose()?.unzip();
        let team = match self.team.or(team.map(|team| team.to_string())) {
            Some(team) => team,
            None => the_team(call)?,
        };
        call.read(|reader| {
            let team = reader.team(&team)?;
            let with = self.with.as_ref().map(|name| team.member(name)).transpose()?;
            reader.correspondence(
                team.id,
                with.map(|member| member.id),
                thread,
                self.limit.unwrap_or(usize::MAX),
            )
        })
    }
}

impl Answer for ReadWindow {
    fn answer(self, call: &Call<'_>) -> Result<Window<Message>> {
        call.read(|reader| {
            let team = reader.team(&self.team)?;
            let with = self.with.as_ref().map(|name| team.member(name)).transpose()?;
            reader.message_window(team.id, with.map(|member| member.id), self.span)
        })
    }
}

impl Answer for MarkRead {
    fn answer(self, call: &Call<'_>) -> Result<()> {
        call.write(|desk| desk.mark_read(&self.team, &self.member, self.ids.as_deref()))
    }
}

impl Answer for Show {
    fn answer(self, call: &Call<'_>) -> Result<Message> {
        call.read(|reader| reader.message(&self.id))
    }
}

impl Answer for Prompted {
    fn answer(self, call: &Call<'_>) -> Result<()> {
        identify(call, &call.lineage(), &Who::default())?
            .iter()
            .for_each(|it| call.node.post.hear(it.member.id, 0));
        Ok(())
    }
}

pub(super) fn readers(request: &Take, call: &Call<'_>, lineage: &Lineage) -> Result<Vec<Identity>> {
    if !request.unasked {
        return one_name(identify(call, lineage, &request.who)?, &request.who);
    }
    // Where it is not clear who the agent is, a wrong guess would take another's messages.
    let found = identify(call, lineage, &Who::default())?;
    Ok(one_name(found, &request.who).ok().filter(|_| lineage.agent.is_some()).unwrap_or_default())
}

pub(super) fn take(
    request: &Take,
    call: &Call<'_>,
    lineage: &Lineage,
    readers: &[Identity],
) -> Result<Vec<Message>> {
    let members: Vec<_> =
        readers.iter().filter(|it| it.member.unread > 0).map(|it| it.member.id).collect();
    if members.is_empty() {
        return Ok(Vec::new());
    }
    let is_agent = lineage.agent.is_some() || readers.iter().any(|it| it.member.agent.is_some());
    let most_hops = if is_agent && (request.unasked || request.wait.is_some()) {
        budget(call)?
    } else {
        u32::MAX
    };
    let mut taken = call.node.post.taken.lock();
    let found = call.read(|reader| {
        let (mut found, mut bytes) = (Vec::new(), 0);
        for row in reader.awaiting(&members, Progress::Read) {
            let (member, message) = row?;
            if Some(found.len()) == request.limit {
                break;
            } else if message.hops() <= most_hops
                && (request.peek || !taken.contains_key(&(member, message.id())))
            {
                let message = message.read()?;
                bytes += message.body.len();
                if !found.is_empty() && request.bytes.is_some_and(|most| bytes > most) {
                    break;
                }
                found.push((member, message));
            }
        }
        Ok(found)
    })?;
    let leases = found.iter().map(|(member, it)| ((*member, it.id), (call.peer.number, it.hops)));
    taken.extend(leases.filter(|_| !request.peek));
    Ok(found.into_iter().map(|(_, message)| message).collect())
}

/// Of the caller's teams, the one that has the recipients.
fn sender(call: &Call<'_>, mut identities: Vec<Identity>, to: &[String]) -> Result<Identity> {
    let teams = Vec::from_iter(identities.iter().map(|it| it.team.as_str())).join(", ");
    if identities.len() > 1 {
        let all = call.read(|reader| reader.teams())?;
        let has_them = |id| {
            all.iter().any(|team| team.id == id && to.iter().all(|name| team.member(name).is_ok()))
        };
        let ours = all.iter().filter(|team| identities.iter().any(|it| it.team_id == team.id));
        let members =
            Vec::from_iter(ours.flat_map(|team| &team.members).map(|it| it.name.as_str()));
        let is_known = |name: &&String| {
            name.eq_ignore_ascii_case(EVERYONE) || all.iter().any(|it| it.member(name).is_ok())
        };
        if let Some(name) = to.iter().find(|name| !is_known(name)) {
            let hint = format!("name one of: {}", members.join(", "));
            return Err(Failure::new(format!("none of your teams has a member `{name}`"), hint));
        }
        identities.retain(|it| has_them(it.team_id));
    }
    let unclear = || Failure::new(format!("you are in several teams: {teams}"), "name the team");
    identities.pop().filter(|_| identities.is_empty()).ok_or_else(unclear)
}

/// How many a message goes to.
fn audience(call: &Call<'_>, sender: &Identity, to: &[String]) -> Result<u32> {
    let count = if to.iter().any(|name| name.eq_ignore_ascii_case(EVERYONE)) {
        call.read(|reader| reader.team(&sender.team_id.to_string()))?
            .members
            .len()
            .saturating_sub(1)
    } else {
        to.len()
    };
    Ok(u32::try_from(count.max(1)).unwrap_or(u32::MAX))
}

/// The caller's only team, or else the only one that there is.
fn the_team(call: &Call<'_>) -> Result<String> {
    let mut teams: Vec<_> =
        identify(call, &call.lineage(), &Who::default())?.into_iter().map(|it| it.team).collect();
    teams.dedup();
    if teams.is_empty() {
        teams = call.read(|reader| reader.teams())?.into_iter().map(|team| team.name).collect();
    }
    match &teams[..] {
        [one] => Ok(one.clone()),
        [] => Err(Failure::new("there is no team", "make one with `agents team join TEAM NAME`")),
        _ => Err(Failure::new(
            format!("there are several teams: {}", teams.join(", ")),
            "name the team",
        )),
    }
}

fn budget(call: &Call<'_>) -> Result<u32> {
    Ok(Config::load(&call.node.home)?.messages.budget)
}
