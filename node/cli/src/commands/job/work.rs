//! What `fetch` and `diff` share: finding how far a job has got, and bringing that into a repository.

use agents_api::{
    Failure, Hint, Result,
    job::{Job, Part, ReadSpec, Save, Show},
    sync,
};
use agents_crdt::job::Repository;
use agents_runner::repository::{Git, is_hash};
use agents_shared::Millis;

use super::{next_attempt::secure, pack::explain};
use crate::{shell::Shell, show};

/// How long to wait for news before going by what this machine knows.
const NEWS: Millis = 5000;

/// One attempt, as of its last checkpoint.
pub(super) struct Work {
    pub(super) job: Job,
    pub(super) repository: Repository,
}

impl Work {
    pub(super) fn find(shell: &mut Shell, id: String) -> Result<Self> {
        let mut job = shell.call(&Show { id: id.clone() })?;
        // A machine that has just woken may not have heard of the ending yet.
        if !job.status.is_over()
            && shell.call_long("Syncing", &sync::Now { timeout: Some(NEWS) }).is_ok()
        {
            job = shell.call(&Show { id })?;
        }
        if job.ended_at.is_none() {
            job = secure(shell, &job)?;
        }
        let short = job.id.short();
        let repository = shell.call(&ReadSpec { id: job.spec })?.repository.ok_or_else(|| {
            Failure::new(
                format!("job {short} has no repository"),
                format!("see what it printed with `agents job logs {short}`"),
            )
        })?;
        let work = Self { job, repository };
        work.check(shell).map(|()| work)
    }

    /// Says so if the checkpoint is not all of its work.
    fn check(&self, shell: &Shell) -> Result<()> {
        let (job, short) = (&self.job, self.job.id.short());
        if let Some(dir) = &job.left_behind {
            let whereabouts = format!("it is in {dir} on {}", job.node);
            if !job.changed {
                let message = format!("the work of job {short} could not be sent back");
                return Err(Failure::new(message, whereabouts));
            }
            shell
                .warn(format_args!("some of the job's work could not be sent back: {whereabouts}"));
        }
        for whereabouts in &job.left_earlier {
            shell.warn(format_args!("an earlier attempt left some of its work in {whereabouts}"));
        }
        if job.ended_at.is_none() {
            let saved = job.saved_at.map_or("has saved no checkpoint yet".into(), |at| {
                format!("was last saved at {}", show::time(at))
            });
            shell.note(format_args!("Job {short} is {}, and {saved}.", job.status));
        }
        Ok(())
    }

    /// Brings in what the job was sent, as far as `commit`, unless it is there.
    pub(super) fn bring_input(&self, shell: &mut Shell, git: &Git, commit: &str) -> Result<()> {
        if git.has(commit) {
            return Ok(());
        }
        for (number, bundle) in self.repository.bundles.iter().enumerate() {
            if !git.has(&bundle.tip) {
                self.bring(shell, git, Part::Input(number), &[]).explain(
                    format!("commit {commit}, which the job started from, is not here"),
                    "run this in the repository that the job was proposed from",
                )?;
            }
            if bundle.tip == commit {
                break;
            }
        }
        Ok(())
    }

    /// Brings in the job's work, and returns its commit.
    pub(super) fn bring_result(&mut self, shell: &mut Shell, git: &Git) -> Result<String> {
        if let Some(head) = &self.repository.head {
            self.bring_input(shell, git, head)?;
        }
        loop {
            let commit = self.job.result.clone().filter(|commit| is_hash(commit));
            let commit = commit.ok_or_else(|| self.damaged())?;
            if !git.has(&commit) {
                self.bring(shell, git, Part::Result, &["--strict"])?;
            }
            if git.has(&commit) {
                return Ok(commit);
            }
            // A newer checkpoint may have come meanwhile.
            self.job = shell.call(&Show { id: self.job.attempt_name() })?;
            if self.job.result == Some(commit) {
                return Err(self.damaged());
            }
        }
    }

    fn bring(&self, shell: &mut Shell, git: &Git, part: Part, options: &[&str]) -> Result<()> {
        let scratch = shell.scratch()?;
        let file = scratch.path().join("bundle");
        match shell.call_long("Fetching", &Save { id: self.job.spec, part, file: file.clone() })? {
            true => git.unbundle(std::fs::File::open(file)?, options).map_err(explain),
            false => Ok(()),
        }
    }

    fn damaged(&self) -> Failure {
        let short = self.job.id.short();
        Failure::new(
            format!("what job {short} sent back does not hold its commit"),
            format!("see `agents job logs {short}`"),
        )
    }
}
