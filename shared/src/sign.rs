//! Signing keys. Every signature is made under a [`Domain`], so none can stand in for another.

use std::fmt;

use ed25519_dalek::Signer;
use rand::CryptoRng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Digest, Recipient, SealingKey, SecretKey};

/// What a signature is for.
#[derive(Debug, Clone, Copy)]
pub enum Domain {
    /// An entry's header.
    Entry,
    /// An approver's consent to a job.
    JobApproval,
    /// A member's claim to one end of a connection.
    Link,
    /// An approver's word that a note says what its owner means.
    Confirmation,
    /// An approver's consent to what a running job asks.
    Consent,
    /// An approver's change to a secret.
    Secret,
    /// An approver's consent to a snapshot of the config.
    Config,
}

impl Domain {
    fn prefix(self, message: &[u8]) -> Vec<u8> {
        let name: &[u8] = match self {
            Self::Entry => b"agents entry v1\0",
            Self::JobApproval => b"agents job approval v1\0",
            Self::Link => b"agents link v1\0",
            Self::Confirmation => b"agents confirmation v1\0",
            Self::Consent => b"agents request consent v1\0",
            Self::Secret => b"agents secret change v1\0",
            Self::Config => b"agents config v1\0",
        };
        [name, message].concat()
    }
}

/// A key that checks signatures, tagged with its algorithm. Tag 1 is kept for P-256 passkeys.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub enum PublicKey {
    /// A compressed Edwards point.
    Ed25519(Digest),
}

/// A signature, tagged like its key.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Signature {
    /// `R` and `s`.
    Ed25519(Digest, Digest),
}

/// The signature is not this key's over these bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the signature does not match")]
pub struct BadSignature;

impl PublicKey {
    /// Checks one signature.
    pub fn verify(
        &self,
        domain: Domain,
        message: &[u8],
        signature: &Signature,
    ) -> Result<(), BadSignature> {
        Verifier::default().verify(self, domain, message, signature)
    }

    /// The first eight digits, for display only.
    pub fn short(&self) -> String {
        let Self::Ed25519(point) = self;
        point.short()
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Ed25519(point) = self;
        fmt::Display::fmt(point, f)
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.short())
    }
}

/// Checks a run of signatures, decompressing a key once for as long as the signer stays the same.
#[derive(Default)]
pub struct Verifier(Option<ed25519_dalek::VerifyingKey>);

impl Verifier {
    /// Uses the strict rule alone: replicas that disagreed on one signature would split for good.
    pub fn verify(
        &mut self,
        key: &PublicKey,
        domain: Domain,
        message: &[u8],
        signature: &Signature,
    ) -> Result<(), BadSignature> {
        let (PublicKey::Ed25519(point), Signature::Ed25519(r, s)) = (key, signature);
        let key = match &mut self.0 {
            Some(key) if key.as_bytes() == &point.0 => key,
            stale => stale.insert(
                ed25519_dalek::VerifyingKey::from_bytes(&point.0).map_err(|_| BadSignature)?,
            ),
        };
        let signature = ed25519_dalek::Signature::from_components(r.0, s.0);
        key.verify_strict(&domain.prefix(message), &signature).map_err(|_| BadSignature)
    }
}

/// A key that signs. It is wiped when dropped.
#[derive(Clone)]
pub struct SigningKey(ed25519_dalek::SigningKey);

impl SigningKey {
    /// The key with this Ed25519 seed.
    pub fn from_seed(seed: &SecretKey) -> Self {
        Self(ed25519_dalek::SigningKey::from_bytes(seed.expose()))
    }

    /// The public half.
    pub fn public(&self) -> PublicKey {
        PublicKey::Ed25519(Digest(self.0.verifying_key().to_bytes()))
    }

    /// Signs `message` for one purpose.
    pub fn sign(&self, domain: Domain, message: &[u8]) -> Signature {
        let signature = self.0.sign(&domain.prefix(message));
        Signature::Ed25519(Digest(*signature.r_bytes()), Digest(*signature.s_bytes()))
    }
}

/// The two secret keys of a node or a root: one signs, one opens what is sealed to it.
#[derive(Clone)]
pub struct Identity {
    /// Signs entries.
    pub signing: SigningKey,
    /// Opens space keys.
    pub sealing: SealingKey,
}

/// The public halves of an [`Identity`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PublicIdentity {
    /// The key by which the roster knows this member.
    pub key: PublicKey,
    /// Where to seal space keys.
    pub recipient: Recipient,
}

impl Identity {
    /// Derives both keys from one secret.
    pub fn from_seed(seed: &SecretKey) -> Self {
        Self {
            signing: SigningKey::from_seed(&seed.derive("agents signing key v1", &[])),
            sealing: SealingKey::from_seed(&seed.derive("agents sealing key v1", &[])),
        }
    }

    /// A new identity.
    pub fn generate(rng: &mut impl CryptoRng) -> Self {
        Self::from_seed(&SecretKey::generate(rng))
    }

    /// The key by which the roster knows this member.
    pub fn key(&self) -> PublicKey {
        self.signing.public()
    }

    /// Both public halves.
    pub fn public(&self) -> PublicIdentity {
        PublicIdentity { key: self.key(), recipient: self.sealing.recipient() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_holds_for_one_key_domain_and_message() {
        let [key, other] = [(); 2].map(|()| Identity::generate(&mut rand::rng()));
        let signature = key.signing.sign(Domain::Entry, b"text");
        let mut verifier = Verifier::default();
        assert_eq!(verifier.verify(&key.key(), Domain::Entry, b"text", &signature), Ok(()));
        assert!(verifier.verify(&other.key(), Domain::Entry, b"text", &signature).is_err());
        assert!(verifier.verify(&key.key(), Domain::JobApproval, b"text", &signature).is_err());
        assert!(verifier.verify(&key.key(), Domain::Entry, b"texts", &signature).is_err());
    }

    #[test]
    fn a_weak_key_that_would_sign_everything_is_refused() {
        let neutral_point = Digest(std::array::from_fn(|index| u8::from(index == 0)));
        let signature = Signature::Ed25519(neutral_point, Digest::default());
        assert!(
            PublicKey::Ed25519(neutral_point).verify(Domain::Entry, b"any", &signature).is_err()
        );
    }
}
