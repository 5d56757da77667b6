//! The owner's config, as it reaches other machines. Config is code, so it travels only as snapshots
//! that an approver signed, each naming those that it supersedes.
//!
//! What the files mean is unknown here: a snapshot names them by a hash, and by the blob that has them.

mod history;

use agents_log::{
    blob::Blob,
    trust::{Context, Person, Roster},
};
use agents_shared::{Digest, Domain, Millis, SigningKey, SpaceId, codec};
use serde::{Deserialize, Serialize};

pub use self::history::{History, Posted};
use crate::job::{Approval, Refusal};

/// All that an approver consents to in publishing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edition {
    /// The hash of the files.
    pub content: Digest,
    /// Where they are. It is signed too, so that no node can point a signature at a blob that nobody has.
    pub files: Blob,
    /// The snapshots whose place it takes: none for the first, and several to settle a fork.
    pub supersedes: Vec<Digest>,
    /// Why, in the publisher's words.
    pub note: String,
}

/// A signed edition.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// What was signed.
    pub edition: Edition,
    /// By whom, when, and under which roster.
    pub approval: Approval,
}

/// Why a snapshot has no effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Void {
    /// The signature does not cover this edition in this space.
    #[error("its signature is for other bytes")]
    OtherBytes,
    /// A node signed.
    #[error("it was signed by a machine's key, and only an approver's can publish")]
    NodeKey,
    /// An approver of someone else in the space signed.
    #[error("it was signed by another person")]
    OtherOwner,
    /// The key is not in the roster, or no longer.
    #[error("it was signed by a key that was revoked, or is not one of your approvers")]
    NotAnApprover,
    /// This node lacks statements that the signer had.
    #[error("it was signed under a roster that this machine does not know")]
    UnknownRoster,
}

impl Edition {
    /// Signs it.
    pub fn sign(self, key: &SigningKey, context: Context, signed_at: Millis) -> Snapshot {
        let subject = (context.space, &self);
        let approval = Approval::over(key, Domain::Config, &subject, context, signed_at);
        Snapshot { edition: self, approval }
    }
}

impl Snapshot {
    /// The hash of all of it. A copy that is posted again has the same, and so changes nothing.
    pub fn id(&self) -> Digest {
        Digest::derive("agents config snapshot v1", &codec::encode(self))
    }

    /// Checks that a present approver of `owner` signed exactly this, for `space`.
    pub fn check(&self, space: SpaceId, owner: &Person, roster: &Roster) -> Result<(), Void> {
        let subject = (space, &self.edition);
        self.approval.check_over(Domain::Config, &subject, owner, roster).map_err(|why| match why {
            Refusal::NodeKey => Void::NodeKey,
            Refusal::OtherOwner => Void::OtherOwner,
            Refusal::NotAnApprover => Void::NotAnApprover,
            Refusal::UnknownRoster => Void::UnknownRoster,
            _ => Void::OtherBytes,
        })
    }
}
