//! Writes to a node's log with the node's own key, as a faulty or hostile program on it could.

use agents_api::Home;
use agents_crdt::Event;
use agents_daemon::stored::{Membership, Stored};
use agents_log::{
    Draft, Space, Writer, now,
    trust::{Action, Person},
};
use agents_shared::{Identity, LockedKey, SigningKey};

use crate::{Machine, PASSPHRASE};

/// Has a machine's home while its daemon is stopped. The next command there sends on what was written.
pub struct Rogue {
    home: Home,
    /// The machine's keys.
    pub identity: Identity,
    /// Whom it obeys.
    pub owner: Person,
    /// Its log.
    pub space: Space,
    /// Its hand on the log.
    pub writer: Writer,
}

impl Rogue {
    /// Stops the daemon and takes over.
    pub fn on(machine: &Machine) -> Self {
        machine.stop();
        let home = Home::at(machine.home.clone());
        let membership = Membership::of(&home).unwrap();
        let space = Space::open(membership.space, &home.space(&membership.space)).unwrap();
        let identity = Identity::from_seed(&membership.seed);
        Self {
            home,
            writer: Writer::new(identity.clone()),
            identity,
            owner: membership.owner,
            space,
        }
    }

    /// The machine's approver, for someone who knows the passphrase.
    pub fn approver(&self) -> SigningKey {
        SigningKey::from_seed(
            &LockedKey::load(&self.home).unwrap().unwrap().unlock(PASSPHRASE).unwrap(),
        )
    }

    /// Writes an event.
    pub fn write(&mut self, event: &Event) {
        self.write_draft(event.draft(now()));
    }

    /// Writes any body.
    pub fn write_draft(&mut self, draft: Draft) {
        self.writer.write(&mut self.space.replica(), &mut rand::rng(), draft).unwrap();
    }

    /// Signs a statement.
    pub fn state(&self, key: &SigningKey, person: Person, action: Action) {
        let mut replica = self.space.replica();
        let entry = replica.context().sign(key, person, action).unwrap();
        replica.insert(entry).unwrap();
    }
}

impl Drop for Rogue {
    fn drop(&mut self) {
        self.space.commit();
    }
}
