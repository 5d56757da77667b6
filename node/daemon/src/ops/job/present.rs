//! An attempt at a job as people see it.

use agents_api::job as api;
use agents_crdt::{
    job::{Attempts, Cause, Job, Refusal, Spec, Status},
    view::View,
};
use agents_log::{Replica, now};

pub(crate) fn present(
    attempts: &Attempts,
    (spec, job): &(Spec, Job),
    view: &View,
    replica: &Replica,
) -> api::Job {
    let (status, refusal) = job.status(spec, replica.roster(), now());
    let (node, ending) = (view.name_of(&spec.target), job.ending().map(|(_, ending)| ending));
    let summary = |done: bool| {
        let ending =
            ending.filter(|it| (it.cause == Cause::Done) == done && !it.summary.is_empty());
        ending.map(|ending| ending.summary.clone())
    };
    let withdrawal = job.withdrawal().map(|fact| view.name_of(&fact.author));
    let requests = job.open_requests(spec, replica.roster(), now());
    let reason = match (status, refusal, withdrawal) {
        (Status::Proposed, ..) => Some("it has no approval yet".into()),
        (Status::Approved, ..) => {
            Some(format!("it waits for {node}, the only machine that may run it"))
        }
        (Status::Expired, ..) if is_unanswered(job) => {
            Some(format!("it has expired with no word from {node}, which may have run it offline"))
        }
        (Status::Running, _, Some(by)) => Some(format!("{by} has asked for it to stop")),
        (Status::Running, ..) if !requests.is_empty() => Some("it waits for an answer".into()),
        (_, Some(Refusal::Withdrawn), Some(by)) => Some(format!("it was withdrawn on {by}")),
        (_, refusal, _) => summary(false).or(refusal.map(|refusal| refusal.to_string())),
    };
    let pending =
        attempts.pending(replica.roster(), now()).filter(|(next, _)| next.rank() > spec.rank());
    let earlier = attempts.all().iter().filter(|(other, _)| other.rank() < spec.rank());
    let left_behind = |(spec, job): &(Spec, Job)| {
        Some(format!("{} on {}", job.ending()?.1.left_behind.as_ref()?, view.name_of(&spec.target)))
    };
    let reached = job.reached(spec);
    api::Job {
        id: spec.job(),
        spec: spec.id(),
        status,
        reason,
        cause: ending.map(|ending| ending.cause),
        pending: pending.map(|pending| present(attempts, pending, view, replica).into()),
        requests: requests.into_iter().map(Into::into).collect(),
        task: spec.task,
        role: spec.role,
        node,
        attempt: spec.attempt,
        branch: spec.repository.as_ref().map(|_| spec.branch()),
        repository: spec.repository.as_ref().map(|repository| repository.name.clone()),
        commit: spec.repository.as_ref().map(|repository| repository.commit.clone()),
        action: spec.action.clone(),
        sandbox: spec.terms.sandbox,
        answer: summary(true),
        exit_code: ending.and_then(|ending| ending.exit_code),
        changed: reached.work.is_some(),
        head: reached.work.as_ref().and_then(|work| work.head.clone()),
        result: reached.work.map(|work| work.commit),
        session: reached.conversation.map(|conversation| conversation.session),
        usage: reached.usage,
        saved_at: job.checkpoint().map(|(at, _)| at),
        left_behind: ending.and_then(|ending| ending.left_behind.clone()),
        left_earlier: earlier.filter_map(left_behind).collect(),
        proposed_at: spec.proposed_at,
        expires_at: spec.expires_at,
        started_at: job.start().map(|fact| fact.at),
        ended_at: job.ending().map(|(at, _)| at),
    }
}

/// Whether it was approved, and its machine has said nothing of it.
pub(super) fn is_unanswered(job: &Job) -> bool {
    job.approvals().next().is_some()
        && job.withdrawal().is_none()
        && job.by_target().next().is_none()
}
