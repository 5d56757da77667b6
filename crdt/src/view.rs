//! The merged view: what the log's events add up to, kept where queries find it quickly.
//!
//! It holds nothing that the log cannot give again, so it is thrown away on any doubt.

mod fold;
mod query;
mod shelf;
mod store;

use std::collections::BTreeMap;

use agents_log::{Position, Versions};
use agents_shared::{Digest, EntryId, Millis, PublicKey, codec};
use serde::{Deserialize, Serialize};

use self::shelf::Shelf;
pub use self::{
    query::Lookup,
    shelf::Filter,
    store::{MemoryStore, Rows, SledStore, Store, StoreError},
};
use crate::{Unusable, machine::Machine};

/// Raised with any change to what is stored or to how events fold, which rebuilds the view and so
/// takes up the entries that an earlier release set aside.
const VERSION: u32 = 1;

/// The first byte of a key.
#[derive(Clone, Copy)]
#[repr(u8)]
enum Table {
    /// The [`Shelf`]'s, by number.
    Pages = b'p',
    /// Those that are too large for a page, by id.
    LargeRecords = b'r',
    /// By id.
    Jobs = b'j',
}

impl Table {
    fn key(self, rest: &[u8]) -> Vec<u8> {
        [&[self as u8], rest].concat()
    }
}

/// The part of the view that is small enough to live in memory.
#[derive(Default, Serialize, Deserialize)]
struct State {
    /// The next position to fold.
    cursor: Position,
    versions: Versions,
    set_aside: BTreeMap<Position, Unusable>,
    tasks: Shelf,
    machines: BTreeMap<PublicKey, (EntryId, Machine)>,
    last_writes: BTreeMap<PublicKey, Millis>,
    /// The XOR of a hash of each task, job and machine.
    digest: Digest,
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

    /// When a node last wrote, by its own clock.
    pub fn last_write(&self, node: &PublicKey) -> Option<Millis> {
        self.state.last_writes.get(node).copied()
    }
}
