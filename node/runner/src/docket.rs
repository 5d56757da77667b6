//! This node's jobs, read straight from the log. The view is a cache, and must not decide what runs.
//!
//! Job events are flagged must-understand, so only entries with that flag are read.

use std::collections::{BTreeMap, BTreeSet};

use agents_crdt::{
    Event, Unusable,
    job::{Answer, Job, JobEvent, Refusal, Spec},
};
use agents_log::{
    Entry, LogError, Replica, Versions, Writer,
    trust::{Action, Control, Roster},
};
use agents_shared::{Digest, EntryId, JobId, Millis};

use crate::{
    gate::{self, Case, Here, Permit},
    review::Answers,
};

/// What the gate says to an approval that this node has not answered.
#[derive(Debug)]
pub struct Ruling {
    /// The job.
    pub job: JobId,
    /// The entry with the approval.
    pub approval: EntryId,
    /// The gate's word.
    pub verdict: Result<Permit, Refusal>,
}

/// An entry that might withdraw a job cannot be read, so no job starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("entry {0:?} must be understood before any job starts here, and {1}")]
pub struct Unreadable(pub EntryId, pub Unusable);

/// The jobs that target one node.
pub struct Docket {
    here: Here,
    jobs: BTreeMap<JobId, Job>,
    /// First attempts that run elsewhere. Later ones are kept wherever they run, since they stop ours.
    elsewhere: BTreeSet<JobId>,
    /// The later attempts at each job.
    successors: BTreeMap<JobId, BTreeSet<JobId>>,
    unreadable: Option<Unreadable>,
    /// How many entries were stranded when last looked at, and one of them that could stop a job.
    stranded: (usize, Option<Unreadable>),
    read: usize,
    versions: Versions,
}

impl Docket {
    /// A docket that has read nothing yet.
    pub fn new(here: Here) -> Self {
        let (jobs, elsewhere, successors, stranded, versions) = Default::default();
        Self { here, jobs, elsewhere, successors, unreadable: None, stranded, read: 0, versions }
    }

    /// Reads what is new in the log. Returns whether anything was.
    pub fn follow(&mut self, replica: &Replica, writer: &Writer) -> Result<bool, LogError> {
        let revised = self.versions != replica.versions();
        if revised {
            *self = Self { versions: replica.versions(), ..Self::new(self.here) };
        }
        let unread = &replica.must_understand()[self.read..];
        for &at in unread {
            if replica.graph().counts(at) {
                let entry = replica.read(at)?;
                match Event::read(writer, &entry) {
                    _ if entry.header().is_marked_by(replica.roster().standing().erasures()) => {}
                    Ok((written, Event::Job(event))) => self.add(&entry, written, event),
                    // Revoking a machine that writes garbage must be enough to let jobs start again.
                    Err(why) if replica.roster().standing().is_node(entry.author()) => {
                        self.unreadable = Some(Unreadable(entry.id(), why));
                    }
                    _ => {}
                }
            }
            self.read += 1;
        }
        let stranded = replica.stranded();
        let (count, restranded) = (stranded.len(), stranded.len() != self.stranded.0);
        if restranded {
            let mut weighty =
                stranded.filter(|entry| entry.as_ref().map_or(true, could_stop_a_job));
            let entry = weighty.next().transpose()?;
            self.stranded = (count, entry.map(|entry| Unreadable(entry.id(), Unusable::Stranded)));
        }
        Ok(revised || restranded || !unread.is_empty())
    }

    /// One ruling for each job with an open approval, oldest job first. After acting on one, write the
    /// answer to the log and [`Self::follow`] it before asking again.
    pub fn rule(
        &self,
        replica: &Replica,
        now: Millis,
        is_taken: impl Fn(&JobId) -> bool,
    ) -> Result<Vec<Ruling>, Unreadable> {
        if let Some(unreadable) = self.unreadable.or(self.stranded.1) {
            return Err(unreadable);
        }
        let rulings = self.jobs().filter_map(|(id, spec, job)| {
            let meant_for_this_home = spec.incarnation == self.here.incarnation;
            let (entry, approval) = job
                .approvals()
                .find(|(entry, _)| !gate::is_answered(job, *entry, meant_for_this_home))?;
            let superseded = self.is_superseded(spec, replica.roster());
            let verdict = gate::judge(
                &Case { spec, job, entry, approval, taken: is_taken(&id), superseded },
                &self.here,
                replica.roster(),
                now,
            );
            Some((spec.proposed_at, Ruling { job: id, approval: entry, verdict }))
        });
        let mut rulings: Vec<_> = rulings.collect();
        rulings.sort_by_key(|(proposed_at, _)| *proposed_at);
        Ok(rulings.into_iter().map(|(_, ruling)| ruling).collect())
    }

    /// Every job for this node.
    pub fn jobs(&self) -> impl Iterator<Item = (JobId, &Spec, &Job)> {
        let all = self.jobs.iter().filter_map(|(id, job)| Some((*id, job.spec.as_ref()?, job)));
        all.filter(|(_, spec, _)| spec.target == self.here.node)
    }

    /// Whether this node's owner has approved a later attempt at the same job, on any machine.
    pub fn is_superseded(&self, spec: &Spec, roster: &Roster) -> bool {
        let attempts = self.successors.get(&spec.job()).into_iter().flatten();
        attempts.filter_map(|id| self.jobs.get(id)).any(|job| {
            let later = job.spec.as_ref().filter(|later| later.rank() > spec.rank());
            later.is_some_and(|later| job.is_approved_by(later, &self.here.owner, roster))
        })
    }

    /// The answers that count for a job's requests. A signature counts only until its request expires,
    /// unless it `came_in_time`, and not while an entry that might be a denial cannot be read.
    pub fn answers(
        &self,
        id: &JobId,
        roster: &Roster,
        now: Millis,
        came_in_time: impl Fn(&Digest) -> bool,
    ) -> Answers {
        let Some(job @ Job { spec: Some(spec), .. }) = self.job(id) else { return Answers::new() };
        let is_legible = self.unreadable.or(self.stranded.1).is_none();
        let answers = job.requests().filter_map(|request| {
            let id = request.id();
            let answer = job.answer(spec, id, &self.here.owner, roster)?;
            let is_timely = now < request.expires_at || came_in_time(&id);
            (matches!(answer, Answer::Denied(..)) || (is_timely && is_legible))
                .then_some((id, answer))
        });
        answers.collect()
    }

    /// One of them.
    pub fn job(&self, id: &JobId) -> Option<&Job> {
        self.jobs.get(id)
    }

    fn add(&mut self, entry: &Entry, written: Millis, event: JobEvent) {
        let id = event.job();
        if let JobEvent::Proposed(spec) = &event
            && let Some(first) = spec.first
        {
            self.successors.entry(first).or_default().insert(id);
        }
        if matches!(&event, JobEvent::Proposed(spec) if spec.target != self.here.node && spec.first.is_none())
        {
            self.elsewhere.insert(id);
            self.jobs.remove(&id);
        } else if !self.elsewhere.contains(&id) {
            self.jobs.entry(id).or_default().add(entry.id(), *entry.author(), written, event);
        }
    }
}

/// Whether the entry may be a withdrawal, or takes an approver's right away.
fn could_stop_a_job(entry: &Entry) -> bool {
    match Control::of(entry) {
        Ok(Some(Control::Statement(statement))) => {
            matches!(statement.action, Action::Revoke(_) | Action::Reset { .. })
        }
        _ => entry.header().must_understand,
    }
}
