//! Writes what a running job has to say to the log, and to the task that it reports to.

use std::{
    io,
    os::unix::net::UnixListener,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use agents_crdt::{
    Event, Target,
    job::{Ending, JobEvent, Role, Spec, Step},
    task::Change,
};
use agents_log::now;
use agents_providers::Secrets;
use agents_runner::{Clerk, Mailbox, review::Answers};
use agents_shared::text;
use tokio::{runtime::Handle, sync::watch};

use super::{
    RETRY,
    mailbox::{Seated, in_words},
};
use crate::node::Node;

/// Characters of a job's last words that go into its task's log.
const REPORT: usize = 500;

pub(super) struct LogClerk {
    pub(super) node: Arc<Node>,
    pub(super) spec: Spec,
    pub(super) answers: watch::Receiver<Answers>,
    pub(super) stopping: Arc<AtomicBool>,
    pub(super) runtime: Handle,
}

impl Clerk for LogClerk {
    fn note(&self, step: Step) -> io::Result<()> {
        let written = self.node.record(&Event::Job(JobEvent::Noted(self.spec.id(), step)));
        written.map(drop).map_err(|failure| io::Error::other(failure.message))
    }

    fn answers(&self) -> watch::Receiver<Answers> {
        self.answers.clone()
    }

    fn mailbox(
        &self,
        role: Role,
        secrets: Secrets,
        socket: UnixListener,
    ) -> io::Result<Box<dyn Mailbox>> {
        let seated = Seated::open(&self.node, &self.runtime, &self.spec, role, secrets, socket);
        Ok(Box::new(seated.map_err(in_words)?))
    }

    /// Keeps trying while the disk is full. If the daemon stops first, the next one winds the job up.
    fn end(&self, ending: Ending) -> bool {
        let (node, job) = (&self.node, self.spec.id());
        tracing::info!(?job, cause = %ending.cause, "a job has ended");
        let words = format!("ended ({}) {}", ending.cause, text::excerpt(&ending.summary, REPORT));
        let event = Event::Job(JobEvent::Noted(job, Step::Ended(Box::new(ending))));
        // Whoever sees the job end should find that in its task too.
        report(node, &self.spec, &words);
        while let Err(failure) = node.record(&event) {
            tracing::warn!(?job, error = failure.message, "cannot record a job's ending");
            if self.stopping.load(Ordering::Relaxed)
                || node.space.replica().roster().is_revoked(&node.here.node)
            {
                return false;
            }
            std::thread::sleep(RETRY);
        }
        // If the job was erased while it ran, so is all that it has just left.
        if node.space.replica().roster().standing().erasures().contains(&event.subject()) {
            let _ = node
                .space
                .collect_blobs()
                .and_then(|()| node.places.remove_erased(|id| *id == job));
        }
        true
    }
}

/// Adds a line to the log of the job's task. Whether the task is done stays for a person to say.
pub(super) fn report(node: &Node, spec: &Spec, what: &str) {
    let Some(task) = spec.task else { return };
    let (job, machine) = (spec.job().short(), &node.membership.name);
    let change = Change {
        log: Some(format!("Job {job}-{} on {machine} {what}", spec.attempt)),
        ..Change::default()
    };
    let written = node.write(|ledger, replica| {
        ledger.perform(replica, &mut rand::rng(), now(), None, |desk| {
            desk.edit_task(&Target::new(task), &change)
        })
    });
    if let Err(failure) = written {
        tracing::warn!(job, error = failure.message, "cannot report to a job's task");
    }
}
