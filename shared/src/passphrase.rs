//! An approver key at rest: sealed under a key that Argon2id stretches from a passphrase.

use argon2::{Algorithm, Argon2, Params, Version};
use rand::CryptoRng;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use zeroize::Zeroizing;

use crate::{Digest, PublicKey, SecretKey, SigningKey, codec};

/// RFC 9106's second recommended setting.
const COST: Cost = Cost { memory_kib: 64 * 1024, passes: 3, lanes: 4 };

/// Why a locked key did not open.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnlockError {
    /// A changed file cannot be told from a mistyped passphrase.
    #[error("the passphrase is wrong")]
    WrongPassphrase,
    /// The stored cost is one that no release writes.
    #[error("the approver key's file is damaged")]
    Damaged,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Cost {
    memory_kib: u32,
    passes: u32,
    lanes: u32,
}

/// An approver's seed, locked.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LockedKey {
    /// The approver that this is the secret of.
    pub key: PublicKey,
    cost: Cost,
    salt: Digest,
    sealed: Vec<u8>,
}

impl LockedKey {
    /// Locks `seed`.
    pub fn lock(rng: &mut impl CryptoRng, seed: &SecretKey, passphrase: &str) -> Self {
        let key = SigningKey::from_seed(seed).public();
        let salt = Digest::random(rng);
        let lock = stretch(passphrase, COST, &salt).expect("our own cost is valid");
        Self { key, cost: COST, salt, sealed: lock.seal(rng, &codec::encode(&key), seed.expose()) }
    }

    /// Returns the seed.
    pub fn unlock(&self, passphrase: &str) -> Result<SecretKey, UnlockError> {
        stretch(passphrase, self.cost, &self.salt)
            .ok_or(UnlockError::Damaged)?
            .open(&codec::encode(&self.key), &self.sealed)
            .and_then(SecretKey::from_opened)
            .map_err(|_| UnlockError::WrongPassphrase)
    }
}

fn stretch(passphrase: &str, cost: Cost, salt: &Digest) -> Option<SecretKey> {
    if cost.memory_kib > 4 << 20 || cost.passes > 64 {
        return None;
    }
    // Keyboards differ on whether an accent is a character of its own.
    let passphrase = Zeroizing::new(passphrase.nfc().collect::<String>());
    let params = Params::new(cost.memory_kib, cost.passes, cost.lanes, None).ok()?;
    let mut key = Zeroizing::new([0; 32]);
    Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
        .hash_password_into(passphrase.as_bytes(), &salt.0, &mut key[..])
        .ok()?;
    Some(SecretKey::from_bytes(*key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_passphrase_unlocks_however_its_accents_were_typed() {
        let seed = SecretKey::generate(&mut rand::rng());
        let locked = LockedKey::lock(&mut rand::rng(), &seed, "caf\u{e9} au lait");
        assert_eq!(locked.unlock("cafe\u{301} au lait"), Ok(seed));
        assert_eq!(locked.unlock("cafe au lait"), Err(UnlockError::WrongPassphrase));
    }
}
