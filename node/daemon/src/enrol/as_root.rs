//! Acting on a space with the root key, while no daemon has the home.

use std::sync::Arc;

use agents_api::{Failure, Home, Result};
use agents_crdt::{
    Ledger,
    view::{MemoryStore, View},
};
use agents_log::{
    Space, Verified, Writer,
    net::{NetError, RelayTicket, Visit},
    trust::{Action, Approver, Household},
};
use agents_shared::{Identity, LockedKey, PublicKey, SecretKey, SigningKey, SpaceId};

use crate::{
    config::{Config, Network},
    stored::{Contacts, Membership, Stored},
};

/// Resets the roster to this machine, with a new approver, and the machines in `keep`. The caller
/// holds the home's lock.
///
/// It speaks to the relays as the root, since they turn this machine away if it was revoked. Returns
/// those that it could not tell.
pub async fn reset(
    home: &Home,
    root: &Identity,
    passphrase: &str,
    keep: &[PublicKey],
) -> Result<Vec<String>> {
    let (membership, relays) =
        (Membership::of(home)?, Contacts::load(home)?.unwrap_or_default().relays);
    let owner = AsRoot::open(home, membership.space, root, Config::load(home)?.network)?;
    for relay in &relays {
        let _ = owner.exchange(relay).await;
    }
    owner.reset_to(&Identity::from_seed(&membership.seed), passphrase, keep)?.save(home)?;
    let mut untold = Vec::new();
    for relay in &relays {
        untold.extend(
            owner.exchange(relay).await.err().map(|error| format!("{}: {error}", relay.url)),
        );
    }
    Ok(untold)
}

pub(super) struct AsRoot {
    space: Arc<Space>,
    root: Identity,
    network: Network,
}

impl AsRoot {
    pub(super) fn open(
        home: &Home,
        space: SpaceId,
        root: &Identity,
        network: Network,
    ) -> Result<Self> {
        Ok(Self {
            space: Arc::new(Space::open(space, &home.space(&space))?),
            root: root.clone(),
            network,
        })
    }

    pub(super) fn space(&self) -> &Space {
        &self.space
    }

    pub(super) fn insert(&self, entry: Verified) -> Result<()> {
        self.space.replica().insert(entry)?;
        self.space.commit();
        Ok(())
    }

    /// Syncs once with a relay.
    pub(super) async fn exchange(&self, relay: &RelayTicket) -> std::result::Result<(), NetError> {
        let visit = Visit::start(
            relay,
            self.network.dialing_socket(),
            self.space.clone(),
            &self.root.signing,
        )
        .await?;
        let link = visit.link.clone();
        tokio::select! {
            error = visit.run(Arc::new(())) => Err(error),
            level = link.level() => level,
        }
    }

    /// Admits `node` with an approver of its own, and revokes the machines that it `replaces`.
    pub(super) fn add_machine(
        &self,
        node: &Identity,
        passphrase: &str,
        replaces: Vec<PublicKey>,
    ) -> Result<LockedKey> {
        let (signer, approver, locked) = new_approver(node, passphrase);
        self.state(&self.root.signing, Action::AddApprover(approver))?;
        self.state(&signer, Action::Admit(node.public()))?;
        if !replaces.is_empty() {
            self.state(&signer, Action::Revoke(replaces))?;
        }
        self.hand_keys_to(node)?;
        Ok(locked)
    }

    pub(super) fn reset_to(
        &self,
        node: &Identity,
        passphrase: &str,
        keep: &[PublicKey],
    ) -> Result<LockedKey> {
        let (_, approver, locked) = new_approver(node, passphrase);
        let (_, household) = self.household()?;
        let is_kept = |key: &PublicKey| keep.contains(key) && *key != node.key();
        let nodes = household
            .nodes
            .into_values()
            .filter(|other| is_kept(&other.key))
            .chain([node.public()]);
        let approvers = household
            .approvers
            .into_values()
            .filter(|other| other.machine.as_ref().is_some_and(is_kept))
            .chain([approver]);
        let (number, root, guests) = (household.resets + 1, household.root, household.guests);
        self.state(
            &self.root.signing,
            Action::Reset {
                number,
                root,
                nodes: nodes.collect(),
                approvers: approvers.collect(),
                guests,
            },
        )?;
        self.hand_keys_to(node)?;
        Ok(locked)
    }

    pub(super) fn machines_named(&self, name: &str) -> Result<Vec<PublicKey>> {
        let (_, household) = self.household()?;
        let mut ledger = Ledger {
            writer: Writer::new(self.root.clone()),
            view: View::open(MemoryStore::default(), false)?,
        };
        ledger.catch_up(&self.space.replica())?;
        Ok(household
            .nodes
            .into_keys()
            .filter(|key| ledger.view.machine(key).is_some_and(|machine| machine.name == name))
            .collect())
    }

    fn household(&self) -> Result<(PublicKey, Household)> {
        let replica = self.space.replica();
        let found = replica
            .roster()
            .standing()
            .people()
            .find(|(_, household)| household.root == self.root.public());
        let found = found.map(|(person, household)| (*person, household.clone()));
        found.ok_or_else(|| {
            Failure::new(
                "the recovery code is not this space's",
                "use the code that `agents node enable` showed on your first machine",
            )
        })
    }

    fn state(&self, key: &SigningKey, action: Action) -> Result<()> {
        let (person, _) = self.household()?;
        let context = self.space.replica().context();
        self.insert(context.sign(key, person, action)?)
    }

    /// Every space key was sealed to the root, so the root can pass them all on.
    fn hand_keys_to(&self, node: &Identity) -> Result<()> {
        let mut writer = Writer::new(node.clone());
        writer.inherit(self.root.clone(), &self.space.replica());
        writer.share_keys(&mut self.space.replica(), &mut rand::rng())?;
        self.space.commit();
        Ok(())
    }
}

fn new_approver(node: &Identity, passphrase: &str) -> (SigningKey, Approver, LockedKey) {
    let seed = SecretKey::generate(&mut rand::rng());
    let locked = LockedKey::lock(&mut rand::rng(), &seed, passphrase);
    (SigningKey::from_seed(&seed), Approver { key: locked.key, machine: Some(node.key()) }, locked)
}
