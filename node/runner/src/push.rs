//! Pushes on a job's behalf. The job holds no credentials: its `origin` is a socket, on which the node
//! answers as a git server would, and passes on what the rules allow with the user's own git.

mod rules;
mod wire;

use std::{
    collections::BTreeMap,
    io,
    path::Path,
    process::{Output, Stdio},
    time::Duration,
};

use agents_crdt::job::Repository;
use agents_shared::text;
use tokio::{
    io::AsyncWriteExt,
    net::{UnixListener, UnixStream},
    process::Command,
    time::timeout,
};

use self::wire::Update;
pub use self::wire::bridge;
use crate::{
    clone::HISTORY,
    context::Context,
    repository::{Format, Git, remote},
};

const SOCKET: &str = "origin";
/// For one `git push`, from its first byte to the remote's answer.
const PUSH_TIME: Duration = Duration::from_secs(10 * 60);

/// Each keeps git, ssh or a credential helper from asking a person who is not there.
const NO_PROMPTS: [(&str, &str); 4] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("GCM_INTERACTIVE", "never"),
];

/// What a clone's git configuration needs for `git push` to reach the node.
pub(crate) fn settings(job: &Context) -> String {
    let value = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""));
    let program = job.workspace.own_program().to_string_lossy().replace('\'', r"'\''");
    format!(
        "[push]\n\tdefault = current\n\
         [remote \"origin\"]\n\turl = {}\n\treceivePack = {}\n\tuploadPack = {}\n\
         \tfetch = +refs/heads/*:refs/remotes/origin/*\n",
        value(&job.workspace.sockets().join(SOCKET).to_string_lossy()),
        value(&format!("'{program}' job bridge")),
        value("echo 'a job can push to origin, but not fetch from it' >&2; false"),
    )
}

/// Answers the job's pushes, one at a time. The socket is there before this returns.
pub(crate) fn serve(job: &Context) -> io::Result<impl Future<Output = !>> {
    let origin = job.spec.repository.as_ref().map(|repository| {
        let git = Git::within(&job.workspace.dir.join(HISTORY)).with("GIT_DIR", ".");
        let origin = Origin { job, repository, git, pushed: BTreeMap::new() };
        job.workspace.listen(SOCKET).map(|listener| (origin, listener))
    });
    let origin = origin.transpose()?;
    Ok(async {
        if let Some((origin, listener)) = origin {
            origin.attend(listener).await;
        }
        std::future::pending().await
    })
}

struct Origin<'a> {
    job: &'a Context,
    repository: &'a Repository,
    /// The job's history, which only the node writes.
    git: Git,
    /// The commit that each ref was last pushed at.
    pushed: BTreeMap<String, String>,
}

impl Origin<'_> {
    async fn attend(mut self, listener: UnixListener) {
        while let Ok((stream, _)) = listener.accept().await {
            let outcome = timeout(PUSH_TIME, self.receive(stream)).await;
            if let Err(error) = outcome.map_err(io::Error::from).flatten() {
                self.job.notice(format!("a push broke off: {error}"));
            }
        }
    }

    async fn receive(&mut self, mut stream: UnixStream) -> io::Result<()> {
        let (format, base) = (Format::of(&self.repository.commit), self.repository.head.as_deref());
        stream.write_all(&wire::advertise(format, base, &self.pushed)).await?;
        let updates = wire::read_updates(&mut stream).await?;
        if updates.is_empty() {
            return Ok(());
        }
        let permits: Vec<_> = updates.iter().map(|it| self.permit(it)).collect();
        let mut unpacked = Ok(());
        if permits.iter().any(Result::is_ok) {
            unpacked = self.unpack(&mut stream).await?;
        }
        // git reads no answer before it has sent all of its pack.
        if updates.iter().any(|update| update.commit.is_some()) {
            tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
        }

        let mut verdicts = Vec::new();
        for (Update { name, .. }, permit) in updates.iter().zip(permits) {
            let outcome = match unpacked.clone().and(permit) {
                Ok((url, commit)) => {
                    self.forward(&url, &commit, name).await?.map(|()| (url, commit))
                }
                Err(why) => Err(why),
            };
            let shown = text::line(name.strip_prefix("refs/heads/").unwrap_or(name));
            self.job.notice(match &outcome {
                Ok((url, commit)) => format!("pushed {commit:.10} to {shown} at {url}"),
                Err(why) => format!("refused a push to {shown}: {why}"),
            });
            let remember = |(_, commit)| _ = self.pushed.insert(name.clone(), commit);
            verdicts.push((name.as_str(), outcome.map(remember)));
        }
        stream.write_all(&wire::report(&verdicts)).await
    }

    /// Where to push, and what.
    fn permit(&self, update: &Update) -> Result<(String, String), String> {
        let url = self.repository.remote.clone();
        let url =
            url.ok_or("the job was signed with no remote; its commits go back when it ends")?;
        if remote::clean(&url).as_ref() != Some(&url) || self.is_within_reach(&url) {
            return Err("the job's remote is not an address that may be pushed to".into());
        }
        let commit = update.commit.clone().ok_or("a job may not delete anything")?;
        rules::check(&self.job.rules, &self.job.spec.branch(), &update.name)?;
        Ok((url, commit))
    }

    /// Whether the address leads through the node's home. A push to a path runs the hooks that are
    /// there, and jobs write in that home.
    fn is_within_reach(&self, url: &str) -> bool {
        let home = self.job.workspace.dir.ancestors().nth(2).and_then(|it| it.canonicalize().ok());
        let mut steps = Path::new(url).ancestors().filter_map(|step| step.canonicalize().ok());
        url.starts_with('/') && home.is_none_or(|home| steps.any(|step| step.starts_with(&home)))
    }

    async fn unpack(&self, stream: &mut UnixStream) -> io::Result<Result<(), String>> {
        let mut command = self.command(&["index-pack", "--stdin", "--fix-thin", "--strict"]);
        let mut git = command.stdin(Stdio::piped()).spawn()?;
        let input = git.stdin.take();
        let feed = async {
            if let Some(mut input) = input {
                let _ = tokio::io::copy(stream, &mut input).await;
            }
        };
        let ((), output) = tokio::join!(feed, git.wait_with_output());
        Ok(verdict(&output?))
    }

    /// Never forced, so the remote itself refuses all but a fast-forward.
    async fn forward(&self, url: &str, commit: &str, name: &str) -> io::Result<Result<(), String>> {
        let push = "-c credential.interactive=false push --porcelain --no-verify --no-follow-tags \
            --no-signed --recurse-submodules=no --";
        let refspec = format!("{commit}:{name}");
        let args: Vec<_> = push.split_whitespace().chain([url, &refspec]).collect();
        let mut command = self.command(&args);
        command.envs(NO_PROMPTS).env("GIT_ALLOW_PROTOCOL", remote::PROTOCOLS);
        let has_own_ssh =
            ["GIT_SSH", "GIT_SSH_COMMAND"].iter().any(|it| std::env::var_os(it).is_some())
                || self.command(&["config", "core.sshCommand"]).output().await?.status.success();
        if !has_own_ssh {
            command.env("GIT_SSH_COMMAND", "ssh -o BatchMode=yes");
        }
        Ok(verdict(&command.output().await?))
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::from(self.git.command(args));
        command.env("LC_ALL", "C").stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        command
    }
}

/// The gist of why git failed, on one line.
fn verdict(output: &Output) -> Result<(), String> {
    if output.status.success() {
        return Ok(());
    }
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    let rejections = stdout.lines().filter_map(|line| line.strip_prefix('!')?.rsplit('\t').next());
    let is_news = |line: &&str| !line.starts_with("hint:") && !line.contains("failed to push some");
    let said: Vec<_> = rejections.chain(stderr.lines().filter(is_news)).map(str::trim).collect();
    Err(text::line(&text::excerpt(&said.join(" ").replace("fatal: ", ""), 500)))
}
