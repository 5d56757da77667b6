//! One person's snapshots, read straight from the log. The view is a cache, and must not decide what runs.
//!
//! Snapshots form a graph through what they supersede. Only a sound one supersedes anything, so a key
//! that may not publish cannot hold a snapshot back either.

use std::collections::{BTreeMap, BTreeSet};

use agents_log::{LogError, Replica, Versions, Writer, trust::Person};
use agents_shared::{Digest, EntryId, PublicKey};

use super::{Snapshot, Void};
use crate::{Event, Unusable};

/// A snapshot in the log.
#[derive(Debug, Clone)]
pub struct Posted {
    /// Its id.
    pub id: Digest,
    /// The snapshot.
    pub snapshot: Snapshot,
    /// The first entry that held it.
    pub entry: EntryId,
    /// The node that wrote that entry.
    pub author: PublicKey,
    /// It is *sound* if it has no such fault.
    pub void: Option<Void>,
}

/// The snapshots of a space, as the machines of one person judge them.
pub struct History {
    owner: Person,
    /// In the order of the log.
    posted: Vec<Posted>,
    index: BTreeMap<Digest, usize>,
    unreadable: Option<(EntryId, Unusable)>,
    read: usize,
    versions: Versions,
}

impl History {
    /// A history that has read nothing yet.
    pub fn new(owner: Person) -> Self {
        let (posted, index, versions) = Default::default();
        Self { owner, posted, index, unreadable: None, read: 0, versions }
    }

    /// Reads what is new in the log, or all of it again if the roster has changed.
    pub fn follow(&mut self, replica: &Replica, writer: &Writer) -> Result<(), LogError> {
        if self.versions != replica.versions() {
            *self = Self { versions: replica.versions(), ..Self::new(self.owner) };
        }
        let (roster, standing) = (replica.roster(), replica.roster().standing());
        let own = standing.household(&self.owner);
        for &at in &replica.must_understand()[self.read..] {
            let entry = replica.read(at)?;
            self.read += 1;
            let header = entry.header();
            // Every snapshot names a blob, which spares opening most of the job events.
            if !replica.graph().counts(at)
                || header.blobs().is_empty()
                || header.is_marked_by(standing.erasures())
            {
                continue;
            }
            match Event::read(writer, &entry) {
                Ok((_, Event::Config(snapshot))) if !self.index.contains_key(&snapshot.id()) => {
                    let (id, author) = (snapshot.id(), *entry.author());
                    let void = snapshot.check(replica.space(), &self.owner, roster).err();
                    self.index.insert(id, self.posted.len());
                    let snapshot = *snapshot;
                    self.posted.push(Posted { id, snapshot, entry: entry.id(), author, void });
                }
                // Revoking a machine that writes garbage must be enough to let config move again.
                Err(why) if own.is_some_and(|own| own.nodes.contains_key(entry.author())) => {
                    self.unreadable = Some((entry.id(), why));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Differs whenever any answer of this history may.
    pub fn mark(&self) -> (Versions, usize, bool) {
        (self.versions, self.posted.len(), self.unreadable.is_some())
    }

    /// An entry that cannot be read, and that might be a later snapshot than all the others.
    pub fn unreadable(&self) -> Option<(EntryId, Unusable)> {
        self.unreadable
    }

    /// All snapshots, sound or not, oldest first.
    pub fn all(&self) -> &[Posted] {
        &self.posted
    }

    /// One of them.
    pub fn get(&self, id: &Digest) -> Option<&Posted> {
        self.index.get(id).map(|&at| &self.posted[at])
    }

    /// The sound snapshots that no sound one descends from, by ascending id.
    pub fn heads(&self) -> Vec<&Posted> {
        let sound = || self.posted.iter().filter(|posted| posted.void.is_none());
        let superseded = self.before(sound());
        let mut heads: Vec<_> = sound().filter(|posted| !superseded.contains(&posted.id)).collect();
        heads.sort_by_key(|posted| posted.id);
        heads
    }

    /// All that these snapshots descend from, even through one whose signer has been revoked since.
    pub fn before<'a>(&self, later: impl IntoIterator<Item = &'a Posted>) -> BTreeSet<Digest> {
        let parents = |posted: &Posted| posted.snapshot.edition.supersedes.clone();
        let (mut found, mut next) =
            (BTreeSet::new(), later.into_iter().flat_map(parents).collect::<Vec<_>>());
        while let Some(id) = next.pop() {
            if found.insert(id) {
                next.extend(self.get(&id).into_iter().flat_map(parents));
            }
        }
        found
    }
}
