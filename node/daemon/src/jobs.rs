//! Acts on the gate's rulings: starts the jobs that it permits, records why others do not start, and
//! stops those that are withdrawn. Nothing else in the daemon starts a process.

mod answers;
mod clerk;
mod mailbox;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use agents_api::Result;
use agents_crdt::{
    Event,
    job::{Cause, JobEvent, Refusal, Spec, Step},
};
use agents_log::{blob::Blob, now};
use agents_runner::{
    Docket, Permit, Policy, Ruling, Run, Runner, Stop, Unreadable, review::Answers,
};
use agents_shared::{BlobId, EntryId, JobId};
use parking_lot::Mutex;
use tokio::{
    runtime::Handle,
    sync::{Notify, mpsc, watch},
    task::{JoinSet, block_in_place},
};

use self::clerk::LogClerk;
use crate::{config::Config, network, node::Node, ops, snapshots};

/// How often to look again at jobs that wait for a slot, a repository or a connection.
const RETRY: Duration = Duration::from_secs(2);
/// A repository up to this size is fetched on proposal, so that it is there when the approval comes.
const PREFETCH: u64 = 64 << 20;
/// How long a stopping daemon gives its jobs to hand in their work.
const WIND_DOWN: Duration = Duration::from_secs(30);

/// What the rest of the daemon shares with the [`Driver`].
#[derive(Default)]
pub(crate) struct JobBoard {
    /// Approvals that a person brought here, by signing or by importing a bundle. They are as fresh as
    /// anything can be, so they start even while the node is offline.
    brought: Mutex<BTreeSet<EntryId>>,
    blocked: Mutex<Option<Unreadable>>,
    /// How many jobs are running, and how many wait to.
    load: Mutex<(usize, usize)>,
    /// Blobs of checkpoints that were looked for in vain, and when.
    pub(crate) lost: Mutex<BTreeMap<BlobId, Instant>>,
    wake: Notify,
}

impl JobBoard {
    pub(crate) fn bring(&self, entries: impl IntoIterator<Item = EntryId>) {
        self.brought.lock().extend(entries);
        self.wake.notify_one();
    }

    pub(crate) fn was_brought(&self, entry: &EntryId) -> bool {
        self.brought.lock().contains(entry)
    }

    pub(crate) fn load(&self) -> (usize, usize) {
        *self.load.lock()
    }

    pub(crate) fn blocked(&self) -> Option<Unreadable> {
        *self.blocked.lock()
    }
}

pub(crate) struct Driver {
    node: Arc<Node>,
    runner: Runner,
    docket: Docket,
    /// A job that was told to stop stays here, without its handle, until it has ended.
    running: BTreeMap<JobId, Option<Stop>>,
    answers: BTreeMap<JobId, watch::Sender<Answers>>,
    ended: (mpsc::UnboundedSender<JobId>, mpsc::UnboundedReceiver<JobId>),
    fetching: BTreeSet<BlobId>,
    fetches: JoinSet<BlobId>,
    stopping: Arc<AtomicBool>,
}

impl Driver {
    pub(crate) fn new(node: Arc<Node>, runner: Runner) -> Self {
        let (running, fetching, fetches, stopping) = Default::default();
        Self {
            docket: Docket::new(node.here),
            node,
            runner,
            running,
            answers: BTreeMap::new(),
            ended: mpsc::unbounded_channel(),
            fetching,
            fetches,
            stopping,
        }
    }

    pub(crate) async fn run(&mut self) {
        let (mut changes, mut links, node) =
            (self.node.space.changes(), self.node.network.changes(), self.node.clone());
        let mut unfinished = true;
        loop {
            let pass = async {
                let changed = self.follow()?;
                let is_due = changed || unfinished;
                Result::Ok(is_due && (self.pass_answers().await? | self.pass().await?))
            };
            unfinished = pass
                .await
                .inspect_err(|failure| {
                    tracing::warn!(error = failure.message, "cannot attend to jobs")
                })
                .unwrap_or(true);
            tokio::select! {
                _ = changes.changed() => {}
                _ = links.changed(), if unfinished => {}
                () = node.board.wake.notified() => {}
                () = tokio::time::sleep(RETRY), if unfinished => {}
                Some(job) = self.ended.1.recv() => { self.running.remove(&job); unfinished = true; }
                Some(Ok(blob)) = self.fetches.join_next() => { self.fetching.remove(&blob); }
            }
        }
    }

    /// Stops every job and waits for its ending to be written.
    pub(crate) async fn interrupt_all(&mut self) {
        self.stopping.store(true, Ordering::Relaxed);
        self.running
            .values_mut()
            .filter_map(Option::take)
            .for_each(|stop| _ = stop.send(Cause::Interrupted));
        let all_ended = async {
            while !self.running.is_empty()
                && let Some(job) = self.ended.1.recv().await
            {
                self.running.remove(&job);
            }
        };
        let _ = tokio::time::timeout(WIND_DOWN, all_ended).await;
    }

    fn follow(&mut self) -> Result<bool> {
        Ok(block_in_place(|| {
            self.node.with_keys(|writer, replica| self.docket.follow(replica, writer))
        })?)
    }

    /// Returns whether some job is still waiting.
    async fn pass(&mut self) -> Result<bool> {
        block_in_place(|| self.supervise())?;
        let mut open: Vec<_> = self.rulings().into_iter().map(|ruling| ruling.approval).collect();
        open.retain(|approval| !self.node.board.brought.lock().contains(approval));
        let is_handed_over = !open.is_empty() && self.node.network.contacts().relays.is_empty();
        if self.next_ruling(|_| true).is_none() && !is_handed_over {
            return Ok(self.is_waiting());
        }
        // A withdrawal may be right behind the approval, or may have been made while this node slept.
        let caught_up = network::catch_up(&self.node).await;
        if caught_up && is_handed_over {
            // With no relay, there may be nobody left to ask by the time that a slot is free.
            self.node.board.brought.lock().extend(open);
        }
        loop {
            self.follow()?;
            let brought = self.node.board.brought.lock().clone();
            let Some(ruling) =
                self.next_ruling(|ruling| caught_up || brought.contains(&ruling.approval))
            else {
                break;
            };
            block_in_place(|| self.act(ruling))?;
        }
        block_in_place(|| self.supervise())?;
        Ok(self.is_waiting())
    }

    fn rulings(&self) -> Vec<Ruling> {
        let rulings =
            self.docket.rule(&self.node.space.replica(), now(), |job| self.runner.has_taken(job));
        *self.node.board.blocked.lock() = rulings.as_ref().err().copied();
        rulings.unwrap_or_default()
    }

    fn is_waiting(&self) -> bool {
        let waiting = self.rulings().len();
        *self.node.board.load.lock() = (self.running.len(), waiting);
        waiting > 0
    }

    /// The first ruling that can be acted on at once. A permit needs a free slot and its repository.
    fn next_ruling(&mut self, eligible: impl Fn(&Ruling) -> bool) -> Option<Ruling> {
        let rulings = self.rulings();
        let policy = std::cell::LazyCell::new({
            let home = self.node.home.clone();
            move || Config::load(&home).ok().map(|config| config.jobs)
        });
        rulings.into_iter().filter(eligible).find(|ruling| match &ruling.verdict {
            Ok(permit) => {
                let config = block_in_place(|| snapshots::job::blob(&self.node, permit.spec()));
                let needed = permit.spec().blobs().chain(&config);
                let missing = needed.filter(|blob| !self.obtain(blob)).count();
                // An unreadable policy refuses in `take`, where the reason can be recorded.
                missing == 0
                    && policy.as_ref().is_none_or(|policy| self.has_slot(permit.spec(), policy))
            }
            Err(_) => true,
        })
    }

    /// An earlier attempt that is still winding down here goes first, and so frees its slot.
    fn has_slot(&self, spec: &Spec, policy: &Policy) -> bool {
        let running = self.running.keys().filter_map(|id| self.docket.job(id)?.spec.as_ref());
        let name = |spec: &Spec| spec.repository.as_ref().map(|repository| repository.name.clone());
        let beside: Vec<_> = running.filter(|other| name(other) == name(spec)).collect();
        self.running.len() < policy.slots.get()
            && beside.iter().all(|other| other.job() != spec.job())
            && policy.rules(spec).map_or(true, |rules| beside.len() < rules.slots.get())
    }

    fn act(&mut self, Ruling { job, approval, verdict }: Ruling) -> Result<()> {
        let note = |node: &Node, step| node.record(&Event::Job(JobEvent::Noted(job, step)));
        match verdict.and_then(|permit| self.take(permit)) {
            Ok(run) => {
                note(&self.node, Step::Started(approval))?;
                tracing::info!(?job, "starting a job");
                let spec = run.spec().clone();
                self.start(job, run)?;
                clerk::report(&self.node, &spec, "started");
                Ok(())
            }
            Err(refusal) => note(&self.node, Step::Refused(approval, refusal)).map(drop),
        }
    }

    fn take(&mut self, permit: Permit) -> std::result::Result<Run, Refusal> {
        // The message may quote the file, which may hold a key, so it stays on this machine.
        let config = Config::load(&self.node.home).map_err(|_| {
            Refusal::Unable("its machine's config.toml cannot be read; run `agents doctor` there, then approve again".into())
        })?;
        let files = snapshots::job::files(&self.node, permit.spec())?;
        let secrets = ops::open_secrets(&self.node, &permit.spec().secrets).map_err(|failure| {
            let (cause, step) = (failure.message, failure.hint.unwrap_or_default());
            Refusal::Unable(format!("{cause}; {step}; then approve again"))
        })?;
        let Config { jobs, review, providers, .. } = &config;
        self.runner.take(permit, files.as_ref(), secrets, jobs, review, providers)
    }

    /// Stops withdrawn jobs, winds up those that a crash left open, and fetches ahead for proposed ones.
    fn supervise(&mut self) -> Result<()> {
        let replica = self.node.space.replica();
        let is_member = replica.roster().standing().is_node(&self.node.here.node);
        for (id, stop) in &mut self.running {
            let known = self.docket.job(id).and_then(|job| Some((job.spec.as_ref()?, job)));
            let cause = match known.filter(|(_, job)| is_member && job.withdrawal().is_none()) {
                None => Cause::Cancelled,
                Some((_, job)) if job.is_asked_to_yield() => Cause::Yielded,
                Some((spec, _)) if self.docket.is_superseded(spec, replica.roster()) => {
                    Cause::Superseded
                }
                Some(_) => continue,
            };
            stop.take().map(|stop| stop.send(cause));
        }
        drop(replica);
        let (mut abandoned, mut proposed) = (Vec::new(), Vec::new());
        for (id, spec, job) in self.docket.jobs().filter(|(id, _, job)| {
            is_member && job.ending().is_none() && !self.running.contains_key(id)
        }) {
            let ours = spec.incarnation == self.node.here.incarnation;
            // Another copy of this home may still be running its job, so that is closed only on request.
            if job.start().is_some() && (ours || job.withdrawal().is_some()) {
                abandoned.push((id, spec.clone()));
            } else if ours && job.facts.is_empty() && now() < spec.expires_at {
                proposed.extend(spec.blobs().filter(|blob| blob.size <= PREFETCH).cloned());
            }
        }
        proposed.iter().for_each(|bundle| _ = self.obtain(bundle));
        for (id, spec) in abandoned {
            let config = Config::load(&self.node.home)?;
            let run = self.runner.wind_up(&spec, &config.jobs, &config.providers)?;
            self.start(id, run.masking(&ops::past_secrets(&self.node, &spec.secrets)?))?;
        }
        Ok(())
    }

    /// Whether the blob is here. If not, it is being fetched.
    fn obtain(&mut self, blob: &Blob) -> bool {
        let is_here = self.node.space.blobs().has(&blob.id);
        if !is_here && self.fetching.insert(blob.id) {
            let (node, blob) = (self.node.clone(), blob.clone());
            self.fetches.spawn(async move {
                if network::fetch(&node, &blob).await.is_err() {
                    tokio::time::sleep(RETRY).await;
                }
                blob.id
            });
        }
        is_here
    }

    fn start(&mut self, job: JobId, run: Run) -> Result<()> {
        let (spec, ended) = (run.spec().clone(), self.ended.0.clone());
        let (node, stopping) = (self.node.clone(), self.stopping.clone());
        let answers = self.answers.entry(job).or_default().subscribe();
        let clerk =
            Arc::new(LogClerk { node, spec, answers, stopping, runtime: Handle::current() });
        let stop = run.start(clerk, move || _ = ended.send(job))?;
        self.running.insert(job, Some(stop));
        Ok(())
    }
}
