//! Fixed-size names. Each is raw bytes in binary formats and lower-case hex in text.

use std::{fmt, str::FromStr};

use data_encoding::{DecodeError, DecodeKind, HEXLOWER_PERMISSIVE};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident[$len:literal];)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, schemars::JsonSchema)]
        #[schemars(with = "String")]
        pub struct $name(pub [u8; $len]);

        impl $name {
            /// The first bytes of BLAKE3 over `material`, in the key derivation mode for `context`.
            pub fn derive(context: &str, material: &[u8]) -> Self {
                let hash = blake3::derive_key(context, material);
                Self(std::array::from_fn(|index| hash[index]))
            }

            /// A name that nobody can guess.
            pub fn random(rng: &mut impl rand::CryptoRng) -> Self {
                let mut bytes = [0; $len];
                rng.fill_bytes(&mut bytes);
                Self(bytes)
            }

            /// The first eight digits, for display only.
            pub fn short(&self) -> String {
                HEXLOWER_PERMISSIVE.encode(&self.0[..4])
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                HEXLOWER_PERMISSIVE.encode_write(&self.0, f)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.short())
            }
        }

        impl FromStr for $name {
            type Err = DecodeError;

            fn from_str(text: &str) -> Result<Self, DecodeError> {
                let bytes = HEXLOWER_PERMISSIVE.decode(text.as_bytes())?;
                let wrong_length = DecodeError { position: text.len(), kind: DecodeKind::Length };
                bytes.try_into().map(Self).map_err(|_| wrong_length)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() {
                    serializer.collect_str(self)
                } else {
                    self.0.serialize(serializer)
                }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                if deserializer.is_human_readable() {
                    String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
                } else {
                    Deserialize::deserialize(deserializer).map(Self)
                }
            }
        }
    )*};
}

ids! {
    /// A hash with no more particular meaning.
    Digest[32];
    /// The hash of an entry's header.
    EntryId[32];
    /// The id of a space's first entry.
    SpaceId[32];
    /// The hash of a blob's sealed bytes.
    BlobId[32];
    /// The hash of a job's spec.
    JobId[32];
    /// A task or another record. It appears only in sealed bodies.
    RecordId[16];
    /// The hash of a space key.
    KeyId[16];
    /// One copy of a node's home. Copying or restoring the home gives another.
    Incarnation[16];
}
