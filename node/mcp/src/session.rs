//! What the server knows of its one client, and its way to the daemon.

use std::collections::BTreeSet;

use agents_api::{Caller, Client, Home, Operation, Origin, Result, task::LostClaims};
use agents_shared::RecordId;

use crate::{Pack, handover::Handover};

/// Characters of a client's name that are kept.
const NAME: usize = 40;

pub(crate) struct Session {
    pub(crate) home: Home,
    pub(crate) pack: Pack,
    /// The claims made here whose loss has not been reported, each with its claimant.
    pub(crate) claims: BTreeSet<(RecordId, String)>,
    pub(crate) handover: Handover,
    pub(crate) origin: Origin,
    /// Tells this server's claims from those of another with the same client.
    mark: String,
}

impl Session {
    pub(crate) fn new(home: Home, pack: Pack) -> Self {
        let origin = Origin { caller: Caller::Mcp, ..Origin::here() };
        let mark = RecordId::random(&mut rand::rng()).short();
        Self { home, pack, claims: BTreeSet::new(), handover: Handover::default(), origin, mark }
    }

    /// Takes the client's name, unless it has given one before.
    pub(crate) fn introduce(&mut self, name: &str) {
        self.origin.agent.get_or_insert_with(|| {
            let plain = name.trim().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            if plain.is_empty() { "agent".into() } else { plain.chars().take(NAME).collect() }
        });
    }

    /// The name under which it claims tasks by default.
    pub(crate) fn claimant(&self) -> String {
        format!("{}-{}", self.origin.agent.as_deref().unwrap_or_default(), self.mark)
    }

    /// Each operation has a connection of its own, so a daemon may restart between any two, and
    /// nothing ever needs to be sent twice.
    pub(crate) fn call<O: Operation>(&self, operation: &O) -> Result<O::Reply> {
        self.connect()?.call(operation)
    }

    pub(crate) fn connect(&self) -> Result<Client> {
        let mut client = Client::start(&self.home)?;
        client.origin.clone_from(&self.origin);
        Ok(client)
    }

    /// Says once, of each claim made here, that it lost to one from another machine.
    pub(crate) fn newly_lost_claims(&mut self) -> Vec<String> {
        if self.claims.is_empty() {
            return Vec::new();
        }
        // If this fails, the next call asks again.
        let mut lost = self.call(&LostClaims {}).unwrap_or_default();
        lost.retain(|it| self.claims.remove(&(it.task.id, it.lost.by.clone())));
        lost.iter().map(ToString::to_string).collect()
    }
}
