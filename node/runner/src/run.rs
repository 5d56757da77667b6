//! One run, from an empty folder to a sealed result.

use std::{
    io,
    process::{Command, Stdio},
    time::Duration,
};

use agents_crdt::job::{Action, Ending, Outcome, Repository, Spec};
use agents_log::blob::{Blob, Blobs};
use agents_providers::{Launch, claude};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    sync::oneshot,
    time::timeout,
};

use crate::{
    output::{self, Output},
    process::Process,
    workspace::{INPUT, Workspace},
};

const RESULT: &str = "result.bundle";
/// How long an agent may take to exit after its verdict.
const EXIT_TIME: Duration = Duration::from_secs(10);
const GATHER_TIME: Duration = Duration::from_secs(15 * 60);
/// Bytes in one line from an agent. Longer ones are split, and then mean nothing.
const LINE: u64 = 64 << 20;
/// Bytes of an agent's last words that go into the log. The output has them whole.
const SUMMARY: usize = 16 << 10;

/// `$1` is the signed commit, `$2` the job's branch and `$3` the hash algorithm. The bundle's own refs play no part.
const CLONE: &str = r#"
git init --quiet --template= --object-format="$3" --initial-branch="$2"
git bundle unbundle ../input.bundle >/dev/null
git reset --quiet --hard "$1"
"#;

/// Commits what was left uncommitted, and prints a bundle of all that the proposer lacks.
/// `$1` is the starting commit and `$2`, if not empty, the commit that the proposer has.
/// Exit code 3 says that there is more: changes that could not be committed, nested repositories, or
/// commits on other branches. The job's processes are gone, so a lock that is left is stale.
const GATHER: &str = r#"
git() { command git -c core.hooksPath=/dev/null -c commit.gpgSign=false "$@"; }
more=0
{
    rm -f .git/index.lock
    git add --all --ignore-errors || more=3
    git diff --cached --quiet || git commit --quiet --message="Changes that the job left uncommitted" || more=3
} >&2
new=$(git rev-list --max-count=1 HEAD "^$1")
[ -z "$new" ] || git bundle create --quiet - HEAD ${2:+"^$2"}
elsewhere=$(git rev-list --max-count=1 --all --not HEAD "$1")
[ -z "$elsewhere" ] || more=3
case $(git ls-files --stage) in 160000\ * | *"
160000 "*) more=3 ;; esac
exit $more
"#;

/// Ends a run early, with this outcome.
pub type Stop = oneshot::Sender<Outcome>;

/// A job that is durably taken. [`crate::Runner`] makes it.
pub struct Run {
    pub(crate) spec: Spec,
    pub(crate) workspace: Workspace,
    pub(crate) agent: Option<Launch>,
    pub(crate) time_limit: Duration,
    pub(crate) blobs: Blobs,
    /// The job was started before a crash, and is only to be wound up.
    pub(crate) interrupted: bool,
}

impl Run {
    /// Runs the job on a thread of its own, and hands its ending to `record`. The clone is removed only
    /// if that returns true, to say that the ending is durably in the log. Last, it calls `gone`.
    pub fn start(
        self,
        record: impl FnOnce(Ending) -> bool + Send + 'static,
        gone: impl FnOnce() + Send + 'static,
    ) -> io::Result<Stop> {
        let (stop, stopped) = oneshot::channel();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let output = Output::open(&self.workspace.dir)?;
        std::thread::Builder::new().name("job".into()).spawn(move || {
            let ending = runtime.block_on(self.run(&output, stopped));
            let keep_work = ending.left_behind.is_some();
            if record(ending) {
                for name in
                    [INPUT, RESULT, "home"].into_iter().chain((!keep_work).then_some("work"))
                {
                    if let Err(error) = self.workspace.remove(name) {
                        tracing::warn!(%error, "cannot clean up after a job");
                    }
                }
            }
            gone();
        })?;
        Ok(stop)
    }

    async fn run(&self, output: &Output, stopped: oneshot::Receiver<Outcome>) -> Ending {
        let cloned = std::cell::Cell::new(self.interrupted);
        let work = async {
            self.make_clone(output).await?;
            cloned.set(true);
            self.act(output).await
        };
        let mut ending = if self.interrupted {
            stopped_by(Outcome::Interrupted)
        } else {
            tokio::select! {
                ended = timeout(self.time_limit, work) => match ended {
                    Ok(ended) => ended.unwrap_or_else(|error| ending(Outcome::Failed, error.to_string(), None)),
                    Err(_) => ending(Outcome::Failed, "it ran past its time limit".into(), None),
                },
                outcome = stopped => stopped_by(outcome.unwrap_or(Outcome::Interrupted)),
            }
        };
        ending.summary.truncate(ending.summary.floor_char_boundary(SUMMARY));

        let mut keep_work = false;
        match (&self.spec.repository, cloned.get()) {
            (Some(repository), true) => match self.gather(repository, output).await {
                Ok((result, complete)) => (ending.result, keep_work) = (result, !complete),
                Err(error) => {
                    keep_work = true;
                    ending.outcome = ending.outcome.max(Outcome::Failed);
                    let failure = format!("its changes could not be sent back: {error}");
                    ending.summary = format!("{failure}\n{}", ending.summary).trim_end().into();
                }
            },
            (None, _) => keep_work = std::fs::remove_dir(self.workspace.dir.join("work")).is_err(),
            (Some(_), false) => {}
        }
        // Outside a sandbox, a job can outlive its daemon and still be writing.
        keep_work |= self.interrupted && !self.workspace.is_sandboxed();
        let work = self.workspace.dir.join("work");
        ending.left_behind = (keep_work && work.exists()).then(|| work.display().to_string());
        ending.output = self
            .seal(output::FILE)
            .inspect_err(|error| tracing::warn!(%error, "cannot seal a job's output"))
            .ok()
            .flatten();
        ending
    }

    async fn make_clone(&self, output: &Output) -> io::Result<()> {
        let Some(repository) = &self.spec.repository else { return Ok(()) };
        io::copy(
            &mut self.blobs.read(&repository.bundle)?,
            &mut fs_err::File::create(self.workspace.dir.join(INPUT))?,
        )?;
        let format = if repository.commit.len() == 64 { "sha256" } else { "sha1" };
        let script = self.script(CLONE, &[&repository.commit, &self.spec.branch(), format]);
        match Process::spawn(script, Stdio::null(), None)?.finish(output).await?.success() {
            true => Ok(()),
            false => Err(io::Error::other(format!(
                "the repository could not be cloned: {}",
                output.last_line()
            ))),
        }
    }

    async fn act(&self, output: &Output) -> io::Result<Ending> {
        match (&self.spec.action, &self.agent) {
            (Action::Agent { prompt, .. }, Some(launch)) => {
                converse(self.workspace.agent(launch), prompt, output).await
            }
            (Action::Command(argv), _) if !argv.is_empty() => {
                let mut command = self.workspace.command(&argv[0]);
                command.args(&argv[1..]);
                let status = Process::spawn(command, Stdio::null(), None)?.finish(output).await?;
                Ok(match status.success() {
                    true => ending(Outcome::Done, String::new(), status.code()),
                    false => ending(
                        Outcome::Failed,
                        with_last_line(format!("the command ended with {status}"), output),
                        status.code(),
                    ),
                })
            }
            _ => Err(io::Error::other("the job names nothing to run")),
        }
    }

    /// The bundle of the job's commits if it made any, and whether that is all of its work.
    async fn gather(
        &self,
        repository: &Repository,
        output: &Output,
    ) -> io::Result<(Option<Blob>, bool)> {
        let bundle = std::fs::File::create(self.workspace.dir.join(RESULT))?;
        let script = self
            .script(GATHER, &[&repository.commit, repository.head.as_deref().unwrap_or_default()]);
        let status = timeout(
            GATHER_TIME,
            Process::spawn(script, Stdio::null(), Some(bundle.into()))?.finish(output),
        )
        .await??;
        match status.code() {
            Some(code @ (0 | 3)) => Ok((self.seal(RESULT)?, code == 0)),
            _ => Err(io::Error::other(output.last_line())),
        }
    }

    fn script(&self, script: &str, args: &[&str]) -> Command {
        let mut command = self.workspace.command("/bin/sh");
        command.args(["-ec", script, "sh"]).args(args);
        command
    }

    fn seal(&self, name: &str) -> io::Result<Option<Blob>> {
        let file = fs_err::File::open(self.workspace.dir.join(name))?;
        (file.metadata()?.len() > 0).then(|| self.blobs.add(&mut rand::rng(), file)).transpose()
    }
}

async fn converse(agent: Command, prompt: &str, output: &Output) -> io::Result<Ending> {
    let mut process = Process::spawn(agent, Stdio::piped(), Some(Stdio::piped()))?;
    let (mut input, lines) =
        process.child.stdin.take().zip(process.child.stdout.take()).expect("both are piped");
    let talk = async move {
        let (mut lines, mut to_send) = (BufReader::new(lines), Some(claude::opening(prompt)));
        loop {
            if let Some(line) = to_send {
                // If it has stopped reading, its output and exit code say why.
                let _ = input.write_all(format!("{line}\n").as_bytes()).await;
            }
            let mut line = Vec::new();
            (&mut lines)
                .take(LINE)
                .read_until(b'\n', &mut line)
                .await
                .ok()
                .filter(|&count| count > 0)?;
            let reaction = claude::hear(String::from_utf8_lossy(&line).trim_end());
            output.write(reaction.show.as_bytes());
            if reaction.verdict.is_some() {
                return reaction.verdict;
            }
            to_send = reaction.reply;
        }
    };
    let (mut talk, mut exit) = (std::pin::pin!(talk), std::pin::pin!(process.finish(output)));
    let (verdict, status) = tokio::select! {
        verdict = &mut talk => (verdict, timeout(EXIT_TIME, exit).await.ok()),
        status = &mut exit => (timeout(EXIT_TIME, talk).await.ok().flatten(), Some(status)),
    };
    let code = status.transpose()?.and_then(|status| status.code());
    Ok(match verdict {
        Some(Ok(words)) => ending(Outcome::Done, words, code),
        Some(Err(words)) => ending(Outcome::Failed, words, code),
        None => ending(
            Outcome::Failed,
            with_last_line("the agent stopped without a result".into(), output),
            code,
        ),
    })
}

fn with_last_line(summary: String, output: &Output) -> String {
    match output.last_line() {
        line if line.is_empty() => summary,
        line => format!("{summary}: {line}"),
    }
}

fn stopped_by(outcome: Outcome) -> Ending {
    let why = if outcome == Outcome::Cancelled {
        "it was cancelled while it ran"
    } else {
        "its machine's daemon stopped while it ran"
    };
    ending(outcome, why.into(), None)
}

fn ending(outcome: Outcome, summary: String, exit_code: Option<i32>) -> Ending {
    Ending { outcome, summary, exit_code, output: None, result: None, left_behind: None }
}
