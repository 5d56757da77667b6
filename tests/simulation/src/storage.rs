//! A replica on a disk that can fail, with a list of what it has promised to keep.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use agents_log::{
    Entry, LogError, Replica,
    store::{Disk, MemoryDisk},
};
use agents_shared::{EntryId, SpaceId};

use crate::{Checked, model::Model, violation::ensure};

const MARKER: [u8; 4] = [0xa6, 0xe7, 0x15, 0xc3];
const PREAMBLE: usize = 16;
const FRAME: usize = 12;

/// The log of a node or of the relay.
pub struct Storage {
    /// The real thing.
    pub replica: Replica,
    disk: MemoryDisk,
    /// Each entry that a commit covered, and whether its body too. Only a fault that destroys those
    /// very bytes takes one off the list.
    promised: BTreeMap<EntryId, bool>,
    /// Entries that were destroyed under the running replica, which has yet to notice.
    spoiled: BTreeSet<EntryId>,
}

/// A copy of the disk.
#[derive(Default, Clone)]
pub(crate) struct Image {
    bytes: Vec<u8>,
    promised: BTreeMap<EntryId, bool>,
}

impl Storage {
    pub(crate) fn load(space: SpaceId, image: Image, model: &Model) -> Checked<Self> {
        let disk = MemoryDisk::holding(image.bytes);
        let replica = Replica::load(space, Arc::new(disk.clone()))?;
        let mut storage =
            Self { replica, disk, promised: image.promised, spoiled: BTreeSet::new() };
        storage.check_promises(model)?;
        storage.promise(model)?;
        Ok(storage)
    }

    /// Everything in the graph, whether it counts or not.
    pub fn held(&self) -> BTreeSet<EntryId> {
        let graph = self.replica.graph();
        (0..graph.end()).map(|at| graph.id(at)).collect()
    }

    /// The entries that count.
    pub fn counted(&self) -> BTreeSet<EntryId> {
        let graph = self.replica.graph();
        (0..graph.end()).filter(|&at| graph.counts(at)).map(|at| graph.id(at)).collect()
    }

    /// Whether this entry is in the graph with its body.
    pub fn has_body(&self, id: &EntryId) -> bool {
        self.replica.graph().position(id).is_some_and(|at| self.replica.has_body(at))
    }

    /// The file as it is now.
    pub fn bytes(&self) -> Vec<u8> {
        self.disk.bytes()
    }

    /// Where each record that is intact lies in the file. This is a reader of the simulation's own.
    pub fn records(&self) -> Vec<(EntryId, Range<usize>)> {
        let (bytes, mut start, mut records) = (self.bytes(), PREAMBLE, Vec::new());
        while start < bytes.len() {
            let Some(entry) = record(&bytes[start..]) else {
                start += 1;
                continue;
            };
            let end = start + FRAME + entry.bytes().len();
            records.push((entry.id(), start..end));
            start = end;
        }
        records
    }

    pub(crate) fn is_intact(&self) -> bool {
        let in_records: usize = self.records().iter().map(|(_, range)| range.len()).sum();
        PREAMBLE + in_records == self.bytes().len()
    }

    pub(crate) fn is_safe(&self, id: &EntryId) -> bool {
        self.promised.contains_key(id) || self.spoiled.contains(id)
    }

    pub(crate) fn unsynced(&self) -> usize {
        self.replica.size() as usize - self.disk.synced()
    }

    /// What is left if the power fails after `surviving` of the unsynced bytes reached the disk.
    pub(crate) fn image(&self, surviving: usize) -> Image {
        let mut bytes = self.bytes();
        bytes.truncate(self.disk.synced() + surviving);
        Image { bytes, promised: self.promised.clone() }
    }

    /// Commits and tends.
    pub(crate) fn commit(&mut self, model: &Model) -> Checked {
        self.replica.commit()?;
        self.promise(model)?;
        while self.replica.needs_tending() {
            let generation = self.replica.versions().generation;
            match self.replica.tend() {
                Err(LogError::Damaged) if !self.spoiled.is_empty() => continue,
                tended => tended?,
            }
            if generation != self.replica.versions().generation {
                self.spoiled.clear();
            }
            self.check_promises(model)?;
        }
        Ok(())
    }

    /// Flips these bits under the running replica, and forgives it the records that they are in.
    pub(crate) fn spoil(&mut self, start: usize, mask: &[u8]) -> Checked {
        for (id, range) in self.records() {
            if range.start < start + mask.len() && start < range.end {
                self.promised.remove(&id);
                self.spoiled.insert(id);
            }
        }
        self.flip(start, mask)
    }

    /// Flips these bits, and forgives nothing.
    pub(crate) fn flip(&mut self, start: usize, mask: &[u8]) -> Checked {
        let flipped: Vec<_> = self.bytes()[start..].iter().zip(mask).map(|(a, b)| a ^ b).collect();
        Ok(self.disk.write_at(&flipped, start as u64)?)
    }

    pub(crate) fn forgive(&mut self, entries: &[Entry]) {
        entries.iter().for_each(|entry| _ = self.promised.remove(&entry.id()));
    }

    pub(crate) fn check_promises(&self, model: &Model) -> Checked {
        let stranded: Vec<_> = self.replica.stranded().flatten().collect();
        for (id, &with_body) in &self.promised {
            let copies = || stranded.iter().filter(|entry| entry.id() == *id);
            let held = self.replica.graph().position(id).is_some() || copies().next().is_some();
            ensure!(held, "entry {id:?} was acknowledged, and is gone");
            let whole = self.has_body(id) || copies().any(|entry| entry.body().is_some());
            ensure!(
                whole || !with_body || model.was_ever_erased(id),
                "the body of entry {id:?} was acknowledged, and is gone"
            );
        }
        Ok(())
    }

    fn promise(&mut self, model: &Model) -> Checked {
        for at in 0..self.replica.durable_end() {
            let id = self.replica.graph().id(at);
            if !self.spoiled.contains(&id)
                && self.promised.insert(id, self.replica.has_body(at)).is_none()
            {
                ensure!(model.knows(&id), "entry {id:?} was stored, and no member wrote it");
            }
        }
        Ok(())
    }
}

fn record(bytes: &[u8]) -> Option<Entry> {
    let (length, rest) = bytes.strip_prefix(&MARKER)?.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let payload = rest.get(..u32::from_le_bytes(*length) as usize)?;
    (crc32fast::hash(payload).to_le_bytes() == *checksum)
        .then(|| Entry::parse(payload.to_vec()).ok())?
}
