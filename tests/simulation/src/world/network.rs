//! Sessions, and the ordered streams that they run over.

use std::collections::{BTreeSet, HashMap, VecDeque};

use agents_log::{
    EntryError, LogError, Verified,
    sync::{Message, Peer, Session, SyncError},
};
use rand::RngExt;

use super::{Id, RELAY, World, name};
use crate::{Checked, violation::ensure};

#[derive(Default)]
pub(crate) struct Network {
    pub(super) links: Vec<Link>,
    /// The machines on the far side of a partition. Links across it fall silent, and stay open.
    pub(super) cut_off: BTreeSet<Id>,
    pub(crate) relay_lies: bool,
    /// Checking a signature is pure and slow, so the same bytes are checked once.
    verified: HashMap<Vec<u8>, Verified>,
}

pub(super) struct Link {
    pub(super) ends: [End; 2],
    /// The stream was mangled or lied on, which excuses any error.
    pub(super) tainted: bool,
}

pub(super) struct End {
    pub(super) machine: Id,
    session: Session,
    pub(super) inbox: VecDeque<Message>,
}

impl Link {
    fn joins(&self, id: Id) -> bool {
        self.ends.iter().any(|end| end.machine == id)
    }
}

impl Network {
    pub(super) fn is_caught_up(&self, id: Id) -> bool {
        let mut ends = self.links.iter().flat_map(|link| &link.ends);
        ends.any(|end| end.machine == id && end.session.progress().checked > 0)
    }

    pub(super) fn verify(&mut self, message: Message) -> Result<Message<Verified>, EntryError> {
        let Message::Entries(entries) = message else { return message.verify() };
        let verified = entries.into_iter().map(|bytes| {
            if !self.verified.contains_key(&bytes[..]) {
                let fresh = Verified::all(vec![bytes.to_vec()])?;
                self.verified.extend(fresh.into_iter().map(|entry| (bytes.to_vec(), entry)));
            }
            Ok(self.verified[&bytes[..]].clone())
        });
        verified.collect::<Result<_, _>>().map(Message::Entries)
    }
}

impl World {
    /// Connects two machines, lets them say all that they have to, and hangs up.
    pub fn sync(&mut self, a: Id, b: Id) -> Checked {
        self.connect(a, b);
        self.run_until_quiet()?;
        self.network.links.retain(|link| !(link.joins(a) && link.joins(b)));
        Ok(())
    }

    /// Opens a session, unless the two have one.
    pub fn connect(&mut self, a: Id, b: Id) {
        if a != b && !self.network.links.iter().any(|link| link.joins(a) && link.joins(b)) {
            self.open_link([(a, self.as_peer(b)), (b, self.as_peer(a))]);
        }
    }

    /// Delivers and reacts until nobody has anything left to say.
    pub fn run_until_quiet(&mut self) -> Checked {
        let mut settled = self.changes();
        for _ in 0..1000 {
            let mut quiet = true;
            self.machines().try_for_each(|id| self.react(id))?;
            for link in (0..self.network.links.len()).rev() {
                quiet &= !self.flush(link)?;
            }
            if std::mem::replace(&mut settled, self.changes()) == settled && quiet {
                return Ok(());
            }
        }
        Err(crate::Violation("the machines never stop talking".into()))
    }

    /// Moves one message on one link. The receiver may be slow to commit.
    pub(crate) fn tick(&mut self) -> Checked {
        if self.network.links.is_empty() {
            return Ok(());
        }
        let (link, to) =
            (self.rng.random_range(0..self.network.links.len()), self.rng.random_range(0..2));
        let receiver = self.network.links[link].ends[to].machine;
        if self.is_passable(link) && self.send(link, 1 - to)? {
            self.receive(link, to)?;
        }
        let replica = self.replica(receiver);
        let has_news = !replica.is_durable(replica.writes()) || replica.needs_tending();
        if self.rng.random_bool(if has_news { 0.7 } else { 0.1 }) {
            self.react(receiver)?;
        }
        Ok(())
    }

    pub(crate) fn link_count(&self) -> usize {
        self.network.links.len()
    }

    pub(super) fn open_link(&mut self, ends: [(Id, Peer); 2]) {
        let kind = if ends.iter().any(|(id, _)| *id == RELAY) {
            "sync: relay session"
        } else {
            "sync: direct session"
        };
        self.note(ends[0].0, kind, format_args!("with {}", name(ends[1].0)));
        let ends = ends.map(|(machine, peer)| End {
            machine,
            session: Session::new(peer, self.replica(machine)),
            inbox: VecDeque::new(),
        });
        self.network.links.push(Link { ends, tainted: false });
    }

    pub(super) fn hang_up(&mut self, id: Id) {
        self.network.links.retain(|link| !link.joins(id));
    }

    /// Differs after any change to any log.
    pub(super) fn changes(&self) -> Vec<(u64, agents_log::Versions)> {
        self.machines().map(|id| (self.replica(id).writes(), self.replica(id).versions())).collect()
    }

    /// Puts all that one end has to say on the wire. Returns whether the link is still there.
    pub(super) fn send(&mut self, link: usize, from: usize) -> Checked<bool> {
        let sender = self.network.links[link].ends[from].machine;
        loop {
            let storage = self.nodes.get(sender).map_or(&self.relay, |node| &node.storage);
            let message = match self.network.links[link].ends[from].session.poll(&storage.replica) {
                Ok(Some(message)) => message,
                Ok(None) => return self.check_confirmation(link, from).map(|()| true),
                Err(error) => return self.end_link(link, from, &error).map(|()| false),
            };
            let messages =
                if sender == RELAY && self.network.relay_lies && self.rng.random_bool(0.4) {
                    self.network.links[link].tainted = true;
                    self.lie(message)?
                } else {
                    self.in_batches(message)
                };
            self.network.links[link].ends[1 - from].inbox.extend(messages);
        }
    }

    /// Takes in one message, if one waits. Returns whether the link is still there.
    fn receive(&mut self, link: usize, to: usize) -> Checked<bool> {
        let Some(message) = self.network.links[link].ends[to].inbox.pop_front() else {
            return Ok(true);
        };
        self.journal.tally.add("sync: message", 1);
        let verified = self.network.verify(message).map_err(|error| LogError::from(error).into());
        let end = &mut self.network.links[link].ends[to];
        let storage =
            self.nodes.get_mut(end.machine).map_or(&mut self.relay, |node| &mut node.storage);
        match verified.and_then(|message| end.session.handle(message, &mut storage.replica)) {
            Ok(()) => Ok(true),
            Err(error) => self.end_link(link, to, &error).map(|()| false),
        }
    }

    /// Empties a link in both directions. Returns whether anything happened.
    fn flush(&mut self, link: usize) -> Checked<bool> {
        let mut busy = false;
        for to in 0..2 * usize::from(self.is_passable(link)) {
            if !self.send(link, 1 - to)? {
                return Ok(true);
            }
            while !self.network.links[link].ends[to].inbox.is_empty() {
                busy = true;
                if !(self.receive(link, to)? && self.send(link, to)?) {
                    return Ok(true);
                }
            }
        }
        Ok(busy || (self.is_passable(link) && !self.network.links[link].ends[0].inbox.is_empty()))
    }

    /// Simulated logs never fill a batch, so batches are cut short by chance instead.
    fn in_batches(&mut self, message: Message) -> Vec<Message> {
        match message {
            Message::Entries(mut entries) if entries.len() > 1 && self.rng.random_bool(0.3) => {
                let rest = entries.split_off(self.rng.random_range(1..entries.len()));
                vec![Message::Entries(entries), Message::Entries(rest)]
            }
            whole => vec![whole],
        }
    }

    fn end_link(&mut self, index: usize, by: usize, error: &SyncError) -> Checked {
        let link = self.network.links.remove(index);
        let (machine, peer) = (link.ends[by].machine, name(link.ends[1 - by].machine));
        self.note(machine, "sync: session ended by an error", format_args!("with {peer}: {error}"));
        let has_cause = matches!(
            error,
            SyncError::Revoked
                | SyncError::NotAMember
                | SyncError::Reloaded
                | SyncError::Log(LogError::Damaged)
        );
        ensure!(
            has_cause || link.tainted,
            "{} ended a sound session with {peer}: {error}",
            name(machine)
        );
        Ok(())
    }

    /// What an honest peer has confirmed is on its disk, unless damage took it from there.
    fn check_confirmation(&self, link: usize, from: usize) -> Checked {
        let Link { ends, tainted } = &self.network.links[link];
        let (graph, peer) =
            (self.replica(ends[from].machine).graph(), self.storage(ends[1 - from].machine));
        let confirmed = ends[from].session.progress().confirmed;
        if *tainted || peer.replica.versions().generation > 0 {
            return Ok(());
        }
        let latest = confirmed.saturating_sub(4)..confirmed;
        let unsafe_entry = latest
            .filter(|&at| graph.counts(at))
            .map(|at| graph.id(at))
            .find(|id| !peer.is_safe(id));
        ensure!(
            unsafe_entry.is_none(),
            "{} takes {unsafe_entry:?} for confirmed, and it is not on the disk of {}",
            name(ends[from].machine),
            name(ends[1 - from].machine)
        );
        Ok(())
    }

    fn is_passable(&self, link: usize) -> bool {
        let [a, b] = &self.network.links[link].ends;
        self.network.cut_off.contains(&a.machine) == self.network.cut_off.contains(&b.machine)
    }

    fn as_peer(&self, id: Id) -> Peer {
        self.nodes.get(id).map_or(Peer::Mailbox, |node| Peer::Key(node.here.node))
    }
}
