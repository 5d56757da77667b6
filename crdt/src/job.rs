//! Jobs: for each attempt a spec that never changes, and plain facts about it that only ever accumulate.
//!
//! Any node may propose or withdraw a job. Only an approver's signature lets it start, and only its
//! target's word counts on whether it was refused, started or ended.

mod approval;
mod attempts;
mod ending;
mod request;
mod spec;
mod status;

use std::collections::BTreeMap;

use agents_log::{
    BlobRef,
    trust::{Person, Roster},
};
use agents_shared::{BlobId, Digest, EntryId, JobId, Millis, PublicKey, limits};
use serde::{Deserialize, Serialize};

pub use self::{
    approval::{Approval, Refusal},
    attempts::Attempts,
    ending::{Cause, Checkpoint, Conversation, Ending, Usage, Work},
    request::{Answer, Consent, Decider, Decision, Request, Scope, gist},
    spec::{Action, Bundle, Mode, Repository, Role, Sandbox, Spec, Terms},
    status::Status,
};

/// What is written to the log.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum JobEvent {
    /// A new job, whose id is the spec's hash.
    Proposed(Box<Spec>),
    /// Anything after that.
    Noted(JobId, Step),
}

impl JobEvent {
    /// The job that it is about.
    pub fn job(&self) -> JobId {
        match self {
            Self::Proposed(spec) => spec.id(),
            Self::Noted(job, _) => *job,
        }
    }

    pub(crate) fn blobs(&self) -> Vec<BlobRef> {
        match self {
            Self::Proposed(spec) => {
                let keep_until = spec.expires_at.saturating_add(limits::JOB_INPUT_RETENTION);
                spec.blobs().map(|blob| blob.reference(Some(keep_until))).collect()
            }
            Self::Noted(_, Step::Saved(saved)) => saved
                .checkpoint
                .blobs()
                .map(|blob| blob.reference(Some(saved.keep_until)))
                .collect(),
            Self::Noted(_, Step::Ended(ending)) => {
                ending.blobs().map(|blob| blob.reference(None)).collect()
            }
            Self::Noted(..) => Vec::new(),
        }
    }
}

/// What can happen to a job.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// Someone passes on a signature, which may be good or not.
    Approved(Approval),
    /// It is not wanted.
    Declined,
    /// It is no longer wanted, and is stopped if it runs.
    Cancelled,
    /// The target will not act on the approval in this entry.
    Refused(EntryId, Refusal),
    /// The target has taken the job on the approval in this entry.
    Started(EntryId),
    /// The run is over.
    Ended(Box<Ending>),
    /// Someone asks it to stop at a checkpoint, so that another attempt can go on.
    Yield,
    /// The target has made a checkpoint, and goes on.
    Saved(Box<Saved>),
    /// The target asks whether the job may use a tool.
    Asked(Box<Request>),
    /// Someone passes on a signature over a request, which may be good or not.
    Allowed(Box<Consent>),
    /// Someone says no to the request with this id, for this reason.
    Denied(Digest, String),
    /// The target has let the job use a tool, or has not.
    Decided(Box<Decision>),
}

/// A checkpoint of a run that is not over.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saved {
    /// Counts from 1.
    pub serial: u32,
    /// Where it had got to.
    pub checkpoint: Checkpoint,
    /// How long replicas keep its blobs.
    pub keep_until: Millis,
}

/// A step, with who wrote it down and when.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fact {
    /// The node that wrote the entry.
    pub author: PublicKey,
    /// By that node's clock.
    pub at: Millis,
    /// What happened.
    pub step: Step,
}

/// All that is known of one attempt, in whatever order it arrived.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    /// Absent while only later steps have arrived.
    pub spec: Option<Spec>,
    /// By the entry that holds each.
    pub facts: BTreeMap<EntryId, Fact>,
}

impl Job {
    /// Adds an event about this job.
    pub fn add(&mut self, entry: EntryId, author: PublicKey, at: Millis, event: JobEvent) {
        match event {
            JobEvent::Proposed(spec) => self.spec = Some(*spec),
            JobEvent::Noted(_, step) => _ = self.facts.insert(entry, Fact { author, at, step }),
        }
    }

    /// Every signature that was passed on, by its entry.
    pub fn approvals(&self) -> impl Iterator<Item = (EntryId, &Approval)> {
        self.facts.iter().filter_map(|(entry, fact)| match &fact.step {
            Step::Approved(approval) => Some((*entry, approval)),
            _ => None,
        })
    }

    /// Whether an approver of the target's owner has signed `spec`. Whether it starts is another matter.
    pub fn is_approved(&self, spec: &Spec, roster: &Roster) -> bool {
        owner_of(spec, roster).is_some_and(|owner| self.is_approved_by(spec, owner, roster))
    }

    /// The same, for one person's approvers.
    pub fn is_approved_by(&self, spec: &Spec, owner: &Person, roster: &Roster) -> bool {
        self.approvals().any(|(_, approval)| approval.check(spec, owner, roster).is_ok())
    }

    /// Whether someone has asked it to stop at a checkpoint.
    pub fn is_asked_to_yield(&self) -> bool {
        self.facts.values().any(|fact| fact.step == Step::Yield)
    }

    /// The furthest that it is known to have got, and when.
    pub fn checkpoint(&self) -> Option<(Millis, &Checkpoint)> {
        let saved = self.by_target().filter_map(|fact| match &fact.step {
            Step::Saved(saved) => Some((saved.serial, fact.at, &saved.checkpoint)),
            _ => None,
        });
        let last = self.ending().and_then(|(at, ending)| Some((at, ending.checkpoint.as_ref()?)));
        last.or_else(|| saved.max_by_key(|(serial, ..)| *serial).map(|(_, at, it)| (at, it)))
    }

    /// Forgets the checkpoints that name a blob for which `is_lost` holds.
    pub fn pass_over(&mut self, is_lost: impl Fn(&BlobId) -> bool) {
        let is_whole = |checkpoint: &Checkpoint| !checkpoint.blobs().any(|blob| is_lost(&blob.id));
        self.facts.retain(|_, fact| match &mut fact.step {
            Step::Saved(saved) => is_whole(&saved.checkpoint),
            Step::Ended(ending) => {
                ending.checkpoint.take_if(|checkpoint| !is_whole(checkpoint));
                true
            }
            _ => true,
        });
    }

    /// Where another attempt would start from.
    pub fn reached(&self, spec: &Spec) -> Checkpoint {
        self.checkpoint().map_or_else(|| spec.start(), |(_, checkpoint)| checkpoint.clone())
    }

    /// A decline or a cancellation, if there is one.
    pub fn withdrawal(&self) -> Option<&Fact> {
        self.facts.values().find(|fact| matches!(fact.step, Step::Declined | Step::Cancelled))
    }

    /// The target's note that it took the job.
    pub fn start(&self) -> Option<&Fact> {
        self.by_target().find(|fact| matches!(fact.step, Step::Started(_)))
    }

    /// How the run ended, and when. The word of the home that ran it goes before that of a copy,
    /// which can only call it interrupted.
    pub fn ending(&self) -> Option<(Millis, &Ending)> {
        let endings = self.by_target().filter_map(|fact| match &fact.step {
            Step::Ended(ending) => Some((fact.at, &**ending)),
            _ => None,
        });
        endings.min_by_key(|(_, ending)| ending.cause)
    }

    /// Why the target would not act on the approval in `entry`.
    pub fn refusals(&self, entry: EntryId) -> impl Iterator<Item = &Refusal> {
        self.by_target().filter_map(move |fact| match &fact.step {
            Step::Refused(approval, why) if *approval == entry => Some(why),
            _ => None,
        })
    }

    /// The facts that the target wrote.
    pub fn by_target(&self) -> impl Iterator<Item = &Fact> {
        self.facts
            .values()
            .filter(|fact| self.spec.as_ref().is_some_and(|spec| spec.target == fact.author))
    }
}

/// The person whose machine the target is, while it is a member.
fn owner_of<'a>(spec: &Spec, roster: &'a Roster) -> Option<&'a Person> {
    let mut people = roster.standing().people();
    people.find(|(_, household)| household.nodes.contains_key(&spec.target)).map(|(owner, _)| owner)
}
