//! The merged view: what the log's events add up to, kept where queries find it quickly.
//!
//! It holds nothing that the log cannot give again, so it is thrown away on any doubt.

mod facet;
mod fold;
mod mail;
mod news;
mod query;
mod shelf;
mod store;
mod web;

use std::collections::BTreeMap;

use agents_log::{Position, Versions};
use agents_shared::{Digest, EntryId, Millis, PublicKey, RecordId, codec};
use serde::{Deserialize, Serialize};

use self::web::Web;
pub(crate) use self::{
    facet::Facet,
    shelf::{Filed, Shelf},
};
pub use self::{
    news::News,
    query::Lookup,
    store::{MemoryStore, Rows, SledStore, Store, StoreError},
    web::Relation,
};
use crate::{Unusable, machine::Machine, message::Progress, record::Kind};

/// Raised with any change to what is stored or to how events fold, which rebuilds the view and so
/// takes up the entries that an earlier release set aside.
const VERSION: u32 = 7;

/// The first byte of a key.
#[derive(Clone, Copy)]
#[repr(u8)]
enum Table {
    /// Each [`Shelf`]'s, by kind and number.
    Pages = b'p',
    /// Those that are too large for a page, by kind and number.
    LargeRecords = b'r',
    /// By id.
    Jobs = b'j',
    /// Empty values, by a job's id and that of a later attempt at it.
    Attempts = b'a',
    /// [`News`], by its time and its entry.
    News = b'n',
}

impl Table {
    fn key(self, rest: &[u8]) -> Vec<u8> {
        [&[self as u8], rest].concat()
    }
}

/// The part of the view that is small enough to live in memory.
#[derive(Serialize, Deserialize)]
struct State {
    /// The next position to fold.
    cursor: Position,
    versions: Versions,
    set_aside: BTreeMap<Position, Unusable>,
    /// By [`Kind`].
    shelves: [Shelf; 5],
    /// By [`Relation`].
    webs: [Web; 3],
    /// By message: the receipts that came before it could be read, or after it was erased.
    early_receipts: BTreeMap<RecordId, Vec<(RecordId, Progress)>>,
    /// Whether a search index follows this view. None does after [`View::clear`].
    indexed: bool,
    machines: BTreeMap<PublicKey, (EntryId, Machine)>,
    last_writes: BTreeMap<PublicKey, Millis>,
    /// The XOR of a hash of each record, job and machine.
    digest: Digest,
}

impl Default for State {
    fn default() -> Self {
        Self {
            cursor: 0,
            versions: Versions::default(),
            set_aside: BTreeMap::new(),
            shelves: [Kind::Task, Kind::Knowledge, Kind::Project, Kind::Team, Kind::Message]
                .map(Shelf::new),
            webs: Default::default(),
            early_receipts: BTreeMap::new(),
            indexed: false,
            machines: BTreeMap::new(),
            last_writes: BTreeMap::new(),
            digest: Digest::default(),
        }
    }
}

/// The view of one space.
pub struct View {
    store: Box<dyn Store>,
    state: State,
}

impl View {
    /// Takes up what [`Self::close`] left in `store`, if the log is still as it was then. Otherwise
    /// starts empty.
    pub fn open(store: impl Store + 'static, log_unchanged: bool) -> Result<Self, StoreError> {
        let mut view = Self { store: Box::new(store), state: State::default() };
        let saved = view.store.take_memo().filter(|_| log_unchanged);
        let state = saved.and_then(|saved| match codec::decode_prefix(&saved) {
            Ok((VERSION, state)) => codec::decode(state).ok(),
            _ => None,
        });
        match state {
            Some(state) => view.state = state,
            None => view.clear()?,
        }
        Ok(view)
    }

    /// Saves the view for the next start.
    pub fn close(self) -> Result<(), StoreError> {
        self.store.close(&codec::encode(&(VERSION, &self.state)))
    }

    /// Empties the view, so that the whole log is folded again.
    pub fn clear(&mut self) -> Result<(), StoreError> {
        self.state = State::default();
        self.store.clear()
    }

    /// Equal on nodes whose views are equal.
    pub fn digest(&self) -> Digest {
        self.state.digest
    }

    /// The entries that could not be folded, and why.
    pub fn set_aside(&self) -> &BTreeMap<Position, Unusable> {
        &self.state.set_aside
    }

    /// What a node last said about itself.
    pub fn machine(&self, node: &PublicKey) -> Option<&Machine> {
        self.state.machines.get(node).map(|(_, machine)| machine)
    }

    /// What people call a node: its name, or the start of its key until it has given one.
    pub fn name_of(&self, node: &PublicKey) -> String {
        self.machine(node).map_or_else(|| node.short(), |machine| machine.name.clone())
    }

    /// When a node last wrote, by its own clock.
    pub fn last_write(&self, node: &PublicKey) -> Option<Millis> {
        self.state.last_writes.get(node).copied()
    }
}
