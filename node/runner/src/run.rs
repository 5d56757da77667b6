//! One run, from an empty folder to a sealed result.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    io::{self, BufRead},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use agents_crdt::job::{Action, Cause, Checkpoint, Ending, Spec};
use agents_log::blob::Blobs;
use agents_providers::{Launch, Secrets};
use tokio::{sync::oneshot, time::timeout};

use crate::{
    Clerk, Outfit, Rules, Stream, checkpoints, clone,
    context::Context,
    conversation,
    converse::converse,
    fence::Fence,
    member,
    output::Output,
    process::Process,
    push,
    review::{Charter, Reviewer},
    transcript::Transcript,
    workspace::{AGENT, SCAFFOLDING, Workspace},
};

const GATHER_TIME: Duration = Duration::from_secs(15 * 60);
/// Bytes of an agent's last words that go into the log. The output has them whole.
const SUMMARY: usize = 16 << 10;

/// Ends a run early, for this cause.
pub type Stop = oneshot::Sender<Cause>;

/// A job that is durably taken. [`crate::Runner`] makes it.
pub struct Run {
    pub(crate) spec: Spec,
    pub(crate) rules: Rules,
    pub(crate) workspace: Workspace,
    pub(crate) agent: Option<Launch>,
    pub(crate) secrets: Secrets,
    pub(crate) blobs: Blobs,
    pub(crate) charter: Charter,
    /// The job was started before a crash, and is only to be wound up.
    pub(crate) interrupted: bool,
}

impl Run {
    /// What was signed.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// Gives its agent the files of its profile. No process of the job has run yet.
    pub(crate) fn equip(self, outfit: &Outfit) -> io::Result<Self> {
        let folder = self.workspace.dir.join("home").join(AGENT);
        self.agent.iter().try_for_each(|launch| outfit.put(&folder, launch))?;
        Ok(self)
    }

    /// Gives the job these variables, and masks their values.
    pub(crate) fn with_secrets(mut self, secrets: BTreeMap<String, String>) -> Self {
        self.secrets.add(secrets.values());
        self.workspace.secrets = secrets;
        self
    }

    /// Masks values that the job had before it was interrupted.
    pub fn masking(self, values: &[String]) -> Self {
        self.secrets.add(values);
        self
    }

    /// Runs the job on a thread of its own. Last, it calls `gone`.
    pub fn start(
        self,
        clerk: Arc<dyn Clerk>,
        gone: impl FnOnce() + Send + 'static,
    ) -> io::Result<Stop> {
        let (stop, stopped) = oneshot::channel();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let Self { spec, rules, workspace, agent, secrets, blobs, charter, interrupted } = self;
        agent.iter().for_each(|launch| secrets.learn(launch));
        let output = Output::open(&workspace.dir, Stream::Output)?.without(&secrets);
        let transcript = Transcript::new(Output::open(&workspace.dir, Stream::Transcript)?);
        std::thread::Builder::new().name("job".into()).spawn(move || {
            let reviewer = Reviewer::new(charter);
            let job = Context {
                spec,
                rules,
                workspace,
                agent,
                secrets,
                output,
                transcript,
                blobs,
                reviewer,
                clerk,
            };
            let ending = match interrupted {
                true => runtime.block_on(wind_up(&job)),
                false => runtime.block_on(run(&job, stopped)),
            };
            let keep_work = ending.left_behind.is_some();
            if job.clerk.end(ending) {
                clean_up(&job, keep_work);
            }
            gone();
        })?;
        Ok(stop)
    }
}

async fn run(job: &Context, stopped: oneshot::Receiver<Cause>) -> Ending {
    let (cloned, latest) = (Cell::new(false), RefCell::new(job.spec.start()));
    let work = async {
        if let Some(repository) = &job.spec.repository {
            clone::make(job, repository).await?;
        }
        cloned.set(true);
        conversation::restore(job).await?;
        let fence = Fence::around(job)?;
        let pushes = push::serve(job)?;
        // What the node does for the job runs beside it, and ends with it.
        tokio::select! {
            biased;
            ended = act(job) => ended,
            never = fence.serve() => match never {},
            never = pushes => match never {},
            never = checkpoints::keep(job, &latest) => match never {},
        }
    };
    let ending = tokio::select! {
        ended = timeout(job.rules.time_limit, work) => match ended {
            Ok(ended) => ended.unwrap_or_else(|error: io::Error| Ending::new(Cause::Error, error.to_string())),
            Err(_) => stopped_by(Cause::TimeLimit),
        },
        cause = stopped => stopped_by(cause.unwrap_or(Cause::Interrupted)),
    };
    conclude(job, ending, cloned.get().then(|| latest.into_inner())).await
}

async fn wind_up(job: &Context) -> Ending {
    if let Ok(file) = std::fs::File::open(job.workspace.dir.join(Stream::Transcript.file())) {
        job.transcript.recall(io::BufReader::new(file).lines().map_while(Result::ok));
    }
    conclude(job, stopped_by(Cause::Interrupted), Some(job.spec.start())).await
}

async fn act(job: &Context) -> io::Result<Ending> {
    for setup in &job.rules.setup {
        let script = job.workspace.entrust(job.script(setup, &[]));
        let status = Process::spawn(script, Stdio::null(), None)?.finish(&job.output).await?;
        if !status.success() {
            let summary = job.output.explain(format_args!("its setup command ended with {status}"));
            return Ok(Ending { exit_code: status.code(), ..Ending::new(Cause::Error, summary) });
        }
    }
    match (&job.spec.action, &job.agent) {
        (Action::Agent { prompt, .. }, Some(launch)) => match job.spec.role {
            Some(role) => member::serve(job, launch, role, prompt).await,
            None => converse(job, launch, prompt, &|| {}).await,
        },
        (Action::Command(argv), _) if !argv.is_empty() => {
            let mut command = job.workspace.entrust(job.workspace.command(&argv[0]));
            command.args(&argv[1..]);
            let status = Process::spawn(command, Stdio::null(), None)?.finish(&job.output).await?;
            let ending = match status.success() {
                true => Ending::new(Cause::Done, ""),
                false => Ending::new(
                    Cause::Error,
                    job.output.explain(format_args!("the command ended with {status}")),
                ),
            };
            Ok(Ending { exit_code: status.code(), ..ending })
        }
        _ => Err(io::Error::other("the job names nothing to run")),
    }
}

/// Adds all that the run has left to its ending. `latest` is absent if it never got a clone.
async fn conclude(job: &Context, mut ending: Ending, latest: Option<Checkpoint>) -> Ending {
    ending.summary = job.secrets.mask_text(&ending.summary);
    ending.summary.truncate(ending.summary.floor_char_boundary(SUMMARY));
    let (work, mut keep_work) = (job.workspace.dir.join("work"), false);
    if let Some(latest) = latest {
        match timeout(GATHER_TIME, gather(job, latest)).await.map_err(io::Error::from).flatten() {
            Ok((checkpoint, complete)) => {
                (ending.checkpoint, keep_work) = (Some(checkpoint), !complete)
            }
            Err(error) => {
                (keep_work, ending.cause) = (true, ending.cause.max(Cause::Error));
                let failure = format!("its changes could not be sent back: {error}");
                ending.summary = format!("{failure}\n{}", ending.summary).trim_end().into();
            }
        }
    }
    ending.left_behind = (keep_work && work.exists()).then(|| work.display().to_string());
    let seal = |stream: Stream| {
        job.seal(stream.file())
            .inspect_err(|error| tracing::warn!(%error, ?stream, "cannot seal"))
            .ok()
            .flatten()
    };
    Ending { output: seal(Stream::Output), transcript: seal(Stream::Transcript), ..ending }
}

/// The last checkpoint, and whether that is all of the job's work.
async fn gather(job: &Context, latest: Checkpoint) -> io::Result<(Checkpoint, bool)> {
    let conversation = conversation::capture(job, latest.conversation.as_ref()).await;
    let (work, complete) = match &job.spec.repository {
        Some(repository) => clone::gather(job, repository, latest.work.as_ref()).await?,
        None => (None, std::fs::read_dir(job.workspace.dir.join("work"))?.next().is_none()),
    };
    Ok((Checkpoint { work, conversation, usage: job.transcript.usage() }, complete))
}

fn clean_up(job: &Context, keep_work: bool) {
    let clone = ["work", clone::HISTORY].into_iter().filter(|_| !keep_work);
    for name in SCAFFOLDING.into_iter().chain(clone) {
        if let Err(error) = job.workspace.remove(name) {
            tracing::warn!(%error, "cannot clean up after a job");
        }
    }
}

fn stopped_by(cause: Cause) -> Ending {
    let why = match cause {
        Cause::TimeLimit => "it ran past its time limit",
        Cause::Cancelled => "it was cancelled while it ran",
        Cause::Yielded => "it stopped at a checkpoint, for another attempt to go on from",
        Cause::Superseded => "a later attempt was approved while it ran",
        _ => "its machine's daemon stopped while it ran",
    };
    Ending::new(cause, why)
}
