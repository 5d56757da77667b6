use std::{sync::Arc, time::Duration};

use agents_api::{
    Failure, Hint, Result,
    job::{
        self as api, Approve, Deliver, Delivery, List, Part, Propose, ReadSpec, Save, Show, Tail,
        Wait, Withdraw,
    },
};
use agents_crdt::{
    Event,
    job::{Action, Job, JobEvent, Outcome, Refusal, Repository, Spec, Status, Step},
    view::View,
};
use agents_log::{Replica, now};
use agents_shared::{Digest, JobId, limits};
use tokio::task::block_in_place;

use super::{Perform, the_one};
use crate::{network, node::Node, signals};

const NEWS_TIME: Duration = Duration::from_secs(10);

impl Perform for Propose {
    async fn perform(self, node: &Arc<Node>) -> Result<api::Job> {
        check(&self)?;
        block_in_place(|| {
            let target = super::node::find(node, &self.node)?;
            let incarnation = node.read(|ledger, _| {
                Ok(ledger.view.machine(&target.key).map(|machine| machine.incarnation))
            })?;
            let unheard = || {
                Failure::new(
                    format!("`{}` has not been heard from yet", target.name),
                    "run `agents sync` there, then here",
                )
            };
            let incarnation = incarnation.ok_or_else(unheard)?;
            let repository = self.repository.map(|packed| {
                let bundle = node
                    .space
                    .blobs()
                    .add(&mut rand::rng(), fs_err::File::open(&packed.bundle)?)?;
                std::io::Result::Ok(Repository {
                    name: packed.name,
                    head: packed.head,
                    commit: packed.commit,
                    bundle,
                })
            });
            let repository = repository
                .transpose()
                .explain("cannot store the repository", "check that the disk has room")?;
            let proposed_at = now();
            let spec = Spec {
                space: node.here.space,
                nonce: Digest::random(&mut rand::rng()),
                target: target.key,
                incarnation,
                attempt: 1,
                repository,
                action: self.action,
                profile: None,
                config: None,
                secrets: Vec::new(),
                sandbox: self.sandbox,
                time_limit: self.time_limit,
                proposed_at,
                expires_at: proposed_at + self.expires_in,
            };
            let id = spec.id();
            node.record(&Event::Job(JobEvent::Proposed(Box::new(spec))))?;
            show(node, id)
        })
    }
}

fn check(proposal: &Propose) -> Result<()> {
    let text = api::describe(&proposal.action);
    let (message, hint) = match &proposal.action {
        Action::Agent { provider, .. } if !agents_providers::NAMES.contains(&provider.as_str()) => {
            (
                format!("there is no provider `{provider}`"),
                format!("the providers are: {}", agents_providers::NAMES.join(", ")),
            )
        }
        _ if text.trim().is_empty() => {
            ("the job has nothing to do".into(), "give a prompt, or a command after `--`".into())
        }
        _ if text.len() > limits::TEXT => (
            "the prompt or command is longer than 1 MiB".into(),
            "put it in a file of the repository".into(),
        ),
        _ if !(1..=limits::JOB_EXPIRY).contains(&proposal.expires_in) => (
            "a job must expire within a week".into(),
            "use, for example, --expires 10m or --expires 7d".into(),
        ),
        _ if proposal.time_limit == 0 => {
            ("the job has no time to run".into(), "use, for example, --time-limit 2h".into())
        }
        _ => return Ok(()),
    };
    Err(Failure { message, hint: Some(hint) })
}

impl Perform for Show {
    async fn perform(self, node: &Arc<Node>) -> Result<api::Job> {
        show_fresh(node, block_in_place(|| find(node, &self.id))?).await
    }
}

impl Perform for ReadSpec {
    async fn perform(self, node: &Arc<Node>) -> Result<Spec> {
        block_in_place(|| Ok(load(node, find(node, &self.id)?)?.0))
    }
}

impl Perform for List {
    async fn perform(self, node: &Arc<Node>) -> Result<Vec<api::Job>> {
        block_in_place(|| {
            node.read(|ledger, replica| {
                let mut jobs = ledger.view.jobs().collect::<std::result::Result<Vec<_>, _>>()?;
                jobs.sort_by_key(|(_, job)| {
                    std::cmp::Reverse(job.spec.as_ref().map(|spec| spec.proposed_at))
                });
                let shown = jobs.iter().filter_map(|(_, job)| {
                    Some(present(job.spec.as_ref()?, job, &ledger.view, replica))
                });
                Ok(shown.take(self.limit.unwrap_or(usize::MAX)).collect())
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
            node.board.bring([
                node.record(&Event::Job(JobEvent::Noted(self.id, Step::Approved(self.approval))))?
            ]);
            show(node, self.id)
        })
    }
}

impl Perform for Withdraw {
    async fn perform(self, node: &Arc<Node>) -> Result<api::Job> {
        block_in_place(|| {
            let job = show(node, find(node, &self.id)?)?;
            match job.status {
                Status::Declined | Status::Cancelled => return Ok(job),
                Status::Running if self.decline => {
                    return Err(Failure::new(
                        "the job is already running",
                        format!("stop it with `agents job cancel {}`", job.id.short()),
                    ));
                }
                Status::Done | Status::Failed | Status::Interrupted => {
                    return Err(Failure::new(
                        format!("the job is over: {}", job.status),
                        "there is nothing left to stop",
                    ));
                }
                _ => {}
            }
            node.record(&Event::Job(JobEvent::Noted(
                job.id,
                if self.decline { Step::Declined } else { Step::Cancelled },
            )))?;
            show(node, job.id)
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
        let needed = spec.repository.iter().filter(|_| job.withdrawal().is_none());
        let blobs: Vec<_> = needed.map(|repository| repository.bundle.id).collect();
        Ok(match network::deliver(node, &spec.target, &blobs).await {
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
        let (id, mut changes) = (block_in_place(|| find(node, &self.id))?, node.space.changes());
        let deadline = self.timeout.map_or(u64::MAX, |timeout| now().saturating_add(timeout));
        loop {
            let job = show_fresh(node, id).await?;
            if job.status.is_over() || now() >= deadline {
                return Ok(job);
            }
            // Expiry comes with no event.
            let next_look =
                if now() < job.expires_at { deadline.min(job.expires_at) } else { deadline };
            let _ = tokio::time::timeout(
                Duration::from_millis(next_look.saturating_sub(now()).min(limits::MINUTE)),
                changes.changed(),
            )
            .await;
        }
    }
}

impl Perform for Tail {
    async fn perform(self, node: &Arc<Node>) -> Result<Option<Vec<u8>>> {
        let (spec, _) = block_in_place(|| load(node, self.id))?;
        Ok(signals::tail(node, spec.target, self.id, self.offset).await)
    }
}

impl Perform for Save {
    async fn perform(self, node: &Arc<Node>) -> Result<bool> {
        let (spec, job) = block_in_place(|| load(node, self.id))?;
        let ending = job.ending().map(|(_, ending)| ending);
        let blob = match self.part {
            Part::Input => spec.repository.as_ref().map(|repository| &repository.bundle),
            Part::Output => ending.and_then(|ending| ending.output.as_ref()),
            Part::Result => ending.and_then(|ending| ending.result.as_ref()),
        };
        let Some(blob) = blob else { return Ok(false) };
        network::save(node, blob, &self.file).await?;
        Ok(true)
    }
}

fn find(node: &Node, prefix: &str) -> Result<JobId> {
    the_one(node.read(|ledger, _| Ok(ledger.view.find_job(prefix)?))?, "job", prefix, "job list")
}

pub(super) fn load(node: &Node, id: JobId) -> Result<(Spec, Job)> {
    let job = node
        .read(|ledger, _| Ok(ledger.view.job(id)?))?
        .and_then(|job| Some((job.spec.clone()?, job)));
    job.ok_or_else(|| {
        Failure::new(
            format!("the proposal of job {} is not on this machine", id.short()),
            "run `agents sync`",
        )
    })
}

fn show(node: &Node, id: JobId) -> Result<api::Job> {
    let (spec, job) = load(node, id)?;
    node.read(|ledger, replica| Ok(present(&spec, &job, &ledger.view, replica)))
}

/// A machine that has just woken must not call a job expired that ran while it slept.
async fn show_fresh(node: &Node, id: JobId) -> Result<api::Job> {
    let (spec, job) = block_in_place(|| load(node, id))?;
    if now() >= spec.expires_at && is_unanswered(&job) {
        let _ = tokio::time::timeout(NEWS_TIME, network::sync(node)).await;
    }
    block_in_place(|| show(node, id))
}

/// Whether it was approved, and its machine has said nothing of it.
fn is_unanswered(job: &Job) -> bool {
    job.approvals().next().is_some()
        && job.withdrawal().is_none()
        && job.by_target().next().is_none()
}

fn present(spec: &Spec, job: &Job, view: &View, replica: &Replica) -> api::Job {
    let (status, refusal) = job.status(spec, replica.roster(), now());
    let (node, ending) = (view.name_of(&spec.target), job.ending().map(|(_, ending)| ending));
    let summary = |done: bool| {
        let ending = ending.filter(|ending| {
            (ending.outcome == Outcome::Done) == done && !ending.summary.is_empty()
        });
        ending.map(|ending| ending.summary.clone())
    };
    let withdrawal = job.withdrawal().map(|fact| view.name_of(&fact.author));
    let reason = match (status, refusal, withdrawal) {
        (Status::Proposed, ..) => Some("it has no approval yet".into()),
        (Status::Approved, ..) => {
            Some(format!("it waits for {node}, the only machine that may run it"))
        }
        (Status::Expired, ..) if is_unanswered(job) => {
            Some(format!("it has expired with no word from {node}, which may have run it offline"))
        }
        (Status::Running, _, Some(by)) => Some(format!("{by} has asked for it to stop")),
        (_, Some(Refusal::Withdrawn), Some(by)) => Some(format!("it was withdrawn on {by}")),
        (_, refusal, _) => summary(false).or(refusal.map(|refusal| refusal.to_string())),
    };
    api::Job {
        id: spec.id(),
        status,
        reason,
        node,
        attempt: spec.attempt,
        branch: spec.repository.as_ref().map(|_| spec.branch()),
        repository: spec.repository.as_ref().map(|repository| repository.name.clone()),
        commit: spec.repository.as_ref().map(|repository| repository.commit.clone()),
        action: spec.action.clone(),
        sandbox: spec.sandbox,
        answer: summary(true),
        exit_code: ending.and_then(|ending| ending.exit_code),
        changed: ending.is_some_and(|ending| ending.result.is_some()),
        left_behind: ending.and_then(|ending| ending.left_behind.clone()),
        proposed_at: spec.proposed_at,
        expires_at: spec.expires_at,
        started_at: job.start().map(|fact| fact.at),
        ended_at: job.ending().map(|(at, _)| at),
    }
}
