use std::{
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::Command,
};

use agents_api::{
    Failure, Hint, Result,
    job::{Job, Part, ReadSpec, Save, Status, Yield},
};
use agents_providers::{
    Vendor,
    session::{Session, Store, resume_arguments},
};
use agents_runner::repository::{Arrival, Checkout, State, is_hash};
use agents_shared::text;
use serde_json::json;

use super::{next_attempt, pack::explain, work::Work};
use crate::shell::Shell;

/// Go on with a job in this terminal: its conversation, its branch and its uncommitted changes; one that is running is stopped for it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id
    id: String,
    /// The repository to bring its work into
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// Make a git worktree here [default: use this one if it is as the job got it, and else make one beside it]
    #[arg(long, value_name = "DIR")]
    worktree: Option<PathBuf>,
    /// Only set it all up, and print the command that resumes it
    #[arg(long)]
    print: bool,
    /// More arguments for the agent's program
    #[arg(last = true)]
    arguments: Vec<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        // No job is stopped for something that is known to fail.
        let job = next_attempt::latest(shell, self.id.clone())?;
        let vendor = vendor_of(&job)?;
        let here = fs_err::canonicalize(&self.repo).hint("check the folder's name")?;
        let checkout =
            job.repository.as_ref().map(|_| Checkout::find(&here)).transpose().map_err(explain)?;
        let (store, only_print) = (Store::of_user(vendor)?, self.print || shell.options.json);
        if !only_print {
            which::which(vendor.to_string()).explain(
                format_args!("`{vendor}` is not on the PATH"),
                "install it, or set the rest up with --print",
            )?;
        }

        let job = halt(shell, job)?;
        let session = conversation(shell, &job, vendor)?;
        let (dir, settings) = match checkout {
            Some(checkout) => self.receive(
                shell,
                &job,
                &checkout,
                has_open_session(&here) || has_open_session(checkout.top()),
            )?,
            None => (here, Vec::new()),
        };
        // Ids of its own keep it apart from the session that was handed off, and find it again next time.
        let session = session.forked(dir.as_os_str().as_encoded_bytes());
        if !store.holds(&session)? {
            store.put(&session, &dir).explain(
                "cannot put the conversation in place",
                "put that right, and attach again",
            )?;
        }

        let mut argv = vec![vendor.to_string()];
        argv.extend(
            resume_arguments(vendor, session.id())
                .map(String::from)
                .into_iter()
                .chain(self.arguments),
        );
        if !settings.is_empty() {
            shell.warn(format_args!(
                "the job changed {}, which can make {vendor} run commands on this machine",
                settings.join(", ")
            ));
        }
        let command = format!("cd {} && {}", quoted(&[dir.display().to_string()]), quoted(&argv));
        if only_print {
            let value = json!({
                "id": job.id, "provider": vendor, "session": session.id(), "branch": job.branch,
                "dir": dir, "argv": argv, "changed_settings": settings,
            });
            return shell.print(&value, || text::line(&command).to_string());
        }
        if !settings.is_empty() {
            shell
                .confirm("Start it all the same?")
                .hint(format!("look at those files, and then: {command}"))?;
        }
        shell.note(text::line(&command));
        let error =
            Command::new(&argv[0]).args(&argv[1..]).current_dir(&dir).env("PWD", &dir).exec();
        Err(Failure::new(
            format!("cannot start {vendor}: {error}"),
            format!("start it yourself: {command}"),
        ))
    }

    /// Returns the folder that the work is in, and the agents' settings that the job has changed.
    fn receive(
        &self,
        shell: &mut Shell,
        job: &Job,
        checkout: &Checkout,
        is_in_use: bool,
    ) -> Result<(PathBuf, Vec<String>)> {
        let spec = shell.call(&ReadSpec { id: job.spec })?;
        let (branch, repository) = (spec.branch(), spec.repository.expect("the job has one"));
        let mut found = Work { job: job.clone(), repository };
        if job.changed {
            found.bring_result(shell, checkout.git())?;
        }
        let Work { job, repository } = &found;
        found.bring_input(shell, checkout.git(), &repository.commit)?;
        let mut commits = job.head.iter().chain(&repository.head).chain([&repository.commit]);
        if !commits.all(|commit| is_hash(commit) && checkout.git().has(commit)) {
            return Err(Failure::new(
                "the job names a commit that it did not send",
                "see `agents job logs`",
            ));
        }
        let sent = State { head: repository.head.as_deref(), commit: &repository.commit };
        let reached = job
            .result
            .as_deref()
            .map_or(sent, |commit| State { head: job.head.as_deref(), commit });
        let work = Arrival { branch: &branch, sent, reached };
        let settings = checkout.changed_settings(&work).map_err(explain)?;
        let beside =
            || format!("{}-{}-{}", checkout.top().display(), job.id.short(), job.attempt).into();
        let elsewhere = std::path::absolute(self.worktree.clone().unwrap_or_else(beside))?;
        let may_stay = self.worktree.is_none() && settings.is_empty() && !is_in_use;
        let dir = checkout.receive(&work, may_stay, &elsewhere, shell.scratch()?.path());
        let dir = fs_err::canonicalize(dir.map_err(explain)?)?;
        shell.note(format_args!(
            "Its work is on {branch} in {}.",
            text::line(&dir.display().to_string())
        ));
        Ok((dir, settings))
    }
}

fn vendor_of(job: &Job) -> Result<Vendor> {
    job.action.provider().and_then(|name| name.parse().ok()).ok_or_else(|| {
        Failure::new(
            "only the conversations of claude, codex, gemini and grok can travel, and the job has none of them",
            format!("get its work with `agents job fetch {}`", job.id.short()),
        )
    })
}

/// Sees to it that the job does not go on elsewhere, and returns it as it was left.
fn halt(shell: &mut Shell, job: Job) -> Result<Job> {
    let (id, node) = (job.id.short(), text::line(&job.node).to_string());
    match job.status {
        Status::Proposed | Status::Approved => Err(Failure::new(
            format!("job {id} has yet to start on {node}"),
            format!("call it off with `agents job cancel {id}`, and attach again"),
        )),
        Status::Running if next_attempt::is_reachable(shell, &job) => {
            shell.confirm(&format!("Stop the job on {node}, to go on with it here?"))?;
            next_attempt::stop(shell, job, None)
        }
        Status::Running => {
            shell.warn(format_args!(
                "{node} cannot be reached; what it did since its last checkpoint stays there"
            ));
            shell.confirm(
                "Go on from that checkpoint, and have the job stop once it hears of this?",
            )?;
            shell.call(&Yield { id: job.spec })
        }
        _ => Ok(job),
    }
}

fn conversation(shell: &mut Shell, job: &Job, vendor: Vendor) -> Result<Session> {
    let short = job.id.short();
    let hint = format!(
        "get its work with `agents job fetch {short}`, or go on with `agents job resume {short}`"
    );
    let id = job
        .session
        .as_ref()
        .ok_or_else(|| Failure::new(format!("job {short} has saved no conversation"), &hint))?;
    let scratch = shell.scratch()?;
    let file = scratch.path().join("conversation");
    shell.call_long(
        "Fetching",
        &Save { id: job.spec, part: Part::Conversation, file: file.clone() },
    )?;
    Session::unpack(vendor, id, fs_err::File::open(file)?)
        .explain("its conversation cannot be used", hint)
}

/// Files are not changed under an agent that is at work on them.
fn has_open_session(dir: &Path) -> bool {
    let sessions =
        [Vendor::Claude, Vendor::Codex].map(|vendor| Store::of_user(vendor)?.recent(dir));
    sessions.into_iter().flatten().flatten().any(|session| session.is_open)
}

fn quoted(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
