//! The machines, the wires between them, and what a daemon does after each change.
//!
//! Its modules add what can happen: `owner`, `tasks` and `jobs` what people do; `faults`, `liar` and
//! `rogue` what goes wrong; `healing` and `verdict` how it all ends.

mod faults;
mod healing;
mod jobs;
mod liar;
mod network;
mod owner;
mod rogue;
mod tasks;
mod verdict;

use std::{collections::BTreeMap, fmt};

use agents_crdt::{Error, Event, Ledger};
use agents_log::{
    LogError, Replica,
    trust::{Person, home_space},
};
use agents_runner::gate::Here;
use agents_shared::{EntryId, Identity, Incarnation, Millis, SpaceId};
use rand::{SeedableRng, rngs::StdRng, seq::IteratorRandom};

use self::network::Network;
pub use self::rogue::Garbage;
use crate::{
    Checked, Node, Storage,
    journal::Journal,
    model::{Model, Written},
    storage::Image,
};

/// A machine: a node's index, or [`RELAY`].
pub type Id = usize;
/// The node on which the space was founded.
pub const FOUNDER: Id = 0;
/// The relay.
pub const RELAY: Id = Id::MAX;

/// One space and all machines that take part in it.
pub struct World {
    /// The nodes, revoked ones and clones included.
    pub nodes: Vec<Node>,
    /// The true time.
    pub now: Millis,
    /// The only source of chance.
    pub rng: StdRng,
    pub(crate) model: Model,
    pub(crate) journal: Journal,
    pub(crate) network: Network,
    space: SpaceId,
    relay: Storage,
    relay_backup: Option<Image>,
    /// Each person's roots, the first one first.
    roots: BTreeMap<Person, Vec<Identity>>,
}

impl World {
    /// A space with one node, which holds an approver key, and an empty relay.
    pub fn new(seed: u64) -> Checked<Self> {
        let (mut rng, model) = (StdRng::seed_from_u64(seed), Model::default());
        let root = Identity::generate(&mut rng);
        let (person, (space, founding)) = (root.key(), home_space(&root));
        let mut world = Self {
            nodes: Vec::new(),
            now: 1_800_000_000_000,
            rng,
            relay: Storage::load(space, Image::default(), &model)?,
            relay_backup: None,
            model,
            journal: Journal::default(),
            network: Network::default(),
            space,
            roots: BTreeMap::from([(person, vec![root])]),
        };
        world.new_node(person)?;
        world.act(FOUNDER, |_, replica, _, _| Ok(replica.insert(founding)?))?;
        world.add_approver(FOUNDER, FOUNDER)?;
        world.admit(FOUNDER, FOUNDER)?;
        world.react(FOUNDER)?;
        Ok(world)
    }

    /// A machine's log.
    pub fn storage(&self, id: Id) -> &Storage {
        self.nodes.get(id).map_or(&self.relay, |node| &node.storage)
    }

    /// A machine's replica.
    pub fn replica(&self, id: Id) -> &Replica {
        &self.storage(id).replica
    }

    /// Whether the machine `judge` takes `node` for a member.
    pub fn is_member(&self, node: Id, judge: Id) -> bool {
        self.replica(judge).roster().standing().is_node(&self.nodes[node].here.node)
    }

    /// Does what a daemon does after a change. What that writes is left for the next commit.
    pub fn react(&mut self, id: Id) -> Checked {
        self.commit(id)?;
        if id == RELAY {
            return Ok(());
        }
        let folded = self.act(id, |ledger, replica, rng, _| {
            ledger.writer.share_keys(replica, rng)?;
            ledger.catch_up(replica)
        })?;
        if folded.is_some() { self.attend_to_jobs(id) } else { Ok(()) }
    }

    /// Writes an event. Gives nothing if the node cannot write just now.
    pub fn write(&mut self, id: Id, event: &Event) -> Checked<Option<EntryId>> {
        self.act(id, |ledger, replica, rng, now| {
            ledger.write(replica, rng, now, event).map(|at| replica.graph().id(at))
        })
    }

    /// Runs a command on a node, and tells the model of each entry that it writes. Gives nothing if
    /// it fails for a reason that the simulation does cause: damage, or not being a member.
    pub fn act<T>(
        &mut self,
        id: Id,
        command: impl FnOnce(&mut Ledger, &mut Replica, &mut StdRng, Millis) -> Result<T, Error>,
    ) -> Checked<Option<T>> {
        let node = &mut self.nodes[id];
        let now = node.clock(self.now);
        let replica = &mut node.storage.replica;
        let start = replica.graph().end();
        let result = command(&mut node.ledger, replica, &mut self.rng, now);
        for at in start..replica.graph().end() {
            if !self.model.knows(&replica.graph().id(at)) {
                let entry = replica.read(at)?;
                let event = Event::read(&node.ledger.writer, &entry).ok().map(|(_, event)| event);
                let statements = self.model.statements().map(|(id, _)| *id);
                let knowing = statements.filter(|id| replica.roster().contains(id)).collect();
                self.model.add(Written { entry, event, by_rogue: node.rogue, knowing })?;
            }
        }
        match result {
            Err(Error::Log(LogError::Damaged | LogError::NotAMember)) => Ok(None),
            other => Ok(Some(other?)),
        }
    }

    pub(crate) fn commit(&mut self, id: Id) -> Checked {
        let storage = self.nodes.get_mut(id).map_or(&mut self.relay, |node| &mut node.storage);
        storage.commit(&self.model)
    }

    pub(crate) fn machines(&self) -> impl Iterator<Item = Id> + use<> {
        (0..self.nodes.len()).chain([RELAY])
    }

    pub(crate) fn note(&mut self, id: Id, kind: &'static str, detail: impl fmt::Display) {
        self.journal.note(name(id), kind, detail);
    }

    pub(crate) fn any_node(&mut self, fits: impl Fn(&Node) -> bool) -> Option<Id> {
        (0..self.nodes.len()).filter(|&id| fits(&self.nodes[id])).choose(&mut self.rng)
    }

    fn storage_mut(&mut self, id: Id) -> &mut Storage {
        self.nodes.get_mut(id).map_or(&mut self.relay, |node| &mut node.storage)
    }

    fn new_node(&mut self, owner: Person) -> Checked<Id> {
        let identity = Identity::generate(&mut self.rng);
        let incarnation = Incarnation::random(&mut self.rng);
        let here = Here { space: self.space, node: identity.key(), owner, incarnation };
        let storage = Storage::load(self.space, Image::default(), &self.model)?;
        self.nodes.push(Node::new(identity, here, storage)?);
        Ok(self.nodes.len() - 1)
    }
}

fn name(id: Id) -> String {
    if id == RELAY { "relay".into() } else { format!("node {id}") }
}
