//! Sealing: XChaCha20-Poly1305 under a shared key, and HPKE to hand such a key to one recipient.

use std::fmt;

use chacha20poly1305::{
    XChaCha20Poly1305,
    aead::{Aead, KeyInit, Payload},
};
use hpke::{
    Deserializable, OpModeR, OpModeS, Serializable, aead::ChaCha20Poly1305, kdf::HkdfSha256,
    kem::X25519HkdfSha256 as Kem,
};
use rand::CryptoRng;
use serde::{Deserialize, Serialize};
use zeroize::{ZeroizeOnDrop, Zeroizing};

use crate::{Digest, KeyId};

const NONCE: usize = 24;
const ENVELOPE_INFO: &[u8] = b"agents envelope v1";

/// The key is wrong, or the bytes or their context were changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the sealed bytes do not open with this key")]
pub struct Unopenable;

/// 32 secret bytes: a space key, a blob's key or a seed. They are wiped when dropped.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ZeroizeOnDrop)]
pub struct SecretKey([u8; 32]);

impl SecretKey {
    /// The bytes that authentication adds to a chunk.
    pub const TAG: usize = 16;

    /// A new key.
    pub fn generate(rng: &mut impl CryptoRng) -> Self {
        Self(Digest::random(rng).0)
    }

    /// Takes over bytes that are already uniformly random.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The secret itself.
    pub fn expose(&self) -> &[u8; 32] {
        &self.0
    }

    /// A public name that only this key has.
    pub fn id(&self) -> KeyId {
        KeyId::derive("agents key id v1", &self.0)
    }

    /// An independent key for one purpose.
    pub fn derive(&self, context: &str, detail: &[u8]) -> Self {
        let mut hasher = blake3::Hasher::new_derive_key(context);
        Self(hasher.update(&self.0).update(detail).finalize().into())
    }

    /// A random nonce followed by the ciphertext, which opens only with the same `context`.
    pub fn seal(&self, rng: &mut impl CryptoRng, context: &[u8], plain: &[u8]) -> Vec<u8> {
        let mut nonce = [0; NONCE];
        rng.fill_bytes(&mut nonce);
        [&nonce[..], &self.encrypt(nonce, context, plain)].concat()
    }

    /// Undoes [`Self::seal`].
    pub fn open(&self, context: &[u8], sealed: &[u8]) -> Result<Vec<u8>, Unopenable> {
        let (nonce, ciphertext) = sealed.split_first_chunk().ok_or(Unopenable)?;
        self.decrypt(*nonce, context, ciphertext)
    }

    /// Seals one chunk of a stream. The nonce is the position, so a key must serve one stream only.
    pub fn seal_chunk(&self, index: u64, last: bool, plain: &[u8]) -> Vec<u8> {
        self.encrypt(chunk_nonce(index, last), &[], plain)
    }

    /// Undoes [`Self::seal_chunk`].
    pub fn open_chunk(&self, index: u64, last: bool, sealed: &[u8]) -> Result<Vec<u8>, Unopenable> {
        self.decrypt(chunk_nonce(index, last), &[], sealed)
    }

    /// Takes a key out of bytes that were just opened, and wipes them.
    pub(crate) fn from_opened(plain: Vec<u8>) -> Result<Self, Unopenable> {
        Zeroizing::new(plain)[..].try_into().map(Self).map_err(|_| Unopenable)
    }

    fn encrypt(&self, nonce: [u8; NONCE], aad: &[u8], msg: &[u8]) -> Vec<u8> {
        XChaCha20Poly1305::new((&self.0).into())
            .encrypt(&nonce.into(), Payload { msg, aad })
            .expect("a message in memory is below the cipher's 256 GiB limit")
    }

    fn decrypt(&self, nonce: [u8; NONCE], aad: &[u8], msg: &[u8]) -> Result<Vec<u8>, Unopenable> {
        XChaCha20Poly1305::new((&self.0).into())
            .decrypt(&nonce.into(), Payload { msg, aad })
            .map_err(|_| Unopenable)
    }
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SecretKey(..)")
    }
}

/// The STREAM construction's nonce: a counter, then a flag that makes truncation show.
fn chunk_nonce(index: u64, last: bool) -> [u8; NONCE] {
    let mut nonce = [0; NONCE];
    nonce[NONCE - 9..NONCE - 1].copy_from_slice(&index.to_be_bytes());
    nonce[NONCE - 1] = last.into();
    nonce
}

/// A public key that secrets can be sealed to, tagged with its algorithm.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Recipient {
    /// HPKE base mode with DHKEM(X25519), HKDF-SHA256 and ChaCha20-Poly1305.
    X25519(Digest),
}

/// A [`SecretKey`] that one [`Recipient`] can open.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Envelope {
    encapsulated: Digest,
    ciphertext: Vec<u8>,
}

impl Recipient {
    /// Seals `secret`. Gives nothing if this is a point of low order, which hides nothing.
    pub fn seal(
        &self,
        rng: &mut impl CryptoRng,
        context: &[u8],
        secret: &SecretKey,
    ) -> Option<Envelope> {
        let Self::X25519(point) = self;
        let recipient = Deserializable::from_bytes(&point.0).ok()?;
        let (encapsulated, ciphertext) =
            hpke::single_shot_seal_with_rng::<ChaCha20Poly1305, HkdfSha256, Kem>(
                &OpModeS::Base,
                &recipient,
                ENVELOPE_INFO,
                &secret.0,
                context,
                rng,
            )
            .ok()?;
        Some(Envelope { encapsulated: Digest(encapsulated.to_bytes().into()), ciphertext })
    }
}

/// The secret half of a [`Recipient`]. It is wiped when dropped.
#[derive(Clone)]
pub struct SealingKey {
    secret: x25519_dalek::StaticSecret,
    recipient: Recipient,
}

impl SealingKey {
    /// The key with this X25519 scalar.
    pub fn from_seed(seed: &SecretKey) -> Self {
        let secret = x25519_dalek::StaticSecret::from(seed.0);
        let recipient =
            Recipient::X25519(Digest(x25519_dalek::PublicKey::from(&secret).to_bytes()));
        Self { secret, recipient }
    }

    /// The public half.
    pub fn recipient(&self) -> Recipient {
        self.recipient
    }

    /// Undoes [`Recipient::seal`].
    pub fn open(&self, context: &[u8], envelope: &Envelope) -> Result<SecretKey, Unopenable> {
        let plain = hpke::single_shot_open::<ChaCha20Poly1305, HkdfSha256, Kem>(
            &OpModeR::Base,
            &Deserializable::from_bytes(self.secret.as_bytes()).map_err(|_| Unopenable)?,
            &Deserializable::from_bytes(&envelope.encapsulated.0).map_err(|_| Unopenable)?,
            ENVELOPE_INFO,
            &envelope.ciphertext,
            context,
        );
        SecretKey::from_opened(plain.map_err(|_| Unopenable)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sealed_bytes_open_only_with_their_key_and_context() {
        let rng = &mut rand::rng();
        let key = SecretKey::generate(rng);
        let sealed = key.seal(rng, b"here", b"text");
        assert_eq!(key.open(b"here", &sealed).unwrap(), b"text");
        assert!(key.open(b"there", &sealed).is_err());
        assert!(SecretKey::generate(rng).open(b"here", &sealed).is_err());
    }

    #[test]
    fn an_envelope_opens_only_for_its_recipient() {
        let rng = &mut rand::rng();
        let [right, wrong] = [(); 2].map(|()| SealingKey::from_seed(&SecretKey::generate(rng)));
        let secret = SecretKey::generate(rng);
        let envelope = right.recipient().seal(rng, b"space", &secret).unwrap();
        assert_eq!(right.open(b"space", &envelope), Ok(secret.clone()));
        assert!(right.open(b"other", &envelope).is_err());
        assert!(wrong.open(b"space", &envelope).is_err());
        assert_eq!(Recipient::X25519(Digest::default()).seal(rng, b"space", &secret), None);
    }
}
