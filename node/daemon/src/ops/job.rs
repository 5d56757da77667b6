//! Reading, approving and stopping jobs.

mod present;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use agents_api::{
    Failure, Hint, Result,
    job::{
        self as api, Approve, Deliver, Delivery, List, Part, ReadSpec, Save, Secure, Show, Tail,
        Wait, Withdraw, Yield,
    },
};
use agents_crdt::{
    Event,
    job::{Attempts, Job, JobEvent, Spec, Status, Step},
};
use agents_log::now;
use agents_runner::Stream;
use agents_shared::{EntryId, JobId, limits};
use tokio::task::block_in_place;

use self::present::is_unanswered;
pub(super) use self::present::present;
use super::{Perform, the_one};
use crate::{
    network,
    node::Node,
    signals::{self, Question, Reply},
};

/// How long a checkpoint that could not be fetched is taken not to be there.
const PASS_OVER: Duration = Duration::from_secs(5 * 60);
const NEWS_TIME: Duration = Duration::from_secs(10);

impl Perform for Show {
    async fn perform(self, node: &Arc<Node>) -> Result<api::Job> {
        show_fresh(node, &self.id).await
    }
}

impl Perform for ReadSpec {
    async fn perform(self, node: &Arc<Node>) -> Result<Spec> {
        block_in_place(|| Ok(load(node, self.id)?.0))
    }
}

impl Perform for List {
    async fn perform(self, node: &Arc<Node>) -> Result<Vec<api::Job>> {
        block_in_place(|| {
            node.read(|ledger, replica| {
                let mut firsts = Vec::new();
                for row in ledger.view.jobs() {
                    let (id, job) = row?;
                    firsts.extend(
                        job.spec
                            .filter(|spec| spec.first.is_none())
                            .map(|spec| (spec.proposed_at, id)),
                    );
                }
                firsts.sort_by(|a, b| b.cmp(a));
                let mut jobs = Vec::new();
                for (_, id) in firsts.into_iter().take(self.limit.unwrap_or(usize::MAX)) {
                    let shown = |all: Attempts| {
                        present(&all, all.current(replica.roster()), &ledger.view, replica)
                    };
                    jobs.extend(ledger.view.attempts(id)?.map(shown));
                }
                Ok(jobs)
            })
        })
    }
}

impl Perform for Approve {
    async fn perform(self, node: &Arc<Node>) -> Result<api::Job> {
        block_in_place(|| {
            let (spec, _) = load(node, self.id)?;
            self.approval
                .check(&spec, &node.here.owner, node.space.replica().roster())
                .hint("nothing was approved")?;
            node.board.bring([note(node, self.id, Step::Approved(self.approval))?]);
            show(node, self.id)
        })
    }
}

impl Perform for Withdraw {
    async fn perform(self, node: &Arc<Node>) -> Result<api::Job> {
        block_in_place(|| {
            let job = show(node, find(node, &self.id)?)?;
            if let Some(pending) = &job.pending {
                note(node, pending.spec, Step::Declined)?;
                if self.decline || job.status.is_over() {
                    return show(node, pending.spec);
                }
            }
            match job.status {
                Status::Declined | Status::Cancelled => Ok(job),
                Status::Running if self.decline => Err(Failure::new(
                    "the job is already running",
                    format!("stop it with `agents job cancel {}`", job.id.short()),
                )),
                Status::Done | Status::Failed | Status::Interrupted => Err(Failure::new(
                    format!("the job is over: {}", job.status),
                    "there is nothing left to stop",
                )),
                _ => {
                    note(
                        node,
                        job.spec,
                        if self.decline { Step::Declined } else { Step::Cancelled },
                    )?;
                    show(node, job.spec)
                }
            }
        })
    }
}

impl Perform for Yield {
    async fn perform(self, node: &Arc<Node>) -> Result<api::Job> {
        block_in_place(|| {
            let (_, job) = load(node, self.id)?;
            if job.ending().is_none() && !job.is_asked_to_yield() {
                note(node, self.id, Step::Yield)?;
            }
            show(node, self.id)
        })
    }
}

impl Perform for Deliver {
    async fn perform(self, node: &Arc<Node>) -> Result<Delivery> {
        let (spec, job) = block_in_place(|| load(node, self.id))?;
        let name = block_in_place(|| node.read(|ledger, _| Ok(ledger.view.name_of(&spec.target))))?;
        if spec.target == node.here.node {
            return Ok(Delivery { delivered: true, detail: name });
        }
        let is_to_start = job.withdrawal().is_none() && job.start().is_none();
        let needed: Vec<_> = spec.blobs().filter(|_| is_to_start).collect();
        let blobs: Vec<_> = needed.iter().map(|blob| blob.id).collect();
        let mut delivered = network::deliver(node, &spec.target, &blobs).await;
        // What another machine made may have to pass through this one.
        if delivered.is_err() && blobs.iter().any(|blob| !node.space.blobs().has(blob)) {
            for blob in needed {
                let _ = network::fetch(node, blob).await;
            }
            delivered = network::deliver(node, &spec.target, &blobs).await;
        }
        Ok(match delivered {
            Ok(relay) => Delivery {
                delivered: true,
                detail: relay.map_or(name, |url| format!("the relay {url}")),
            },
            Err(detail) => Delivery { delivered: false, detail },
        })
    }
}

impl Perform for Wait {
    async fn perform(self, node: &Arc<Node>) -> Result<api::Job> {
        let mut changes = node.space.changes();
        let deadline = self.timeout.map_or(u64::MAX, |timeout| now().saturating_add(timeout));
        let named = block_in_place(|| resolve(node, &self.id))?;
        loop {
            let job = show_fresh(node, &self.id).await?;
            let is_moving = matches!(named, Named::Job(_)) && job.is_moving(now());
            if (job.status.is_over() && !is_moving) || now() >= deadline {
                return Ok(job);
            }
            // Expiry comes with no event, and nor does giving up on a move.
            let next_look =
                if now() < job.expires_at { deadline.min(job.expires_at) } else { deadline };
            let longest = if is_moving { 1000 } else { limits::MINUTE };
            let pause = Duration::from_millis(next_look.saturating_sub(now()).min(longest));
            let _ = tokio::time::timeout(pause, changes.changed()).await;
        }
    }
}

impl Perform for Tail {
    async fn perform(self, node: &Arc<Node>) -> Result<Option<Vec<u8>>> {
        let (spec, _) = block_in_place(|| load(node, self.id))?;
        let stream = if self.transcript { Stream::Transcript } else { Stream::Output };
        let question = Question::Tail { job: self.id, stream, offset: self.offset };
        Ok(match signals::ask(node, spec.target, question).await {
            Some(Reply::Tail(bytes)) => Some(bytes),
            _ => None,
        })
    }
}

impl Perform for Secure {
    async fn perform(self, node: &Arc<Node>) -> Result<api::Job> {
        secure(node, self.id).await?;
        block_in_place(|| show(node, self.id))
    }
}

impl Perform for Save {
    async fn perform(self, node: &Arc<Node>) -> Result<bool> {
        let (spec, job) = block_in_place(|| load(node, self.id))?;
        let (ending, reached) = (job.ending().map(|(_, ending)| ending), job.reached(&spec));
        let blob = match self.part {
            Part::Input(number) => {
                spec.repository.as_ref().and_then(|it| Some(&it.bundles.get(number)?.blob))
            }
            Part::Output => ending.and_then(|ending| ending.output.as_ref()),
            Part::Transcript => ending.and_then(|ending| ending.transcript.as_ref()),
            Part::Result => reached.work.as_ref().map(|work| &work.bundle),
            Part::Conversation => {
                reached.conversation.as_ref().map(|conversation| &conversation.files)
            }
        };
        let Some(blob) = blob else { return Ok(false) };
        network::save(node, blob, &self.file).await?;
        Ok(true)
    }
}

/// Fetches an attempt's latest checkpoint. Its entry travels faster than its blobs, so a machine that dies
/// may leave one that nobody has; then an earlier one takes its place.
pub(crate) async fn secure(node: &Node, id: JobId) -> Result<()> {
    node.board.lost.lock().clear();
    'checkpoints: loop {
        let (_, job) = block_in_place(|| load(node, id))?;
        for blob in job.checkpoint().iter().flat_map(|(_, checkpoint)| checkpoint.blobs()) {
            if let Err(failure) = network::fetch(node, blob).await {
                // Being cut off says nothing of the checkpoint.
                if node.network.links(|links| links.all().is_empty()) {
                    return Err(failure);
                }
                node.board.lost.lock().insert(blob.id, Instant::now());
                continue 'checkpoints;
            }
        }
        return Ok(());
    }
}

/// What a person means by an id.
#[derive(Clone, Copy)]
enum Named {
    /// Whichever attempt is current.
    Job(JobId),
    Attempt(JobId),
}

fn resolve(node: &Node, name: &str) -> Result<Named> {
    let (prefix, number) =
        name.split_once('-').map_or((name, None), |(id, number)| (id, Some(number)));
    let id = the_one(
        node.read(|ledger, _| Ok(ledger.view.find_job(prefix)?))?,
        "job",
        prefix,
        "job list",
    )?;
    let Some(number) = number else {
        return Ok(if load(node, id)?.0.first.is_some() {
            Named::Attempt(id)
        } else {
            Named::Job(id)
        });
    };
    let attempts = attempts(node, id)?;
    let found = attempts.all().iter().rfind(|(spec, _)| spec.attempt.to_string() == number);
    let hint = format!("its latest is {}", attempts.next_number() - 1);
    let (spec, _) = found
        .ok_or_else(|| Failure::new(format!("job {} has no attempt {number}", id.short()), hint))?;
    Ok(Named::Attempt(spec.id()))
}

/// The attempt that `name` stands for at this moment.
pub(super) fn find(node: &Node, name: &str) -> Result<JobId> {
    Ok(match resolve(node, name)? {
        Named::Attempt(id) => id,
        Named::Job(id) => attempts(node, id)?.current(node.space.replica().roster()).0.id(),
    })
}

pub(super) fn load(node: &Node, id: JobId) -> Result<(Spec, Job)> {
    let mut job = node.read(|ledger, _| Ok(ledger.view.job(id)?))?;
    let mut lost = node.board.lost.lock();
    lost.retain(|_, since| since.elapsed() < PASS_OVER);
    job.iter_mut().for_each(|job| job.pass_over(|blob| lost.contains_key(blob)));
    job.and_then(|job| Some((job.spec.clone()?, job))).ok_or_else(|| missing(id))
}

pub(super) fn attempts(node: &Node, id: JobId) -> Result<Attempts> {
    node.read(|ledger, _| Ok(ledger.view.attempts(id)?))?.ok_or_else(|| missing(id))
}

pub(super) fn show(node: &Node, id: JobId) -> Result<api::Job> {
    let (attempt, attempts) = (load(node, id)?, attempts(node, id)?);
    node.read(|ledger, replica| Ok(present(&attempts, &attempt, &ledger.view, replica)))
}

/// A machine that has just woken must not call a job expired that ran while it slept.
async fn show_fresh(node: &Node, name: &str) -> Result<api::Job> {
    let (spec, job) = block_in_place(|| load(node, find(node, name)?))?;
    if now() >= spec.expires_at && is_unanswered(&job) {
        let _ = tokio::time::timeout(NEWS_TIME, network::sync(node)).await;
    }
    block_in_place(|| show(node, find(node, name)?))
}

pub(super) fn note(node: &Node, id: JobId, step: Step) -> Result<EntryId> {
    node.record(&Event::Job(JobEvent::Noted(id, step)))
}

fn missing(id: JobId) -> Failure {
    Failure::new(
        format!("the proposal of job {} is not on this machine", id.short()),
        "run `agents sync`",
    )
}
