//! A version of a secret, as an approver signs it. The view holds nothing of it: `agents-vault`
//! reads these events straight from the log.

use agents_log::trust::{Context, Person, Roster};
use agents_shared::{
    Digest, Domain, Envelope, Millis, PublicKey, SigningKey, SpaceId, codec, limits,
};
use serde::{Deserialize, Serialize};

use crate::job::{Approval, Refusal};

/// What is signed: a new value, the same value for more machines, or a deletion.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    /// The space.
    pub space: SpaceId,
    /// Tells two deletions apart, and keeps the id from giving the name away.
    pub nonce: Digest,
    /// The secret, and the variable that holds it.
    pub name: String,
    /// Rises with each new value and each deletion, and not with a grant.
    pub number: u64,
    /// The versions that it replaces.
    pub previous: Vec<Digest>,
    /// Absent in a deletion.
    pub value: Option<Sealed>,
}

/// A value under a key of its own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sealed {
    /// The value.
    pub ciphertext: Vec<u8>,
    /// The key, for the owner's root.
    pub recovery: Envelope,
    /// The key, for each node that was granted it.
    pub nodes: Vec<(PublicKey, Envelope)>,
}

/// The event: a version and an approver's signature over it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signed {
    /// What was signed.
    pub version: Version,
    /// By whom, and when.
    pub approval: Approval,
}

impl Version {
    /// Its hash.
    pub fn id(&self) -> Digest {
        Digest::derive("agents secret version v1", &codec::encode(self))
    }

    /// The nodes that can open it.
    pub fn holders(&self) -> impl Iterator<Item = &PublicKey> {
        self.value.iter().flat_map(|sealed| &sealed.nodes).map(|(node, _)| node)
    }

    /// Signs it.
    pub fn sign(self, key: &SigningKey, context: Context, signed_at: Millis) -> Signed {
        let approval = Approval::over(key, Domain::Secret, &self.id(), context, signed_at);
        Signed { version: self, approval }
    }
}

impl Sealed {
    /// The key as it was sealed to `node`, if it was.
    pub fn envelope_for(&self, node: &PublicKey) -> Option<&Envelope> {
        self.nodes.iter().find(|(holder, _)| holder == node).map(|(_, envelope)| envelope)
    }
}

impl Signed {
    /// Checks that a present approver of `owner` signed exactly this version.
    pub fn check(&self, owner: &Person, roster: &Roster) -> Result<(), Refusal> {
        self.approval.check_over(Domain::Secret, &self.version.id(), owner, roster)
    }

    pub(crate) fn is_well_formed(&self) -> bool {
        is_name(&self.version.name)
    }
}

/// Whether a shell can read a variable of this name, and it is none of this program's own.
pub fn is_name(name: &str) -> bool {
    name.len() <= limits::NAME
        && name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|any| any.is_ascii_alphanumeric() || any == '_')
        && !name.starts_with("AGENTS_")
}
