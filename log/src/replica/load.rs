//! Builds a replica from its file, damaged or not.
//!
//! Entries that descend from a lost one are *stranded*: they stay on disk and out of the graph.
//! Peers then send the lost entry like any other that is missing here, and the stranded ones follow.

use std::{cell::Cell, collections::BTreeMap, sync::Arc};

use agents_shared::{EntryId, SpaceId, Verifier};

use super::{Index, LogError, Replica, Versions};
use crate::{
    Entry,
    store::{Disk, Offset, Store},
};

#[derive(Default)]
pub(super) struct Stranded {
    /// Records, by a parent that each waits for.
    pub(super) waiting: BTreeMap<EntryId, Vec<Offset>>,
    /// Stretches of the file that hold no valid entry.
    pub(super) damaged: usize,
}

impl Stranded {
    /// Whether only the damaged bytes themselves are left to remove.
    pub(super) fn is_healed(&self) -> bool {
        self.damaged > 0 && self.waiting.is_empty()
    }

    pub(super) fn offsets(&self) -> Vec<Offset> {
        let mut offsets: Vec<_> = self.waiting.values().flatten().copied().collect();
        offsets.sort();
        offsets
    }
}

impl Replica {
    /// Reads the whole log on `disk`, or starts one.
    pub fn load(space: SpaceId, disk: Arc<dyn Disk>) -> Result<Self, LogError> {
        let mut replica =
            Self::over(Store::open(disk.clone())?, Index { space, ..Index::default() });
        let mut scanner = Store::open(disk)?;
        let mut verifier = Verifier::default();
        let damage = scanner.scan(|offset, bytes, suspect| {
            // Signatures were checked on the way in. But behind damage, what looks like a record
            // could be part of a body that someone crafted.
            let entry = Entry::parse(bytes).and_then(|entry| match suspect {
                true => entry.verify(&mut verifier).map(|entry| entry.into_entry()),
                false => Ok(entry),
            });
            let Ok(entry) = entry else {
                replica.stranded.damaged += 1;
                return Ok(());
            };
            if replica.place(&entry, offset) {
                replica.adopt_children_of(entry.id())?;
            }
            Ok::<_, LogError>(())
        })?;
        replica.store = scanner;
        replica.stranded.damaged += damage.len();
        replica.commit()?;
        if replica.index.unpurged {
            replica.reconcile_erasures()?;
        }
        Ok(replica)
    }

    /// The entries that wait for one that damage took, in the order in which they were written.
    pub fn stranded(&self) -> impl ExactSizeIterator<Item = Result<Entry, LogError>> {
        self.stranded
            .offsets()
            .into_iter()
            .map(|offset| Ok(Entry::parse(self.read_record(offset)?)?))
    }

    /// Gives up on the stranded entries, once their content was saved another way.
    pub fn abandon_stranded(&mut self) {
        self.stranded.waiting.clear();
        self.stranded.damaged += 1;
    }

    pub(super) fn over(store: Store, index: Index) -> Self {
        let durable_end = index.graph.end();
        let (stranded, found_damage) = (Stranded::default(), Cell::new(false));
        Self { store, index, stranded, writes: 0, durable_writes: 0, durable_end, found_damage }
    }

    pub(super) fn reload(&mut self) -> Result<(), LogError> {
        let (before, writes) = (self.versions(), self.writes);
        *self = Self::load(self.space(), self.store.disk().clone())?;
        (self.writes, self.durable_writes) = (writes, writes);
        self.index.versions = Versions {
            generation: before.generation + 1,
            retractions: before.retractions + 1,
            revision: before.revision + 1,
        };
        Ok(())
    }

    pub(super) fn adopt_children_of(&mut self, parent: EntryId) -> Result<(), LogError> {
        let mut ready = self.stranded.waiting.remove(&parent).unwrap_or_default();
        while let Some(offset) = ready.pop() {
            let entry = Entry::parse(self.read_record(offset)?)?;
            if self.place(&entry, offset) {
                self.index.unpurged |= self.index.erases(&entry);
                ready.extend(self.stranded.waiting.remove(&entry.id()).unwrap_or_default());
            }
        }
        Ok(())
    }

    /// Puts an entry that is on disk into the graph, if its parents are there.
    fn place(&mut self, entry: &Entry, offset: Offset) -> bool {
        match self.index.check(entry) {
            Ok(admission) => {
                self.index.apply(entry, admission, offset);
                return true;
            }
            Err(LogError::MissingParent(parent)) => {
                self.stranded.waiting.entry(parent).or_default().push(offset)
            }
            Err(_) => self.stranded.damaged += 1,
        }
        false
    }
}
