//! The reference model: every entry that was ever written, and what any set of them ought to mean.
//!
//! It works each answer out from scratch, the slow and obvious way, and shares no logic with the
//! system: only its data types.

mod registers;
mod roster;

use std::collections::{BTreeMap, BTreeSet};

use agents_crdt::Event;
use agents_log::{
    Entry,
    trust::{Action, Control},
};
use agents_shared::{EntryId, JobId, PublicKey};

use self::roster::Said;
pub(crate) use self::{registers::tasks, roster::Roster};
use crate::{Checked, violation::ensure};

#[derive(Default)]
pub(crate) struct Model {
    pub(crate) entries: BTreeMap<EntryId, Written>,
    statements: BTreeMap<EntryId, Said>,
    /// Who signed an approval of exactly which job.
    pub(crate) consents: BTreeSet<(JobId, PublicKey)>,
    pub(crate) runs: BTreeSet<JobId>,
}

pub(crate) struct Written {
    pub(crate) entry: Entry,
    /// Absent for a clear entry and for garbage.
    pub(crate) event: Option<Event>,
    pub(crate) by_rogue: bool,
    /// The statements that its writer held.
    pub(crate) knowing: BTreeSet<EntryId>,
}

impl Model {
    pub(crate) fn add(&mut self, written: Written) -> Checked {
        let (id, signer) = (written.entry.id(), *written.entry.author());
        if let Some(Control::Statement(statement)) = Control::of(&written.entry)? {
            let said = Said::new(id, signer, statement, &self.statements);
            ensure!(said.authorized, "statement {id:?} was let in without the right to make it");
            self.statements.insert(id, said);
        }
        self.entries.insert(id, written);
        Ok(())
    }

    pub(crate) fn knows(&self, id: &EntryId) -> bool {
        self.entries.contains_key(id)
    }

    pub(crate) fn statements(&self) -> impl Iterator<Item = (&EntryId, &Action)> {
        self.statements.iter().map(|(id, said)| (id, &said.action))
    }

    /// What the statements among `held` add up to.
    pub(crate) fn roster(&self, held: &BTreeSet<EntryId>) -> Roster {
        Roster::of(
            &self.statements.values().filter(|said| held.contains(&said.id)).collect::<Vec<_>>(),
        )
    }

    /// The entries of members, the statements in force, and all that either descend from.
    pub(crate) fn counted(&self, held: &BTreeSet<EntryId>) -> BTreeSet<EntryId> {
        let roster = self.roster(held);
        let is_anchor = |id: &&EntryId| {
            roster.in_force.contains(id) || roster.is_node(self.entries[*id].entry.author())
        };
        let mut to_visit: Vec<_> = held.iter().filter(is_anchor).collect();
        let mut counted = BTreeSet::new();
        while let Some(id) = to_visit.pop() {
            if counted.insert(*id) {
                to_visit.extend(self.entries[id].entry.header().place.parents());
            }
        }
        counted
    }

    /// Whether any erasure covers the entry, even one that turned out void after it was carried out.
    pub(crate) fn was_ever_erased(&self, id: &EntryId) -> bool {
        let header = self.entries[id].entry.header();
        self.statements().any(
            |(_, action)| matches!(action, Action::Erase(secret) if header.is_marked_by([secret])),
        )
    }
}
