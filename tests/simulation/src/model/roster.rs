//! The trust rules, as the design words them.

use std::collections::{BTreeMap, BTreeSet};

use agents_log::{
    ErasureSecret,
    trust::{Action, Approver, Person, Statement},
};
use agents_shared::{EntryId, PublicKey};

/// A statement, with what follows from its own past.
pub(super) struct Said {
    pub(super) id: EntryId,
    pub(super) action: Action,
    pub(super) authorized: bool,
    signer: PublicKey,
    person: Person,
    past: BTreeSet<EntryId>,
    /// The person's part of the roster as the signer knew it.
    then: Household,
}

#[derive(Default, Clone)]
pub(crate) struct Household {
    pub(crate) nodes: BTreeSet<PublicKey>,
    pub(crate) approvers: BTreeSet<PublicKey>,
    pub(crate) root: Option<PublicKey>,
    reset: Option<Rank>,
    erasures: BTreeSet<ErasureSecret>,
}

/// Orders resets: changes of root, then the number, then the id.
type Rank = (u32, u64, EntryId);

#[derive(Default)]
pub(crate) struct Roster {
    pub(crate) households: BTreeMap<Person, Household>,
    pub(crate) in_force: BTreeSet<EntryId>,
}

impl Said {
    pub(super) fn new(
        id: EntryId,
        signer: PublicKey,
        Statement { person, heads, action }: Statement,
        earlier: &BTreeMap<EntryId, Said>,
    ) -> Self {
        let past: BTreeSet<_> = heads
            .iter()
            .flat_map(|head| earlier[head].past.iter().chain([head]))
            .copied()
            .collect();
        let mut roster = Roster::of(&past.iter().map(|id| &earlier[id]).collect::<Vec<_>>());
        let then = roster.households.remove(&person).unwrap_or_default();
        let authorized = match &action {
            Action::Found { root, .. } => signer == root.key,
            Action::AddApprover(_) => then.root == Some(signer),
            Action::Reset { number, .. } => {
                then.root == Some(signer) && *number > then.reset.unwrap_or_default().1
            }
            _ => then.approvers.contains(&signer),
        };
        Self { id, action, authorized, signer, person, past, then }
    }

    fn rank(&self) -> Option<Rank> {
        let Action::Reset { number, root, .. } = &self.action else { return None };
        let handed_over = u32::from(self.then.root != Some(root.key));
        Some((self.then.reset.unwrap_or_default().0 + handed_over, *number, self.id))
    }
}

impl Roster {
    pub(super) fn of(statements: &[&Said]) -> Self {
        let mut roster = Self::default();
        for said in statements.iter().filter(|said| matches!(said.action, Action::Found { .. })) {
            roster.in_force.insert(said.id);
            roster.let_in(said.person, statements);
        }
        roster
    }

    pub(crate) fn is_node(&self, key: &PublicKey) -> bool {
        self.households.values().any(|household| household.nodes.contains(key))
    }

    pub(crate) fn erasures(&self) -> impl Iterator<Item = &ErasureSecret> {
        self.households.values().flat_map(|household| &household.erasures)
    }

    fn let_in(&mut self, person: Person, all: &[&Said]) {
        if self.households.contains_key(&person) {
            return;
        }
        let own = || all.iter().copied().filter(|said| said.person == person);
        let reset = own().filter(|said| said.rank().is_some()).max_by_key(|said| said.rank());
        let rank = reset.and_then(Said::rank);
        let under_it = own().filter(|said| said.then.reset == rank && said.rank().is_none());
        let current: Vec<_> = under_it.chain(reset).collect();

        let approvers: Vec<Approver> = current
            .iter()
            .flat_map(|said| match &said.action {
                Action::AddApprover(approver) => vec![*approver],
                Action::Reset { approvers, .. } => approvers.clone(),
                _ => vec![],
            })
            .collect();
        let revokes = |said: &Said, key: &PublicKey| {
            let Action::Revoke(keys) = &said.action else { return false };
            let mut machines = approvers.iter().filter(|a| a.key == *key).filter_map(|a| a.machine);
            keys.contains(key) || machines.any(|machine| keys.contains(&machine))
        };
        let is_revoked = |key: &PublicKey| current.iter().any(|said| revokes(said, key));

        let mut household = Household { root: Some(person), reset: rank, ..Household::default() };
        let mut guests = Vec::new();
        for said in &current {
            let behind_the_back_of =
                |other: &&Said| revokes(other, &said.signer) && !other.past.contains(&said.id);
            if !matches!(said.action, Action::Revoke(_)) && current.iter().any(behind_the_back_of) {
                continue;
            }
            self.in_force.insert(said.id);
            household.nodes.extend(said.action.nodes().iter().map(|node| node.key));
            match &said.action {
                Action::AddPerson(root) => guests.push(root.key),
                Action::Erase(secret) => _ = household.erasures.insert(*secret),
                Action::Reset { root, guests: listed, .. } => {
                    household.root = Some(root.key);
                    household.erasures.extend(&said.then.erasures);
                    guests.extend(listed.iter().map(|root| root.key));
                }
                _ => {}
            }
        }
        household.nodes.retain(|key| !is_revoked(key));
        household.approvers =
            approvers.iter().map(|a| a.key).filter(|key| !is_revoked(key)).collect();
        self.households.insert(person, household);
        guests.into_iter().for_each(|guest| self.let_in(guest, all));
    }
}
