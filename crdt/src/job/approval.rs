//! An approver's consent to one spec, and the reasons for which a node acts on none.

use agents_log::trust::{Context, Person, Roster};
use agents_shared::{Domain, EntryId, Millis, PublicKey, Signature, SigningKey, codec};
use serde::{Deserialize, Serialize};

use super::Spec;

/// A signature over a spec's hash.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    /// The key that signed.
    pub approver: PublicKey,
    /// The latest statements that the approver knew. The target must know them too.
    pub heads: Vec<EntryId>,
    /// Tells a second approval from a copy of the first.
    pub signed_at: Millis,
    signature: Signature,
}

/// Why a job does not start.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    /// The signature does not cover this spec.
    #[error("the approval was signed for other bytes than this job")]
    OtherBytes,
    /// A node signed.
    #[error("the approval was signed by a machine's key, and only an approver's key can approve")]
    NodeKey,
    /// An approver of someone else in the space signed.
    #[error("the approval comes from another person, and a machine obeys only its own owner")]
    OtherOwner,
    /// The key is not in the roster, or no longer.
    #[error(
        "the approval was signed by a key that is not one of the owner's approvers, or was revoked"
    )]
    NotAnApprover,
    /// The target lacks statements that the approver had.
    #[error("the approval was made under a roster that the machine does not know")]
    UnknownRoster,
    /// The spec names another node or space.
    #[error("the job is for another machine")]
    OtherNode,
    /// The spec names another copy of the home.
    #[error(
        "the machine's home was copied or restored after the job was proposed; propose it again"
    )]
    OtherIncarnation,
    /// Its time is up.
    #[error("it expired before it could start; propose it again")]
    Expired,
    /// It would be good for too long.
    #[error("it expires more than a week ahead; check both machines' clocks")]
    TooFarAhead,
    /// It was declined or cancelled.
    #[error("it was withdrawn")]
    Withdrawn,
    /// The job has run, or this signature was answered before.
    #[error("the approval was replayed, and a job is taken at most once")]
    Replayed,
    /// The target is no member any more.
    #[error("its machine was revoked")]
    Revoked,
    /// The target lacks something that the job needs.
    #[error("{0}")]
    Unable(String),
    /// Another attempt has taken its place.
    #[error("a later attempt was approved")]
    Superseded,
}

impl Approval {
    /// Signs `spec`.
    pub fn sign(key: &SigningKey, spec: &Spec, context: Context, signed_at: Millis) -> Self {
        Self::over(key, Domain::JobApproval, &(spec.space, spec.id()), context, signed_at)
    }

    /// Checks that a present approver of `owner` signed exactly `spec`.
    pub fn check(&self, spec: &Spec, owner: &Person, roster: &Roster) -> Result<(), Refusal> {
        self.check_over(Domain::JobApproval, &(spec.space, spec.id()), owner, roster)
    }

    pub(crate) fn over(
        key: &SigningKey,
        domain: Domain,
        subject: &impl Serialize,
        context: Context,
        signed_at: Millis,
    ) -> Self {
        let signature = key.sign(domain, &message(subject, &context.heads, signed_at));
        Self { approver: key.public(), heads: context.heads, signed_at, signature }
    }

    pub(crate) fn check_over(
        &self,
        domain: Domain,
        subject: &impl Serialize,
        owner: &Person,
        roster: &Roster,
    ) -> Result<(), Refusal> {
        let signed = message(subject, &self.heads, self.signed_at);
        self.approver.verify(domain, &signed, &self.signature).map_err(|_| Refusal::OtherBytes)?;
        if roster.ever_admitted().contains(&self.approver) {
            return Err(Refusal::NodeKey);
        }
        let standing = roster.standing();
        if !standing
            .household(owner)
            .is_some_and(|household| household.approvers.contains_key(&self.approver))
        {
            let foreign = standing
                .people()
                .any(|(_, household)| household.approvers.contains_key(&self.approver));
            return Err(if foreign { Refusal::OtherOwner } else { Refusal::NotAnApprover });
        }
        if self.heads.iter().all(|head| roster.contains(head)) {
            Ok(())
        } else {
            Err(Refusal::UnknownRoster)
        }
    }
}

fn message(subject: &impl Serialize, heads: &[EntryId], signed_at: Millis) -> Vec<u8> {
    codec::encode(&(subject, heads, signed_at))
}
