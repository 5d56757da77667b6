//! All statements of a space, and the check that lets a new one in.

use std::collections::{BTreeMap, BTreeSet};

use agents_shared::{EntryId, PublicKey};

use super::{Action, Approver, Person, Standing, Statement, TrustError};
use crate::{Entry, ErasureSecret};

/// A statement that was authorized in its own past.
#[derive(Debug)]
pub(crate) struct Stated {
    pub(super) id: EntryId,
    pub(super) signer: PublicKey,
    pub(super) statement: Statement,
    /// Every statement that it descends from.
    pub(super) past: BTreeSet<EntryId>,
    /// The reset that it was made under.
    pub(super) epoch: Option<EntryId>,
    /// For a reset: how often the root has changed hands, this time included.
    pub(super) successions: u32,
    /// For a reset: the erasures that held when it was made, which it does not void.
    pub(super) erasures: BTreeSet<ErasureSecret>,
}

impl Stated {
    fn appoints(&self, approver: &PublicKey) -> Option<Approver> {
        let named = match &self.statement.action {
            Action::AddApprover(one) => std::slice::from_ref(one),
            Action::Reset { approvers, .. } => approvers,
            _ => &[],
        };
        named.iter().copied().find(|it| it.key == *approver)
    }
}

/// The statements, and what they add up to.
#[derive(Debug, Default)]
pub struct Roster {
    statements: BTreeMap<EntryId, Stated>,
    ever_admitted: BTreeSet<PublicKey>,
    standing: Standing,
}

impl Roster {
    /// Who is a member now.
    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    /// Whether this node was admitted once and is not a member now.
    pub fn is_revoked(&self, node: &PublicKey) -> bool {
        self.ever_admitted.contains(node) && !self.standing.is_node(node)
    }

    /// Every node that a statement names, revoked ones included.
    pub fn ever_admitted(&self) -> &BTreeSet<PublicKey> {
        &self.ever_admitted
    }

    /// Whether this entry is a statement that this roster holds.
    pub fn contains(&self, id: &EntryId) -> bool {
        self.statements.contains_key(id)
    }

    /// Whether `person` ever made this key an approver, with effect or without.
    pub fn ever_appointed(&self, person: &Person, approver: &PublicKey) -> bool {
        self.made_for(person).any(|stated| stated.appoints(approver).is_some())
    }

    /// The statements that ended `approver`'s right to sign for `person`: revocations of it or of its
    /// machine, and resets that leave it out. There are none if it never had that right.
    pub fn dismissals(&self, person: &Person, approver: &PublicKey) -> Vec<EntryId> {
        let reset = self.standing.household(person).and_then(|it| self.statements.get(&it.epoch?));
        // A revoked key can backdate a statement at any time, but not into the past of a reset.
        let holds = |stated: &&Stated| {
            self.standing.effective().contains(&stated.id)
                || reset.is_some_and(|reset| reset.past.contains(&stated.id))
        };
        let own = || self.made_for(person).filter(holds);
        let appointments =
            Vec::from_iter(own().filter_map(|it| Some((it, it.appoints(approver)?))));
        let falls_with = |key: &PublicKey| {
            key == approver || appointments.iter().any(|(_, it)| it.machine == Some(*key))
        };
        let dismisses = |stated: &&Stated| match &stated.statement.action {
            _ if appointments.iter().any(|(later, _)| later.past.contains(&stated.id)) => false,
            Action::Revoke(keys) => keys.iter().any(falls_with),
            Action::Reset { .. } => stated.appoints(approver).is_none(),
            _ => false,
        };
        own().filter(|_| !appointments.is_empty()).filter(dismisses).map(|it| it.id).collect()
    }

    /// The statements that no other supersedes, among those for which `include` holds.
    pub(crate) fn heads(&self, include: impl Fn(&EntryId) -> bool) -> Vec<EntryId> {
        let included = || self.statements.values().filter(|stated| include(&stated.id));
        let superseded: BTreeSet<_> =
            included().flat_map(|stated| &stated.statement.heads).collect();
        included().map(|stated| stated.id).filter(|id| !superseded.contains(id)).collect()
    }

    /// Whether the statement `id` names `node` as a member, with effect or without.
    pub(crate) fn admits(&self, id: &EntryId, node: &PublicKey) -> bool {
        self.statements
            .get(id)
            .is_some_and(|stated| stated.statement.action.nodes().iter().any(|n| n.key == *node))
    }

    /// Checks a statement against the roster as its signer knew it.
    pub(crate) fn authorize(
        &self,
        entry: &Entry,
        statement: Statement,
    ) -> Result<Stated, TrustError> {
        let place = &entry.header().place;
        let founds = matches!(statement.action, Action::Found { .. });
        if place.previous.is_some()
            || founds != place.space.is_none()
            || (founds && !place.seen.is_empty())
        {
            return Err(TrustError::Malformed);
        }
        let mut past = BTreeSet::new();
        for head in &statement.heads {
            let stated = self
                .statements
                .get(head)
                .filter(|_| place.seen.contains(head))
                .ok_or(TrustError::Malformed)?;
            past.insert(*head);
            past.extend(&stated.past);
        }
        let then = Standing::of(past.iter().map(|id| &self.statements[id]));
        let (id, signer) = (entry.id(), place.author);
        let mut stated = Stated {
            id,
            signer,
            statement,
            past,
            epoch: None,
            successions: 0,
            erasures: BTreeSet::new(),
        };

        if let Action::Found { root, .. } = &stated.statement.action {
            let self_signed = root.key == signer && stated.statement.person == signer;
            return self_signed.then_some(stated).ok_or(TrustError::NotAuthorized);
        }
        let household =
            then.household(&stated.statement.person).ok_or(TrustError::NotAuthorized)?;
        let authorized = match &stated.statement.action {
            Action::AddApprover(_) | Action::Reset { .. } => signer == household.root.key,
            _ => household.approvers.contains_key(&signer),
        };
        if !authorized {
            return Err(TrustError::NotAuthorized);
        }
        if let Action::Reset { number, root, .. } = &stated.statement.action {
            if *number <= household.resets {
                return Err(TrustError::StaleReset);
            }
            stated.successions = household.successions + u32::from(*root != household.root);
            stated.erasures = household.erasures.clone();
        }
        stated.epoch = household.epoch;
        Ok(stated)
    }

    fn made_for(&self, person: &Person) -> impl Iterator<Item = &Stated> {
        self.statements.values().filter(move |stated| stated.statement.person == *person)
    }

    pub(crate) fn insert(&mut self, stated: Stated) {
        self.ever_admitted.extend(stated.statement.action.nodes().iter().map(|node| node.key));
        self.statements.insert(stated.id, stated);
        self.standing = Standing::of(self.statements.values());
    }
}
