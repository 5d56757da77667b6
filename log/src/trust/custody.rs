//! Who holds which space key, as far as the log shows.

use std::collections::BTreeSet;

use agents_shared::{Envelope, KeyId, PublicKey};
use serde::{Deserialize, Serialize};

use super::{Era, Standing};

/// One space key, sealed to some members.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    /// The key.
    pub key: KeyId,
    /// The era in which its author takes it for clean, if in any.
    pub era: Era,
    /// The key for each recipient.
    pub envelopes: Vec<(PublicKey, Envelope)>,
}

impl Grant {
    /// What is sealed to `member`.
    pub fn envelope_for(&self, member: &PublicKey) -> Option<&Envelope> {
        self.envelopes
            .iter()
            .find(|(recipient, _)| recipient == member)
            .map(|(_, envelope)| envelope)
    }
}

/// Every grant with its author, and every complaint about one.
#[derive(Debug, Default)]
pub struct Custody {
    pub(crate) grants: Vec<(PublicKey, Grant)>,
    pub(crate) lacking: BTreeSet<(KeyId, PublicKey)>,
}

impl Custody {
    /// Whether nobody outside the roster can have `key`.
    ///
    /// Knowing its holders is not enough: a grant to a revoked node may still be on its way here.
    /// But whoever has a key of this era has seen every revocation, and makes no such grant.
    pub fn is_clean(&self, key: &KeyId, standing: &Standing) -> bool {
        let era = standing.era();
        self.grants_of(key).next().is_some()
            && self.grants_of(key).all(|(author, grant)| {
                let mut holders =
                    grant.envelopes.iter().map(|(recipient, _)| recipient).chain([author]);
                grant.era == era && holders.all(|holder| standing.is_reader(holder))
            })
    }

    /// Whether `holder` should seal `key` to `member`. Another member's word that it did so is taken
    /// until `member` complains; a revoked node's is not.
    pub(crate) fn owes(
        &self,
        holder: &PublicKey,
        key: &KeyId,
        member: &PublicKey,
        standing: &Standing,
    ) -> bool {
        let complained = self.lacking.contains(&(*key, *member));
        !self.grants_of(key).any(|(author, grant)| {
            let believed = author == holder || (!complained && standing.is_node(author));
            believed && grant.envelope_for(member).is_some()
        })
    }

    /// Whether `holder` itself has sealed `key` to `member`.
    pub(crate) fn has_sealed(&self, holder: &PublicKey, key: &KeyId, member: &PublicKey) -> bool {
        self.grants_of(key)
            .any(|(author, grant)| author == holder && grant.envelope_for(member).is_some())
    }

    fn grants_of(&self, key: &KeyId) -> impl Iterator<Item = &(PublicKey, Grant)> {
        self.grants.iter().filter(move |(_, grant)| grant.key == *key)
    }
}
