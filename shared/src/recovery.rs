//! The recovery code: 168 random bits on paper, from which a person's root keys are derived.

use std::{fmt, str::FromStr};

use rand::CryptoRng;
use zeroize::ZeroizeOnDrop;

use crate::{
    Identity, SecretKey,
    armor::{self, ArmorError},
};

/// With the checksum it is written as eight groups of five digits.
#[derive(ZeroizeOnDrop)]
pub struct RecoveryCode([u8; 21]);

impl RecoveryCode {
    /// A new person's code.
    pub fn generate(rng: &mut impl CryptoRng) -> Self {
        let mut code = Self([0; 21]);
        rng.fill_bytes(&mut code.0);
        code
    }

    /// The root keys.
    pub fn root(&self) -> Identity {
        Identity::from_seed(&SecretKey::from_bytes(blake3::derive_key("agents root v1", &self.0)))
    }
}

impl fmt::Display for RecoveryCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = armor::encode("", &self.0).to_uppercase();
        let groups: Vec<_> = digits.as_bytes().chunks(5).map(String::from_utf8_lossy).collect();
        f.write_str(&groups.join("-"))
    }
}

impl FromStr for RecoveryCode {
    type Err = ArmorError;

    fn from_str(text: &str) -> Result<Self, ArmorError> {
        armor::decode("", text).map(Self)
    }
}
