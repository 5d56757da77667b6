//! Proposing, approving and taking jobs. To run one is to tell the model, which objects if it may not.

use agents_crdt::{
    Event,
    job::{Action, Approval, JobEvent, Spec, Step, Terms},
};
use agents_log::LogError;
use agents_shared::{Digest, EntryId, JobId, SigningKey, limits};

use super::{Id, World, name};
use crate::{Checked, violation::ensure};

impl World {
    /// A job for `target`, good for a day by the clock of `proposer`.
    pub fn spec(&mut self, proposer: Id, target: Id) -> Spec {
        let (now, here) = (self.nodes[proposer].clock(self.now), self.nodes[target].here);
        Spec {
            space: here.space,
            nonce: Digest::random(&mut self.rng),
            target: here.node,
            incarnation: here.incarnation,
            attempt: 1,
            first: None,
            conversation: None,
            task: None,
            role: None,
            repository: None,
            action: Action::Command(vec!["true".into()]),
            profile: None,
            config: None,
            secrets: Vec::new(),
            terms: Terms::default(),
            proposed_at: now,
            expires_at: now + limits::JOB_EXPIRY_DEFAULT,
        }
    }

    /// Writes a proposal.
    pub fn propose(&mut self, id: Id, spec: &Spec) -> Checked<Option<EntryId>> {
        let entry = self.write(id, &Event::Job(JobEvent::Proposed(Box::new(spec.clone()))))?;
        Ok(entry.inspect(|entry| {
            self.note(id, "job: propose", format_args!("{:?} in {entry:?}", spec.id()))
        }))
    }

    /// Signs with the approver key on `id`, and writes the approval there.
    pub fn approve(&mut self, id: Id, spec: &Spec) -> Checked<Option<EntryId>> {
        let Some(key) = self.nodes[id].approver.clone() else { return Ok(None) };
        let approval = self.sign_approval(id, &key, spec);
        self.write_step(id, spec.id(), Step::Approved(approval))
    }

    /// Signs with any key, on the roster that `id` knows.
    pub fn sign_approval(&mut self, id: Id, key: &SigningKey, spec: &Spec) -> Approval {
        self.model.consents.insert((spec.id(), key.public()));
        Approval::sign(key, spec, self.replica(id).context(), self.nodes[id].clock(self.now))
    }

    /// Writes a fact about a job.
    pub fn write_step(&mut self, id: Id, job: JobId, step: Step) -> Checked<Option<EntryId>> {
        let kind = match step {
            Step::Approved(_) => "job: approve",
            Step::Declined | Step::Cancelled => "job: withdraw",
            Step::Refused(..) => "job: refuse",
            Step::Started(_) => "job: note the start",
            Step::Ended(_) => "job: note the end",
            _ => "job: note another step",
        };
        let entry = self.write(id, &Event::Job(JobEvent::Noted(job, step)))?;
        Ok(entry.inspect(|entry| self.note(id, kind, format_args!("{job:?} in {entry:?}"))))
    }

    /// Whether any machine has run the job.
    pub fn has_run(&self, job: JobId) -> bool {
        self.model.runs.contains(&job)
    }

    pub(super) fn attend_to_jobs(&mut self, id: Id) -> Checked {
        loop {
            let node = &mut self.nodes[id];
            match node.docket.follow(&node.storage.replica, &node.ledger.writer) {
                Err(LogError::Damaged) => return Ok(()),
                followed => followed?,
            };
            if !self.network.is_caught_up(id) {
                return Ok(());
            }
            let is_taken = |job: &JobId| node.taken.contains(job);
            let rulings = node.docket.rule(&node.storage.replica, node.clock(self.now), is_taken);
            let Some(ruling) = rulings.into_iter().flatten().next() else { return Ok(()) };
            let step = match ruling.verdict {
                Ok(permit) => {
                    node.taken.insert(ruling.job);
                    self.run_job(id, permit.spec())?;
                    Step::Started(ruling.approval)
                }
                Err(refusal) => Step::Refused(ruling.approval, refusal),
            };
            if self.write_step(id, ruling.job, step)?.is_none() {
                return Ok(());
            }
        }
    }

    fn run_job(&mut self, id: Id, spec: &Spec) -> Checked {
        let job = spec.id();
        self.note(id, "job: run", format_args!("{job:?}"));
        let (node, who) = (&self.nodes[id], name(id));
        ensure!(self.model.runs.insert(job), "job {job:?} ran twice, the second time on {who}");

        let held = node.storage.held();
        let roster = self.model.roster(&held);
        let own = roster.households.get(&node.here.owner).cloned().unwrap_or_default();
        let signed = own.approvers.iter().any(|key| self.model.consents.contains(&(job, *key)));
        ensure!(signed, "job {job:?} ran on {who} unsigned by any present approver of its owner");
        ensure!(own.nodes.contains(&node.here.node), "job {job:?} ran on {who}, which is revoked");
        ensure!(
            (spec.target, spec.incarnation) == (node.here.node, node.here.incarnation),
            "job {job:?} ran on {who}, and was meant for another home"
        );
        ensure!(
            node.clock(self.now) < spec.expires_at,
            "job {job:?} ran on {who} after it expired"
        );

        let stranded = node.storage.replica.stranded().flatten().map(|entry| entry.id());
        let withdrawn = held.into_iter().chain(stranded).any(|entry| {
            let written = &self.model.entries[&entry];
            roster.is_node(written.entry.author())
                && written.event == Some(Event::Job(JobEvent::Noted(job, Step::Cancelled)))
        });
        ensure!(!withdrawn, "job {job:?} ran on {who}, which holds its withdrawal");
        Ok(())
    }
}
