//! One machine with a home on it.

use std::collections::BTreeSet;

use agents_crdt::{
    Ledger,
    view::{MemoryStore, View},
};
use agents_log::{Writer, trust::Context};
use agents_runner::{Docket, gate::Here};
use agents_shared::{Identity, JobId, Millis, SigningKey};

use crate::{Checked, Storage, storage::Image};

/// A node: the parts that its daemon holds, and what lies in its home.
pub struct Node {
    /// Its log.
    pub storage: Storage,
    /// Its keys and its view.
    pub ledger: Ledger,
    /// Its jobs.
    pub docket: Docket,
    /// What it knows of itself.
    pub here: Here,
    /// Its secret keys.
    pub identity: Identity,
    /// The approver key that its owner keeps on it.
    pub approver: Option<SigningKey>,
    /// How far its clock is ahead.
    pub clock_error: i64,
    /// It signs garbage, so nothing is promised about its own view.
    pub(crate) rogue: bool,
    pub(crate) taken: BTreeSet<JobId>,
    pub(crate) backup: Option<(Image, BTreeSet<JobId>)>,
    /// The log as it was when the node joined, for statements that claim to be from then.
    pub(crate) first_context: Option<Context>,
}

impl Node {
    pub(crate) fn new(identity: Identity, here: Here, storage: Storage) -> Checked<Self> {
        Ok(Self {
            storage,
            ledger: empty_ledger(&identity)?,
            docket: Docket::new(here),
            here,
            identity,
            approver: None,
            clock_error: 0,
            rogue: false,
            taken: BTreeSet::new(),
            backup: None,
            first_context: None,
        })
    }

    /// Forgets all that is not on its disk.
    pub(crate) fn restart(&mut self) -> Checked {
        (self.ledger, self.docket) = (empty_ledger(&self.identity)?, Docket::new(self.here));
        Ok(())
    }

    pub(crate) fn clock(&self, true_time: Millis) -> Millis {
        true_time.saturating_add_signed(self.clock_error)
    }
}

fn empty_ledger(identity: &Identity) -> Checked<Ledger> {
    let view = View::open(MemoryStore::default(), false)?;
    Ok(Ledger { writer: Writer::new(identity.clone()), view })
}
