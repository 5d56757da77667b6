//! Jobs: a spec that never changes, and plain facts about it that only ever accumulate.
//!
//! Any node may propose or withdraw a job. Only an approver's signature lets it start, and only its
//! target's word counts on whether it was refused, started or ended.

mod approval;
mod spec;
mod status;

use std::collections::BTreeMap;

use agents_log::{BlobRef, blob::Blob};
use agents_shared::{EntryId, JobId, Millis, PublicKey, limits};
use serde::{Deserialize, Serialize};

pub use self::{
    approval::{Approval, Refusal},
    spec::{Action, Repository, Sandbox, Spec},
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
                spec.repository
                    .iter()
                    .map(|repository| repository.bundle.reference(Some(keep_until)))
                    .collect()
            }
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
}

/// How a run ended and what it left.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    /// The verdict.
    pub outcome: Outcome,
    /// The agent's last words, or what went wrong.
    pub summary: String,
    /// The exit code, if the process ended by itself.
    pub exit_code: Option<i32>,
    /// What it printed.
    pub output: Option<Blob>,
    /// A git bundle of its commits, if it changed anything.
    pub result: Option<Blob>,
    /// The folder on the target that holds work which is not in `result`.
    pub left_behind: Option<String>,
}

impl Ending {
    /// The blobs that it left.
    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        self.output.iter().chain(&self.result)
    }
}

/// The verdict on a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Outcome {
    /// It succeeded.
    Done,
    /// It reported failure, or ran out of time.
    Failed,
    /// It was stopped on request.
    Cancelled,
    /// Its machine or daemon stopped.
    Interrupted,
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

/// All that is known of one job, in whatever order it arrived.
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
        endings.min_by_key(|(_, ending)| ending.outcome)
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
