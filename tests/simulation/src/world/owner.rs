//! What people do with their approver keys and recovery codes.
//!
//! Each statement gives nothing if the node refuses it, as when the approver is known to be revoked.

use agents_crdt::Error;
use agents_log::{
    ErasureSecret, LogError,
    trust::{Action, Approver, Context, Household, Person},
};
use agents_shared::{EntryId, Identity, SigningKey};

use super::{Id, World, name};
use crate::Checked;

impl World {
    /// Pairs a new node of the same person with `inviter`.
    pub fn join(&mut self, inviter: Id) -> Checked<Id> {
        let id = self.new_node(self.nodes[inviter].here.owner)?;
        self.admit(inviter, id)?;
        self.hand_over_log(inviter, id)?;
        Ok(id)
    }

    /// The same, with an approver key on the new node.
    pub fn join_as_approver(&mut self, inviter: Id) -> Checked<Id> {
        let id = self.new_node(self.nodes[inviter].here.owner)?;
        self.admit(inviter, id)?;
        self.add_approver(inviter, id)?;
        self.hand_over_log(inviter, id)?;
        Ok(id)
    }

    /// Lets another person in, with one node that holds an approver key.
    pub fn invite_person(&mut self, host: Id) -> Checked<Id> {
        let root = Identity::generate(&mut self.rng);
        let id = self.new_node(root.key())?;
        self.approver_states(host, "owner: let a person in", Action::AddPerson(root.public()))?;
        self.roots.insert(root.key(), vec![root]);
        self.hand_over_log(host, id)?;
        self.add_approver(id, id)?;
        self.admit(id, id)?;
        Ok(id)
    }

    /// The approver on `by` admits `node`.
    pub fn admit(&mut self, by: Id, node: Id) -> Checked<Option<EntryId>> {
        self.approver_states(by, "owner: admit", Action::Admit(self.nodes[node].identity.public()))
    }

    /// The approver on `by` revokes `node`, and with it the approver there.
    pub fn revoke(&mut self, by: Id, node: Id) -> Checked<Option<EntryId>> {
        self.approver_states(by, "owner: revoke", Action::Revoke(vec![self.nodes[node].here.node]))
    }

    /// The approver on `by` erases the task or job with this id.
    pub fn erase(&mut self, by: Id, subject: &[u8]) -> Checked<Option<EntryId>> {
        self.approver_states(by, "owner: erase", Action::Erase(ErasureSecret::of(subject)))
    }

    /// With the recovery code typed in at `at`, puts a new approver key on `node`.
    pub fn add_approver(&mut self, at: Id, node: Id) -> Checked<Option<EntryId>> {
        let key = Identity::generate(&mut self.rng).signing;
        let approver = Approver { key: key.public(), machine: Some(self.nodes[node].here.node) };
        self.nodes[node].approver = Some(key);
        self.root_states(at, "owner: add an approver", Action::AddApprover(approver))
    }

    /// With the recovery code typed in at `at`, resets the roster to `nodes` and their approvers.
    /// Guests stay.
    pub fn reset(&mut self, at: Id, nodes: &[Id], successor: bool) -> Checked<Option<EntryId>> {
        let Some(household) = self.household(at).cloned() else { return Ok(None) };
        let mut root = household.root;
        if successor {
            let next = Identity::generate(&mut self.rng);
            root = next.public();
            self.roots.entry(self.nodes[at].here.owner).or_default().push(next);
        }
        let listed = || nodes.iter().map(|&id| &self.nodes[id]);
        let approvers = listed().filter_map(|node| {
            Some(Approver { key: node.approver.as_ref()?.public(), machine: Some(node.here.node) })
        });
        let reset = Action::Reset {
            number: household.resets + 1,
            root,
            nodes: listed().map(|node| node.identity.public()).collect(),
            approvers: approvers.collect(),
            guests: household.guests,
        };
        self.root_states(
            at,
            if successor { "owner: reset to a new root" } else { "owner: reset" },
            reset,
        )
    }

    /// Every root that the owner of `node` has had, the first one first.
    pub fn roots(&self, node: Id) -> &[Identity] {
        &self.roots[&self.nodes[node].here.owner]
    }

    /// Signs a statement with any key and on any past, and offers it to `at`.
    pub fn state(
        &mut self,
        at: Id,
        context: Context,
        key: &SigningKey,
        person: Person,
        action: Action,
    ) -> Checked<Option<EntryId>> {
        let entry = context.sign(key, person, action)?;
        let id = entry.id();
        let stated = self.act(at, |_, replica, _, _| match replica.insert(entry) {
            Err(LogError::Trust(_) | LogError::MissingParent(_)) => Ok(None),
            inserted => inserted.map(|_| Some(id)).map_err(Error::from),
        })?;
        Ok(stated.flatten())
    }

    fn approver_states(
        &mut self,
        at: Id,
        kind: &'static str,
        action: Action,
    ) -> Checked<Option<EntryId>> {
        let key = self.nodes[at].approver.clone();
        key.map_or(Ok(None), |key| self.states_now(at, &key, kind, action))
    }

    fn root_states(
        &mut self,
        at: Id,
        kind: &'static str,
        action: Action,
    ) -> Checked<Option<EntryId>> {
        let in_force = self.household(at).map(|household| household.root.key);
        let root = self.roots(at).iter().find(|root| Some(root.key()) == in_force).cloned();
        root.map_or(Ok(None), |root| self.states_now(at, &root.signing, kind, action))
    }

    fn states_now(
        &mut self,
        at: Id,
        key: &SigningKey,
        kind: &'static str,
        action: Action,
    ) -> Checked<Option<EntryId>> {
        let is_named = |&id: &Id| match &action {
            Action::Revoke(keys) => keys.contains(&self.nodes[id].here.node),
            other => other.nodes().contains(&self.nodes[id].identity.public()),
        };
        let named: Vec<_> = (0..self.nodes.len()).filter(is_named).map(name).collect();
        let stated =
            self.state(at, self.replica(at).context(), key, self.nodes[at].here.owner, action)?;
        if let Some(id) = stated {
            self.note(at, kind, format_args!("{} in {id:?}", named.join(", ")));
        }
        Ok(stated)
    }

    fn household(&self, at: Id) -> Option<&Household> {
        self.replica(at).roster().standing().household(&self.nodes[at].here.owner)
    }

    /// Pairing ends with the new node holding the inviter's log.
    fn hand_over_log(&mut self, inviter: Id, id: Id) -> Checked {
        self.commit(inviter)?;
        self.boot(id, self.storage(inviter).image(0))?;
        self.nodes[id].first_context = Some(self.replica(id).context());
        Ok(())
    }
}
