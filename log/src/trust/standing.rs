//! What a set of statements adds up to. The order in which they arrived plays no part.
//!
//! For each person, starting from the founder:
//! 1. The highest reset wins. Statements made under any other are void.
//! 2. Every revocation holds, even one by a revoked approver: two who revoke each other are both out.
//! 3. Anything else that a revoked approver signed holds only if each of its revocations had seen it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use agents_shared::{Digest, EntryId, PublicIdentity, PublicKey, Recipient, codec};
use serde::{Deserialize, Serialize};

use super::{Action, Approver, Person, roster::Stated};
use crate::ErasureSecret;

/// One person's keys in a space.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Household {
    /// The root in force.
    pub root: PublicIdentity,
    /// The number of the reset in force, or zero.
    pub resets: u64,
    /// The nodes that are members.
    pub nodes: BTreeMap<PublicKey, PublicIdentity>,
    /// The approvers that may sign.
    pub approvers: BTreeMap<PublicKey, Approver>,
    /// The people whom this one has let in.
    pub guests: Vec<PublicIdentity>,
    pub(super) epoch: Option<EntryId>,
    pub(super) successions: u32,
    pub(super) erasures: BTreeSet<ErasureSecret>,
}

/// The members of a space.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Standing {
    people: BTreeMap<Person, Household>,
    effective: BTreeSet<EntryId>,
    removals: BTreeSet<EntryId>,
    erasures: BTreeSet<ErasureSecret>,
}

/// Names the revocations and resets in force. A space key is used only in the era it was minted in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Era(Digest);

impl Era {
    /// No standing has this era, so a grant that names it hands a key over for reading only.
    pub(crate) const SPENT: Self = Self(Digest([0; 32]));
}

impl Standing {
    /// A person's keys, if they are in the space.
    pub fn household(&self, person: &Person) -> Option<&Household> {
        self.people.get(person)
    }

    /// Everyone in the space.
    pub fn people(&self) -> impl Iterator<Item = (&Person, &Household)> {
        self.people.iter()
    }

    /// Whether `key` is a node that may write.
    pub fn is_node(&self, key: &PublicKey) -> bool {
        self.people.values().any(|household| household.nodes.contains_key(key))
    }

    /// Whether `key` is a node or a root, and so may read.
    pub fn is_reader(&self, key: &PublicKey) -> bool {
        self.is_node(key) || self.people.values().any(|household| household.root.key == *key)
    }

    /// Everyone whom space keys are sealed to.
    pub fn readers(&self) -> BTreeMap<PublicKey, Recipient> {
        let readers = self
            .people
            .values()
            .flat_map(|household| household.nodes.values().chain([&household.root]));
        readers.map(|reader| (reader.key, reader.recipient)).collect()
    }

    /// The records that are erased.
    pub fn erasures(&self) -> &BTreeSet<ErasureSecret> {
        &self.erasures
    }

    /// The statements that are not void.
    pub fn effective(&self) -> &BTreeSet<EntryId> {
        &self.effective
    }

    /// The present era.
    pub fn era(&self) -> Era {
        Era(Digest::derive("agents era v1", &codec::encode(&self.removals)))
    }

    /// Adds up `statements`, which must come in ascending order of id.
    pub(super) fn of<'a>(statements: impl Iterator<Item = &'a Stated>) -> Self {
        let mut standing = Self::default();
        let mut by_person = BTreeMap::<_, Vec<_>>::new();
        let mut arrivals = VecDeque::new();
        for stated in statements {
            by_person.entry(stated.statement.person).or_default().push(stated);
            if let Action::Found { root, .. } = stated.statement.action {
                standing.effective.insert(stated.id);
                arrivals.push_back(root);
            }
        }
        while let Some(root) = arrivals.pop_front() {
            if !standing.people.contains_key(&root.key) {
                let household =
                    standing.settle(root, &by_person.remove(&root.key).unwrap_or_default());
                arrivals.extend(&household.guests);
                standing.erasures.extend(&household.erasures);
                standing.people.insert(root.key, household);
            }
        }
        standing
    }

    fn settle(&mut self, first_root: PublicIdentity, statements: &[&Stated]) -> Household {
        let mut household = Household::after_latest_reset(first_root, statements);
        self.effective.extend(household.epoch);
        self.removals.extend(household.epoch);
        let epoch = household.epoch;
        let current = || statements.iter().filter(|stated| stated.epoch == epoch);

        // A key may be added twice, and then falls with either machine.
        let mut approvers: Vec<_> = household.approvers.values().copied().collect();
        let mut revocations = BTreeMap::<PublicKey, Vec<&Stated>>::new();
        for stated in current() {
            match &stated.statement.action {
                Action::AddApprover(approver) => approvers.push(*approver),
                Action::Revoke(keys) => {
                    self.removals.insert(stated.id);
                    keys.iter().for_each(|key| revocations.entry(*key).or_default().push(stated));
                }
                _ => continue,
            }
            self.effective.insert(stated.id);
        }
        for approver in approvers {
            household.approvers.insert(approver.key, approver);
            if let Some(of_machine) =
                approver.machine.and_then(|machine| revocations.get(&machine).cloned())
            {
                revocations.entry(approver.key).or_default().extend(of_machine);
            }
        }

        for stated in current() {
            let mut of_signer = revocations.get(&stated.signer).into_iter().flatten();
            if !of_signer.all(|revocation| revocation.past.contains(&stated.id)) {
                continue;
            }
            match &stated.statement.action {
                Action::Admit(node) => _ = household.nodes.entry(node.key).or_insert(*node),
                Action::AddPerson(root) => household.guests.push(*root),
                Action::Erase(secret) => _ = household.erasures.insert(*secret),
                _ => continue,
            }
            self.effective.insert(stated.id);
        }
        household.nodes.retain(|key, _| !revocations.contains_key(key));
        household.approvers.retain(|key, _| !revocations.contains_key(key));
        household
    }
}

impl Household {
    fn after_latest_reset(first_root: PublicIdentity, statements: &[&Stated]) -> Self {
        let mut household = Self {
            root: first_root,
            resets: 0,
            nodes: BTreeMap::new(),
            approvers: BTreeMap::new(),
            guests: Vec::new(),
            epoch: None,
            successions: 0,
            erasures: BTreeSet::new(),
        };
        for stated in statements {
            let Action::Reset { number, root, nodes, approvers, guests } = &stated.statement.action
            else {
                continue;
            };
            // A successor outranks any number that the root before it could still sign.
            if (stated.successions, *number, Some(stated.id))
                > (household.successions, household.resets, household.epoch)
            {
                household = Self {
                    root: *root,
                    resets: *number,
                    nodes: nodes.iter().map(|node| (node.key, *node)).collect(),
                    approvers: approvers.iter().map(|approver| (approver.key, *approver)).collect(),
                    guests: guests.clone(),
                    epoch: Some(stated.id),
                    successions: stated.successions,
                    erasures: stated.erasures.clone(),
                };
            }
        }
        household
    }
}
