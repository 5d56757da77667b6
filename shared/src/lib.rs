//! The vocabulary that every other crate speaks: ids, keys, signing, sealing and limits.
//!
//! Nothing here does I/O or reads a clock, and randomness is always an argument.

pub mod armor;
pub mod codec;
mod id;
pub mod limits;
mod passphrase;
mod recovery;
mod seal;
mod sign;
pub mod text;
pub mod variable;

pub use id::{BlobId, Digest, EntryId, Incarnation, JobId, KeyId, RecordId, SpaceId};
pub use passphrase::{LockedKey, UnlockError};
pub use recovery::RecoveryCode;
pub use seal::{Envelope, Recipient, SealingKey, SecretKey, Unopenable};
pub use sign::{
    BadSignature, Domain, Identity, PublicIdentity, PublicKey, Signature, SigningKey, Verifier,
};

/// Milliseconds since the Unix epoch, by the clock of the machine that wrote them down.
pub type Millis = u64;
