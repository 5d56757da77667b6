//! A secret in the clear, and its sealing under one key.

use agents_shared::{SecretKey, SpaceId, Unopenable, codec, limits};
use rand::CryptoRng;
use zeroize::Zeroizing;

/// Values are padded to a multiple of this, so that a password's length does not show.
const BLOCK: usize = 64;

/// Text that a variable can hold. It is wiped when dropped, and has no `Debug`.
pub struct Value(Zeroizing<String>);

/// Why some bytes cannot be a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum BadValue {
    /// There are none, or only white space.
    #[error("the value is empty")]
    Empty,
    /// There are too many.
    #[error("the value is longer than {} KiB", limits::SECRET >> 10)]
    TooLong,
    /// They are not UTF-8, or one is zero.
    #[error("the value is not text, so no variable can hold it")]
    NotText,
}

impl Value {
    /// Takes `bytes` as they are.
    pub fn new(bytes: &[u8]) -> Result<Self, BadValue> {
        match str::from_utf8(bytes) {
            _ if bytes.len() > limits::SECRET => Err(BadValue::TooLong),
            Ok(text) if text.trim().is_empty() => Err(BadValue::Empty),
            Ok(text) if !text.contains('\0') => Ok(Self(Zeroizing::new(text.into()))),
            _ => Err(BadValue::NotText),
        }
    }

    /// The secret itself.
    pub fn expose(&self) -> &str {
        &self.0
    }

    pub(crate) fn seal(
        &self,
        rng: &mut impl CryptoRng,
        key: &SecretKey,
        context: &[u8],
    ) -> Vec<u8> {
        let mut padded = Zeroizing::new(vec![0; self.0.len().next_multiple_of(BLOCK)]);
        padded[..self.0.len()].copy_from_slice(self.0.as_bytes());
        key.seal(rng, context, &padded)
    }

    pub(crate) fn open(key: &SecretKey, context: &[u8], sealed: &[u8]) -> Result<Self, Unopenable> {
        let padded = Zeroizing::new(key.open(context, sealed)?);
        let text = padded.split(|byte| *byte == 0).next().unwrap_or_default();
        Self::new(text).map_err(|_| Unopenable)
    }
}

/// The associated data of a value and its envelopes. With it, neither opens under another name, and
/// no envelope passes for a space key's, which a node would hand on to all members.
pub(crate) fn context(space: SpaceId, name: &str) -> Vec<u8> {
    codec::encode(&("agents secret v1", space, name))
}
