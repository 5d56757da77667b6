//! The shape of the log, in memory: about 70 bytes an entry, and no bodies.
//!
//! An entry *counts* if an anchor descends from it. Anchors are the entries of present members and
//! the statements that are not void, so a revoked node's entry counts exactly when its revocation or
//! some member built on it. Only entries that count are folded, forwarded or built on.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::BuildHasher,
};

use agents_shared::{EntryId, PublicKey};
use hashbrown::{DefaultHashBuilder, HashTable};
use serde::{Deserialize, Serialize};

/// An entry's index in one replica's order of arrival, in which parents come first.
pub type Position = u32;

/// Ids, parents and authors of all entries.
#[derive(Default, Serialize, Deserialize)]
pub struct Graph {
    ids: Vec<EntryId>,
    /// All parents, one entry's after another's.
    parents: Vec<Position>,
    parents_end: Vec<u32>,
    /// Indexes into `chains`.
    authors: Vec<u32>,
    counted: Vec<bool>,
    chains: Vec<Chain>,
    chain_of: BTreeMap<PublicKey, u32>,
    /// The entries that count and have no child that counts.
    tips: BTreeSet<Position>,
    #[serde(skip)]
    positions: HashTable<Position>,
    #[serde(skip)]
    hasher: DefaultHashBuilder,
}

#[derive(Serialize, Deserialize)]
struct Chain {
    author: PublicKey,
    /// A node's entries that have no successor. There are several after a fork.
    ends: BTreeSet<Position>,
}

impl Graph {
    /// The number of entries, which is also the next position.
    pub fn end(&self) -> Position {
        self.ids.len() as Position
    }

    /// Where an entry is.
    pub fn position(&self, id: &EntryId) -> Option<Position> {
        self.positions.find(hash(&self.hasher, id), |&at| self.ids[at as usize] == *id).copied()
    }

    /// Which entry is there.
    pub fn id(&self, at: Position) -> EntryId {
        self.ids[at as usize]
    }

    /// Who signed it.
    pub fn author(&self, at: Position) -> &PublicKey {
        &self.chains[self.authors[at as usize] as usize].author
    }

    /// Whether it counts.
    pub fn counts(&self, at: Position) -> bool {
        self.counted[at as usize]
    }

    /// How many entries from `start` on count.
    pub fn counted_from(&self, start: Position) -> usize {
        self.counted.iter().skip(start as usize).filter(|&&counts| counts).count()
    }

    /// The entries that it directly descends from.
    pub fn parents(&self, at: Position) -> &[Position] {
        let start = at.checked_sub(1).map_or(0, |before| self.parents_end[before as usize]);
        &self.parents[start as usize..self.parents_end[at as usize] as usize]
    }

    /// Whether `later` descends from `earlier`. It may visit every entry between the two.
    pub fn descends(&self, later: Position, earlier: Position) -> bool {
        let mut frontier = BTreeSet::from([later]);
        while let Some(at) = frontier.pop_last().filter(|at| *at > earlier) {
            if self.parents(at).contains(&earlier) {
                return true;
            }
            frontier.extend(self.parents(at));
        }
        false
    }

    /// The latest entries that count, newest first.
    pub fn tips(&self) -> impl Iterator<Item = Position> {
        self.tips.iter().rev().copied()
    }

    /// Where `author`'s next entry continues.
    pub fn chain_end(&self, author: &PublicKey) -> Option<Position> {
        self.chains[*self.chain_of.get(author)? as usize].ends.last().copied()
    }

    /// The nodes that continued one entry twice, as a restored or copied home does, and how often.
    pub fn forks(&self) -> impl Iterator<Item = (&PublicKey, usize)> {
        self.chains
            .iter()
            .filter(|chain| chain.ends.len() > 1)
            .map(|chain| (&chain.author, chain.ends.len() - 1))
    }

    /// Entries from which a peer can tell how much of this log it has. The chains' ends settle it
    /// exactly unless a chain forked; then the samples, ever further back, bound what is sent twice.
    pub(crate) fn landmarks(&self) -> impl Iterator<Item = Position> {
        let ends = self.chains.iter().flat_map(|chain| chain.ends.iter().rev().take(8).copied());
        let samples = (0..Position::BITS).map_while(|power| self.end().checked_sub(1 << power));
        samples.chain(ends).chain(self.tips())
    }

    /// Adds an entry, which does not count yet. `chain` is absent for a statement, and otherwise
    /// holds the author's previous entry.
    pub(crate) fn push(
        &mut self,
        id: EntryId,
        author: &PublicKey,
        parents: &[Position],
        chain: Option<Option<Position>>,
    ) -> Position {
        let at = self.end();
        let index = *self.chain_of.entry(*author).or_insert_with(|| {
            self.chains.push(Chain { author: *author, ends: BTreeSet::new() });
            self.chains.len() as u32 - 1
        });
        if let Some(previous) = chain {
            let ends = &mut self.chains[index as usize].ends;
            previous.map(|previous| ends.remove(&previous));
            ends.insert(at);
        }
        self.ids.push(id);
        self.parents.extend(parents);
        self.parents_end.push(self.parents.len() as u32);
        self.authors.push(index);
        self.counted.push(false);
        self.index(at);
        at
    }

    /// Counts the newest entry and all that it descends from. Returns whether any of those is new to it.
    pub(crate) fn anchor(&mut self, newest: Position) -> bool {
        let mut reached = 0;
        let mut stack = vec![newest];
        while let Some(at) = stack.pop() {
            self.tips.remove(&at);
            if !std::mem::replace(&mut self.counted[at as usize], true) {
                reached += 1;
                stack.extend(self.parents(at));
            }
        }
        self.tips.insert(newest);
        reached > 1
    }

    /// Works out anew what counts. Returns whether an entry that counted no longer does.
    pub(crate) fn recount(
        &mut self,
        is_member: impl Fn(&PublicKey) -> bool,
        statements: &BTreeSet<EntryId>,
    ) -> bool {
        let members: Vec<_> = self
            .chains
            .iter()
            .map(|chain| !chain.ends.is_empty() && is_member(&chain.author))
            .collect();
        let mut anchors: Vec<_> =
            self.authors.iter().map(|&author| members[author as usize]).collect();
        statements
            .iter()
            .filter_map(|id| self.position(id))
            .for_each(|at| anchors[at as usize] = true);
        let mut counted = vec![false; anchors.len()];
        self.tips.clear();
        for at in (0..self.end()).rev() {
            if anchors[at as usize] && !std::mem::replace(&mut counted[at as usize], true) {
                self.tips.insert(at);
            }
            if counted[at as usize] {
                self.parents(at).iter().for_each(|&parent| counted[parent as usize] = true);
            }
        }
        let retracted = self.counted.iter().zip(&counted).any(|(&before, &now)| before && !now);
        self.counted = counted;
        retracted
    }

    /// Rebuilds what is not serialized.
    pub(crate) fn reindex(&mut self) {
        self.positions = HashTable::with_capacity(self.ids.len());
        (0..self.end()).for_each(|at| self.index(at));
    }

    fn index(&mut self, at: Position) {
        let hash_at = |&at: &Position| hash(&self.hasher, &self.ids[at as usize]);
        self.positions.insert_unique(hash_at(&at), at, hash_at);
    }
}

fn hash(hasher: &DefaultHashBuilder, id: &EntryId) -> u64 {
    hasher.hash_one(u128::from_le_bytes(std::array::from_fn(|index| id.0[index])))
}
