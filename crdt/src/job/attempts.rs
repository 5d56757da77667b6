//! A job as people know it: one id, and attempts that each take over from the one before.

use agents_log::trust::Roster;
use agents_shared::Millis;

use super::{Job, Spec, Status};

/// All attempts at one job, in ascending [`Spec::rank`]. There is at least one.
#[derive(Debug, Clone)]
pub struct Attempts(Vec<(Spec, Job)>);

impl Attempts {
    /// Gives nothing if no proposal is among `jobs`.
    pub fn new(jobs: impl IntoIterator<Item = Job>) -> Option<Self> {
        let mut attempts: Vec<_> =
            jobs.into_iter().filter_map(|job| Some((job.spec.clone()?, job))).collect();
        attempts.sort_by_cached_key(|(spec, _)| spec.rank());
        (!attempts.is_empty()).then_some(Self(attempts))
    }

    /// Each of them.
    pub fn all(&self) -> &[(Spec, Job)] {
        &self.0
    }

    /// The one that the job's status is that of: the latest that was signed, or else the first.
    pub fn current(&self, roster: &Roster) -> &(Spec, Job) {
        let is_signed =
            |(spec, job): &&(Spec, Job)| job.start().is_some() || job.is_approved(spec, roster);
        self.0.iter().rfind(is_signed).unwrap_or(&self.0[0])
    }

    /// The latest one after that which waits for a signature. A proposal to resume is moot once the
    /// silent machine turns out to have got further and ended.
    pub fn pending(&self, roster: &Roster, now: Millis) -> Option<&(Spec, Job)> {
        let (current, facts) = self.current(roster);
        let finished = facts.ending().map(|(_, ending)| ending);
        let is_moot =
            |spec: &Spec| finished.is_some_and(|it| !spec.starts_from(it.checkpoint.as_ref()));
        let mut later = self.0.iter().rev().take_while(|(spec, _)| spec.rank() > current.rank());
        later.find(|(spec, job)| {
            job.status(spec, roster, now).0 == Status::Proposed && !is_moot(spec)
        })
    }

    /// The number for one more.
    pub fn next_number(&self) -> u32 {
        self.0.last().map_or(1, |(spec, _)| spec.attempt.saturating_add(1))
    }
}
