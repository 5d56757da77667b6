//! Where a job stands, for display. Whether it starts is the gate's decision alone.

use agents_log::trust::Roster;
use agents_shared::Millis;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cause, Job, Refusal, Spec, Step, owner_of};

/// A job's status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, JsonSchema)]
#[schemars(rename = "JobStatus")]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    /// It waits for a signature.
    Proposed,
    /// It waits for its machine.
    Approved,
    /// Its machine has taken it.
    Running,
    /// It succeeded.
    Done,
    /// It ran and did not succeed.
    Failed,
    /// Its machine stopped while it ran, or it gave way to another attempt.
    Interrupted,
    /// It was turned down.
    Declined,
    /// It was called off.
    Cancelled,
    /// It did not start in time.
    Expired,
    /// Its machine will not run it.
    Refused,
}

impl Status {
    /// Whether nothing more happens unless someone acts.
    pub fn is_over(self) -> bool {
        !matches!(self, Self::Proposed | Self::Approved | Self::Running)
    }
}

impl Job {
    /// The status at the time `now`, with the refusal that explains it or that came on top of it.
    pub fn status(&self, spec: &Spec, roster: &Roster, now: Millis) -> (Status, Option<Refusal>) {
        let owner = owner_of(spec, roster);
        if self.start().is_some() || self.ending().is_some() {
            let replayed = self
                .approvals()
                .any(|(entry, _)| self.refusals(entry).any(|why| *why == Refusal::Replayed));
            let status = match self.ending().map(|(_, ending)| ending.cause) {
                Some(Cause::Done) => Status::Done,
                Some(Cause::Cancelled) => Status::Cancelled,
                Some(Cause::Yielded | Cause::Superseded | Cause::Interrupted) => {
                    Status::Interrupted
                }
                Some(_) => Status::Failed,
                None if owner.is_none() => return (Status::Interrupted, Some(Refusal::Revoked)),
                None => Status::Running,
            };
            return (status, replayed.then_some(Refusal::Replayed));
        }
        if let Some(withdrawal) = self.withdrawal() {
            let status = if withdrawal.step == Step::Declined {
                Status::Declined
            } else {
                Status::Cancelled
            };
            return (status, Some(Refusal::Withdrawn));
        }
        let Some(owner) = owner else { return (Status::Refused, Some(Refusal::Revoked)) };

        // Any approval that stands is enough; otherwise the latest refusal is the one to show.
        let verdicts = self.approvals().map(|(entry, approval)| {
            let refusal = self
                .refusals(entry)
                .next()
                .cloned()
                .or_else(|| approval.check(spec, owner, roster).err());
            (refusal, approval.signed_at)
        });
        let verdict = verdicts.max_by_key(|(refusal, signed_at)| (refusal.is_none(), *signed_at));
        match verdict.map(|(refusal, _)| refusal) {
            Some(Some(Refusal::Expired)) => (Status::Expired, Some(Refusal::Expired)),
            Some(Some(refusal)) => (Status::Refused, Some(refusal)),
            _ if now >= spec.expires_at => (Status::Expired, Some(Refusal::Expired)),
            Some(None) => (Status::Approved, None),
            None => (Status::Proposed, None),
        }
    }
}
