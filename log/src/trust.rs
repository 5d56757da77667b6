//! Who belongs to a space and who holds its keys, as pure functions of its clear entries.
//!
//! Two questions are kept apart. Whether a statement may enter the log depends only on its own past,
//! so every replica answers alike, whatever else it holds. Whether it has *effect* depends on all
//! statements together: a concurrent revocation or a later reset can void it.

mod custody;
mod roster;
mod standing;
mod statement;

use agents_shared::{KeyId, codec};
use serde::{Deserialize, Serialize};

pub(crate) use self::roster::Stated;
pub use self::{
    custody::{Custody, Grant},
    roster::Roster,
    standing::{Era, Household, Standing},
    statement::{Action, Approver, Context, Person, Statement, found, home_space},
};
use crate::{Class, Entry};

/// The body of a clear entry.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Control {
    /// Signed by a root or an approver.
    Statement(Statement),
    /// A node seals a space key to other members.
    Grant(Grant),
    /// A node says that what was sealed to it as this key was not the key.
    Lacking(KeyId),
}

impl Control {
    /// The body of `entry`, or nothing if it is sealed.
    pub fn of(entry: &Entry) -> Result<Option<Self>, TrustError> {
        let class = &entry.header().class;
        if matches!(class, Class::Data { .. }) {
            return Ok(None);
        }
        let control = entry.body().and_then(|body| codec::decode::<Self>(body).ok());
        control.filter(|control| control.class() == *class).map(Some).ok_or(TrustError::Malformed)
    }

    pub(crate) fn class(&self) -> Class {
        match self {
            Self::Statement(Statement { action: Action::Erase(_), .. }) => Class::Erasure,
            _ => Class::Roster,
        }
    }
}

/// Why an entry may not enter the log.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum TrustError {
    /// A clear body does not decode, or does not fit its header.
    #[error("a roster entry is malformed, or comes from a later release")]
    Malformed,
    /// The signer lacks the role that the statement needs.
    #[error("a statement is signed by a key that may not make it")]
    NotAuthorized,
    /// A reset must count upwards.
    #[error("a roster reset does not have a higher number than the one before")]
    StaleReset,
    /// A node's chain must start at its admission.
    #[error("an entry is signed by a machine that was never admitted")]
    NotAdmitted,
}
