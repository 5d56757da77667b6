//! One copy of a space's log, as a node or a relay keeps it.
//!
//! Calling contract: [`Replica::insert`] writes but does not sync. Nothing may be acknowledged or
//! sent on until a [`Commit`] covers it, and [`Replica::tend`] must follow to carry out erasures and
//! repairs.

mod audit;
mod cache;
mod index;
mod load;
mod purge;

use std::{
    cell::Cell,
    collections::{BTreeMap, BTreeSet},
    io,
    sync::Arc,
};

use agents_shared::{BlobId, EntryId, Millis, SpaceId, limits};
use serde::{Deserialize, Serialize};

pub use self::audit::Audit;
use self::{index::Index, load::Stranded};
use crate::{
    BlobRef, Entry, EntryError, Graph, Position, Verified,
    store::{Disk, Offset, Store},
    trust::{Context, Custody, Roster, TrustError},
};

/// Why the log could not be read or added to.
#[derive(Debug, thiserror::Error)]
pub enum LogError {
    /// The disk refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file comes from a later release.
    #[error("the log has format version {0}, which is newer than this release; upgrade it")]
    Newer(u32),
    /// A record no longer matches its checksum. The next [`Replica::tend`] deals with it.
    #[error("part of the log is damaged and is being repaired; try again")]
    Damaged,
    /// The entry is not one.
    #[error(transparent)]
    Entry(#[from] EntryError),
    /// The entry's author may not write it.
    #[error(transparent)]
    Trust(#[from] TrustError),
    /// The entry belongs elsewhere.
    #[error("an entry belongs to another space")]
    WrongSpace,
    /// Entries must arrive after their parents.
    #[error("an entry arrived before its parent {0:?}")]
    MissingParent(EntryId),
    /// This node may not write.
    #[error("this machine is not a member of the space, or was revoked")]
    NotAMember,
}

/// Counters by which a reader of the log notices changes to entries that it has already passed.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Versions {
    /// Rises when the log was read anew after damage, so that positions mean something else.
    pub generation: u32,
    /// Rises when an entry stops counting or a record is erased.
    pub retractions: u32,
    /// Rises when the roster changes, a key or a missing body arrives, or an old entry starts to count.
    pub revision: u32,
}

/// A sync of the disk that can run while others keep writing, so that they share the next one.
#[must_use]
pub struct Commit {
    disk: Arc<dyn Disk>,
    generation: u32,
    writes: u64,
    end: Position,
}

impl Commit {
    /// Waits for the disk.
    pub fn sync(&self) -> io::Result<()> {
        self.disk.sync()
    }
}

/// The log of one space.
pub struct Replica {
    store: Store,
    index: Index,
    stranded: Stranded,
    writes: u64,
    durable_writes: u64,
    durable_end: Position,
    found_damage: Cell<bool>,
}

impl Replica {
    /// The space.
    pub fn space(&self) -> SpaceId {
        self.index.space
    }

    /// The shape of the log.
    pub fn graph(&self) -> &Graph {
        &self.index.graph
    }

    /// Its statements.
    pub fn roster(&self) -> &Roster {
        &self.index.roster
    }

    /// Its grants.
    pub fn custody(&self) -> &Custody {
        &self.index.custody
    }

    /// See [`Versions`].
    pub fn versions(&self) -> Versions {
        self.index.versions
    }

    /// Bytes on disk.
    pub fn size(&self) -> u64 {
        self.store.size()
    }

    /// The entries that are flagged as must-understand, in order.
    pub fn must_understand(&self) -> &[Position] {
        &self.index.must_understand
    }

    /// The entries that came without a body although no erasure covers them.
    pub fn missing_bodies(&self) -> &BTreeSet<Position> {
        &self.index.missing
    }

    /// Whether the body of this entry is here.
    pub fn has_body(&self, at: Position) -> bool {
        !self.index.hollow.contains(&at)
    }

    /// Whether the body of this entry was dropped by an erasure.
    pub fn is_erased(&self, at: Position) -> bool {
        !self.has_body(at) && !self.index.missing.contains(&at)
    }

    /// The blobs that should be kept at the time `now`, with the latest entry that names each.
    pub fn blobs(&self, now: Millis) -> BTreeMap<BlobId, (Position, BlobRef)> {
        let wanted = |(at, blob): &&(Position, BlobRef)| {
            self.graph().counts(*at)
                && !self.is_erased(*at)
                && blob.keep_until.is_none_or(|until| now < until)
        };
        self.index.blobs.iter().filter(wanted).map(|&(at, blob)| (blob.id, (at, blob))).collect()
    }

    /// Every blob that an entry names, kept or not, in the order of the log.
    pub fn named_blobs(&self) -> &[(Position, BlobRef)] {
        &self.index.blobs
    }

    /// What a root or an approver needs to make a statement.
    pub fn context(&self) -> Context {
        let graph = self.graph();
        let mut heads =
            self.roster().heads(|id| graph.position(id).is_some_and(|at| graph.counts(at)));
        heads.truncate(limits::PARENTS / 2);
        Context {
            space: self.space(),
            heads,
            tips: graph.tips().take(limits::PARENTS / 2).map(|at| graph.id(at)).collect(),
        }
    }

    /// Reads an entry.
    pub fn read(&self, at: Position) -> Result<Entry, LogError> {
        Ok(Entry::parse(self.read_bytes(at)?)?)
    }

    /// Reads an entry in the form in which it is sent.
    pub fn read_bytes(&self, at: Position) -> Result<Vec<u8>, LogError> {
        self.read_record(self.index.offsets[at as usize])
    }

    /// Adds an entry, or the body of one that came without. One that is here already changes nothing.
    pub fn insert(&mut self, entry: Verified) -> Result<Position, LogError> {
        let mut entry = entry.into_entry();
        if self.index.erases(&entry) {
            entry.hollow();
        }
        let admission = self.index.check(&entry)?;
        let offset = if admission.is_news() {
            self.writes += 1;
            self.store.append(entry.bytes())?
        } else {
            0
        };
        let at = self.index.apply(&entry, admission, offset);
        self.adopt_children_of(entry.id())?;
        Ok(at)
    }

    /// The position up to which entries survive a power cut.
    pub fn durable_end(&self) -> Position {
        self.durable_end
    }

    /// A number that [`Self::is_durable`] takes, for all that was inserted so far.
    pub fn writes(&self) -> u64 {
        self.writes
    }

    /// Whether a commit has covered these [`Self::writes`].
    pub fn is_durable(&self, writes: u64) -> bool {
        self.durable_writes >= writes
    }

    /// Starts to make everything inserted so far durable.
    pub fn start_commit(&self) -> Commit {
        let (disk, generation) = (self.store.disk().clone(), self.versions().generation);
        Commit { disk, generation, writes: self.writes, end: self.graph().end() }
    }

    /// Takes note of a commit whose sync succeeded.
    pub fn finish_commit(&mut self, commit: Commit) {
        if commit.generation == self.versions().generation {
            self.durable_writes = self.durable_writes.max(commit.writes);
            self.durable_end = self.durable_end.max(commit.end);
        }
    }

    /// Makes everything durable, for a caller that shares the replica with nobody.
    pub fn commit(&mut self) -> io::Result<()> {
        let commit = self.start_commit();
        commit.sync()?;
        self.finish_commit(commit);
        Ok(())
    }

    /// Has the next [`Self::tend`] read the whole log anew.
    pub fn distrust(&self) {
        self.found_damage.set(true);
    }

    /// Whether [`Self::tend`] has work to do.
    pub fn needs_tending(&self) -> bool {
        self.found_damage.get() || self.index.unpurged || self.stranded.is_healed()
    }

    /// Reads the log anew if damage was found, and drops erased bodies from the disk.
    pub fn tend(&mut self) -> Result<(), LogError> {
        if self.found_damage.get() {
            self.reload()?;
        }
        if self.needs_tending() {
            self.purge()?;
        }
        Ok(())
    }

    fn read_record(&self, offset: Offset) -> Result<Vec<u8>, LogError> {
        let is_signed = |bytes: &Vec<u8>| Verified::all(vec![bytes.clone()]).is_ok();
        let mend = || {
            let record = self.store.mend(offset, is_signed).ok()??;
            tracing::warn!(offset, "mended a flipped bit in the log");
            Some(record)
        };
        let record = self.store.read(offset).ok().flatten().or_else(mend);
        self.found_damage.set(self.found_damage.get() || record.is_none());
        record.ok_or(LogError::Damaged)
    }
}
