//! What roots and approvers sign. A statement is an entry of its own, authored by their key, so its
//! signature covers the space and its place in the graph and it cannot be replayed anywhere else.

use agents_shared::{
    Digest, EntryId, Identity, PublicIdentity, PublicKey, SigningKey, SpaceId, codec, limits,
};
use serde::{Deserialize, Serialize};

use super::Control;
use crate::{EntryError, ErasureSecret, Place, Verified};

/// A person, named for good by their first root key.
pub type Person = PublicKey;

/// A decision by one person.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    /// On whose behalf the signer acts.
    pub person: Person,
    /// The latest statements that the signer knew, which this one supersedes. Each is also a parent.
    pub heads: Vec<EntryId>,
    /// The decision.
    pub action: Action,
}

/// A key that approves, and the machine that is revoked along with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approver {
    /// The key.
    pub key: PublicKey,
    /// The node that stores it, if any does.
    pub machine: Option<PublicKey>,
}

/// The decisions that there are.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// A root starts a space.
    Found {
        /// The founder.
        root: PublicIdentity,
        /// Tells a person's spaces apart.
        salt: Digest,
    },
    /// A root makes an approver.
    AddApprover(Approver),
    /// A root lists the person's whole roster, and voids what was stated under earlier numbers.
    Reset {
        /// Higher than that of the reset before.
        number: u64,
        /// The root from here on: the same one, or a successor.
        root: PublicIdentity,
        /// Every node.
        nodes: Vec<PublicIdentity>,
        /// Every approver.
        approvers: Vec<Approver>,
        /// Everyone whom this person has let into the space.
        guests: Vec<PublicIdentity>,
    },
    /// An approver admits a node.
    Admit(PublicIdentity),
    /// An approver lets another person's root into the space.
    AddPerson(PublicIdentity),
    /// An approver revokes nodes and approvers of the same person.
    Revoke(Vec<PublicKey>),
    /// An approver has every body of a record dropped.
    Erase(ErasureSecret),
}

impl Action {
    /// The nodes that it names as members.
    pub fn nodes(&self) -> &[PublicIdentity] {
        match self {
            Self::Admit(node) => std::slice::from_ref(node),
            Self::Reset { nodes, .. } => nodes,
            _ => &[],
        }
    }
}

/// What a signer needs to know of the log. It lets a process that has no replica make a statement.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Context {
    /// The space.
    pub space: SpaceId,
    /// The latest statements.
    pub heads: Vec<EntryId>,
    /// The latest entries. A revocation keeps the revoked node's entries that these descend from.
    pub tips: Vec<EntryId>,
}

impl Context {
    /// Signs a statement.
    pub fn sign(
        self,
        key: &SigningKey,
        person: Person,
        action: Action,
    ) -> Result<Verified, EntryError> {
        let mut seen: Vec<_> =
            self.heads.iter().chain(&self.tips).copied().take(limits::PARENTS).collect();
        seen.sort();
        seen.dedup();
        let place = Place { space: Some(self.space), author: key.public(), previous: None, seen };
        sign(key, place, Statement { person, heads: self.heads, action })
    }
}

/// The first entry of a space.
pub fn found(root: &Identity, salt: Digest) -> Verified {
    let place = Place { space: None, author: root.key(), previous: None, seen: Vec::new() };
    let action = Action::Found { root: root.public(), salt };
    sign(&root.signing, place, Statement { person: root.key(), heads: Vec::new(), action })
        .expect("a founding entry is within every limit")
}

/// The first entry of a person's own space. It has no salt, so the recovery code alone names the space.
pub fn home_space(root: &Identity) -> (SpaceId, Verified) {
    let entry = found(root, Digest::default());
    (SpaceId(entry.id().0), entry)
}

fn sign(key: &SigningKey, place: Place, statement: Statement) -> Result<Verified, EntryError> {
    let control = Control::Statement(statement);
    Verified::sign(key, place, control.class(), false, &codec::encode(&control))
}
