//! One person's secrets, read straight from the log. The view is a cache, and must not decide what
//! opens. Secret events are flagged must-understand, so only those entries are read.

use std::collections::BTreeMap;

use agents_crdt::{
    Event, Unusable,
    job::Refusal,
    secret::{Signed, Version},
};
use agents_log::{LogError, Position, Replica, Versions, Writer, trust::Person};
use agents_shared::{Identity, PublicKey, Unopenable};

use crate::{History, Value, value};

/// The secrets that one node's owner has signed.
pub struct Vault {
    owner: Person,
    secrets: BTreeMap<String, History>,
    /// Why an entry that may replace a secret cannot be read.
    unreadable: Option<Unusable>,
    is_stranded: bool,
    read: usize,
    versions: Versions,
}

/// Why a secret does not open.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Closed {
    /// It was never set, or was deleted.
    Unknown,
    /// It is not sealed to this node.
    NotGranted,
    /// It was sealed wrongly.
    Garbled,
    /// A version that is now void replaced or deleted it.
    Superseded,
    /// An entry that might replace or delete it cannot be read.
    InDoubt(Unusable),
}

impl Vault {
    /// A vault that has read nothing yet.
    pub fn new(owner: Person) -> Self {
        let (secrets, versions) = Default::default();
        Self { owner, secrets, unreadable: None, is_stranded: false, read: 0, versions }
    }

    /// Reads what is new in the log.
    pub fn follow(&mut self, replica: &Replica, writer: &Writer) -> Result<(), LogError> {
        if self.versions != replica.versions() {
            *self = Self { versions: replica.versions(), ..Self::new(self.owner) };
        }
        let standing = replica.roster().standing();
        let own = standing.household(&self.owner);
        for &at in &replica.must_understand()[self.read..] {
            let entry = replica.read(at)?;
            let is_own = own.is_some_and(|it| it.nodes.contains_key(entry.author()));
            match Event::read(writer, &entry) {
                _ if entry.header().is_marked_by(standing.erasures()) => {}
                Ok((_, Event::Secret(signed))) => self.take(*signed, at, replica),
                // Only a machine that the owner can revoke may shut the vault, and only until then.
                Err(why) if is_own && replica.graph().counts(at) => self.unreadable = Some(why),
                _ => {}
            }
            self.read += 1;
        }
        self.is_stranded =
            replica.stranded().any(|entry| entry.map_or(true, |it| it.header().must_understand));
        Ok(())
    }

    /// Each secret that was ever set, by name.
    pub fn secrets(&self) -> &BTreeMap<String, History> {
        &self.secrets
    }

    /// The [heads](History::heads) of a secret, which are none if it was never set.
    pub fn heads(&self, name: &str) -> Vec<&Version> {
        let heads = self.secrets.get(name).map(History::heads).unwrap_or_default();
        heads.into_iter().map(|signed| &signed.version).collect()
    }

    /// See [`History::is_superseded`].
    pub fn is_superseded(&self, name: &str) -> bool {
        self.secrets.get(name).is_some_and(History::is_superseded)
    }

    /// The value in force.
    pub fn open(&self, name: &str, node: &Identity) -> Result<Value, Closed> {
        match self.unreadable.or(self.is_stranded.then_some(Unusable::Stranded)) {
            Some(why) => Err(Closed::InDoubt(why)),
            None if self.is_superseded(name) => Err(Closed::Superseded),
            None => open(self.heads(name).first().ok_or(Closed::Unknown)?, node),
        }
    }

    /// Every value that `node` was ever given under this name. It is for masking, and not for use.
    pub fn ever_given(&self, name: &str, node: &Identity) -> Vec<Value> {
        let versions = self.secrets.get(name).into_iter().flat_map(History::versions);
        versions.filter_map(|version| open(version, node).ok()).collect()
    }

    fn take(&mut self, signed: Signed, at: Position, replica: &Replica) {
        let (roster, approver) = (replica.roster(), &signed.approval.approver);
        if signed.version.space != replica.space() || !roster.ever_appointed(&self.owner, approver)
        {
            return;
        }
        let holds = match signed.check(&self.owner, roster) {
            Ok(()) => true,
            Err(Refusal::OtherBytes) => return,
            // Another person can name any key as an approver, a dismissed one too.
            Err(Refusal::NotAnApprover | Refusal::OtherOwner) => {
                self.outlives(approver, at, replica)
            }
            Err(_) => false,
        };
        let history = self.secrets.entry(signed.version.name.clone()).or_default();
        match holds && replica.graph().counts(at) {
            true => history.add(signed),
            false => history.add_void(signed.version),
        }
    }

    /// A secret outlives its approver if each statement that dismissed that approver had seen it.
    /// Otherwise a lost laptop would take the vault along, or bring back older values.
    fn outlives(&self, approver: &PublicKey, at: Position, replica: &Replica) -> bool {
        let (dismissals, graph) =
            (replica.roster().dismissals(&self.owner, approver), replica.graph());
        let has_seen = |id| graph.position(id).is_some_and(|it| graph.descends(it, at));
        !dismissals.is_empty() && dismissals.iter().all(has_seen)
    }
}

fn open(version: &Version, node: &Identity) -> Result<Value, Closed> {
    let sealed = version.value.as_ref().ok_or(Closed::Unknown)?;
    let envelope = sealed.envelope_for(&node.key()).ok_or(Closed::NotGranted)?;
    let context = value::context(version.space, &version.name);
    let key = node.sealing.open(&context, envelope);
    key.and_then(|key| Value::open(&key, &context, &sealed.ciphertext))
        .map_err(|Unopenable| Closed::Garbled)
}
