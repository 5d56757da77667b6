//! What an agent's hooks and its MCP server ask. The daemon itself never reaches into an agent.

use std::{collections::BTreeSet, pin::pin, time::Duration};

use agents_api::{
    Failure, Origin, Result,
    delivery::{Alert, BATCH, Begin, Choose, Collect, List, Mode, Session, Setting, Watch},
    message::{Message, Take},
    team::Identity,
};
use tokio::task::block_in_place;

use super::{
    Answer, Attend, Call,
    message::{readers, take},
};
use crate::{
    post::{Lineage, Modes, Peer, Place},
    stored::Stored,
};

/// Claude Code and Grok end a turn that hooks have prolonged this often, and drop what a hook says then.
const MOST_PROLONGED: u32 = 8;

impl Answer for Choose {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Setting>> {
        let (Self { mode, agent }, post) = (self, &call.node.post);
        let agents = match agent.or(call.lineage().agent) {
            Some(agent) => BTreeSet::from([agent]),
            None => joined_here(call)?,
        };
        if let Some(agent) = agents.iter().find(|agent| !Modes::best(agent).includes(mode)) {
            return Err(lacks(agent, mode));
        }
        call.write(|desk| desk.adopt_project())?;
        let place = Place::of(call)?.remove(0);
        // This lock keeps two choices from overwriting each other.
        let _seats = post.seats.lock();
        let mut modes = Modes::load(&call.node.home)?.unwrap_or_default();
        agents.iter().for_each(|agent| modes.set(&place, agent, mode));
        modes.save(&call.node.home)?;
        post.stir.send_replace(());
        Ok(agents.into_iter().map(|agent| Setting { agent, mode }).collect())
    }
}

impl Answer for List {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Setting>> {
        let setting = |agent: &str| Ok(Setting { agent: agent.into(), mode: mode(call, agent)? });
        agents_providers::NAMES.into_iter().map(setting).collect()
    }
}

impl Answer for Begin {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Identity>> {
        recognise(call, &call.lineage(), &self.0)
    }
}

impl Answer for Collect {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Message>> {
        let lineage = call.lineage();
        let members = recognise(call, &lineage, &self.session)?;
        let has_mail = members.iter().any(|it| it.member.unread > 0);
        let stops =
            members.iter().map(|it| call.node.post.count_stop(it.member.id, self.prolonged));
        let is_heeded = stops.max() < Some(MOST_PROLONGED);
        if !has_mail || !is_heeded || !mode(call, &self.session.agent)?.includes(self.route) {
            return Ok(Vec::new());
        }
        take(&Take { limit: Some(BATCH), ..unasked() }, call, &lineage, &members)
    }
}

impl Attend for Watch {
    async fn attend(mut self, peer: &Peer, origin: &Origin) -> Result<Option<Alert>> {
        let node = &peer.node;
        let (mut changes, mut stirred) = (node.space.changes(), node.post.stir.subscribe());
        let call = block_in_place(|| Call::new(peer, origin))?;
        let (lineage, mut _listener) = (block_in_place(|| call.lineage()), None);
        let agent = lineage.agent.as_ref().filter(|it| Modes::best(it).includes(Mode::Monitor));
        let Some((agent, session)) = agent.zip(lineage.session) else { return Ok(None) };
        let look = Take { limit: Some(1), peek: true, ..unasked() };
        let mut patience = pin!(tokio::time::sleep(Duration::from_millis(self.patience)));
        loop {
            let (members, oldest) = block_in_place(|| {
                let mut members = readers(&look, &call, &lineage)?;
                if !mode(&call, agent)?.includes(Mode::Monitor) {
                    members.clear();
                }
                let oldest = take(&look, &call, &lineage, &members)?.pop();
                Result::Ok((members, oldest))
            })?;
            let alert = oldest.map(|oldest| Alert {
                agent: agent.clone(),
                pid: session.pid,
                conversation: members.iter().find_map(|it| it.conversation.clone()),
                oldest: oldest.id,
            });
            if alert.is_some() && alert != self.after {
                return Ok(alert);
            }
            _listener = Some(node.post.listen(members.iter().map(|it| it.member.id).collect()));
            tokio::select! {
                _ = changes.changed(), if !members.is_empty() => {}
                _ = stirred.changed() => {}
                () = &mut patience, if self.after.is_some() => self.after = None,
            }
        }
    }
}

fn unasked() -> Take {
    Take { unasked: true, ..Take::default() }
}

fn mode(call: &Call<'_>, agent: &str) -> Result<Mode> {
    Ok(Modes::load(&call.node.home)?.unwrap_or_default().get(&Place::of(call)?, agent))
}

/// The members that a hook's session is. Its conversation becomes their latest.
fn recognise(call: &Call<'_>, lineage: &Lineage, session: &Session) -> Result<Vec<Identity>> {
    if lineage.agent.as_ref() != Some(&session.agent) {
        return Ok(Vec::new());
    }
    let mut members = readers(&unasked(), call, lineage)?;
    let Some(conversation) = &session.conversation else { return Ok(members) };
    for it in members.iter_mut().filter(|it| it.conversation.as_ref() != Some(conversation)) {
        it.conversation = Some(conversation.clone());
        call.node.post.reseat(&call.node.home, |seats| {
            let theirs = seats.0.iter_mut().filter(|seat| seat.member == it.member.id);
            for seat in theirs.filter(|seat| seat.agent == lineage.agent) {
                seat.conversation.clone_from(&it.conversation);
            }
            Ok(())
        })?;
    }
    Ok(members)
}

fn joined_here(call: &Call<'_>) -> Result<BTreeSet<String>> {
    let (places, seats) = (Place::of(call)?, call.node.post.seats.lock().clone());
    let here = seats.0.into_iter().filter(|seat| places.contains(&seat.place));
    let agents: BTreeSet<_> = here.filter_map(|seat| seat.agent).collect();
    if agents.is_empty() {
        return Err(Failure::new("no agent has joined a team here", "name one with --agent"));
    }
    Ok(agents)
}

fn lacks(agent: &str, mode: Mode) -> Failure {
    let (why, instead) = match Modes::best(agent) {
        Mode::Off => ("has no hooks that deliver", "it can read with the MCP tool `msg_inbox`"),
        _ => ("cannot be woken from outside", "use `turn` for it"),
    };
    Failure::new(
        format!("{agent} {why}, so it has no mode `{mode}`"),
        format!("{instead}; --agent sets the mode of one agent alone"),
    )
}
