//! The one decision on which everything rests: may this job start here, on this approval?
//!
//! It is a pure function of the job's events as read from the log, the roster, and the clock.

use agents_crdt::job::{Approval, Job, Refusal, Spec, Step};
use agents_log::trust::{Person, Roster};
use agents_shared::{EntryId, Incarnation, Millis, PublicKey, SpaceId, limits};

/// How far the proposer's clock may be ahead of this one.
const CLOCK_SKEW: Millis = 60 * limits::MINUTE;

/// What a node knows of itself without the log, which others write to.
#[derive(Debug, Clone, Copy)]
pub struct Here {
    /// Its space.
    pub space: SpaceId,
    /// Its key.
    pub node: PublicKey,
    /// The one person whom it obeys.
    pub owner: Person,
    /// This copy of its home.
    pub incarnation: Incarnation,
}

/// Proof that the gate let a job through.
#[derive(Debug)]
pub struct Permit {
    spec: Spec,
}

impl Permit {
    /// What was signed.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }
}

/// One approval of one job.
pub struct Case<'a> {
    /// What the job is.
    pub spec: &'a Spec,
    /// All that the log says about it.
    pub job: &'a Job,
    /// The entry that holds the approval.
    pub entry: EntryId,
    /// The approval.
    pub approval: &'a Approval,
    /// Whether this home's own record, which no sync can change, has the job as taken.
    pub taken: bool,
    /// Whether the owner has approved a later attempt at the same job.
    pub superseded: bool,
}

/// Rules on a case.
pub fn judge(
    case: &Case<'_>,
    here: &Here,
    roster: &Roster,
    now: Millis,
) -> Result<Permit, Refusal> {
    let Case { spec, job, approval, .. } = case;
    let require = |holds: bool, otherwise: Refusal| if holds { Ok(()) } else { Err(otherwise) };

    approval.check(spec, &here.owner, roster)?;
    require(spec.space == here.space && spec.target == here.node, Refusal::OtherNode)?;
    require(
        roster
            .standing()
            .household(&here.owner)
            .is_some_and(|own| own.nodes.contains_key(&here.node)),
        Refusal::Revoked,
    )?;
    require(
        !case.taken && job.start().is_none() && !was_answered_elsewhere(case),
        Refusal::Replayed,
    )?;
    require(spec.incarnation == here.incarnation, Refusal::OtherIncarnation)?;
    require(job.withdrawal().is_none(), Refusal::Withdrawn)?;
    require(!case.superseded, Refusal::Superseded)?;
    require(now < spec.expires_at, Refusal::Expired)?;
    require(spec.expires_at - now <= limits::JOB_EXPIRY + CLOCK_SKEW, Refusal::TooFarAhead)?;
    Ok(Permit { spec: (*spec).clone() })
}

/// Whether the target has acted on the approval in `entry`. A copy of the home that refuses a job
/// meant for this one does not speak for it.
pub(crate) fn is_answered(job: &Job, entry: EntryId, meant_for_this_home: bool) -> bool {
    job.by_target().any(|fact| fact.step == Step::Started(entry))
        || job
            .refusals(entry)
            .any(|why| !(meant_for_this_home && *why == Refusal::OtherIncarnation))
}

/// An owner who saw a job refused must not find it started by a copy of the same signature.
fn was_answered_elsewhere(case: &Case<'_>) -> bool {
    let mut copies = case
        .job
        .approvals()
        .filter(|(entry, approval)| *entry != case.entry && *approval == case.approval);
    copies.any(|(entry, _)| is_answered(case.job, entry, true))
}
