use std::path::PathBuf;

use agents_api::{
    Failure, Hint, Result,
    job::{Part, ReadSpec, Save, Show},
};
use agents_runner::repository::Checkout;

use super::propose::explain;
use crate::shell::Shell;

/// Bring a job's commits into a repository, as a branch
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id
    id: String,
    /// The repository to make the branch in
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let mut job = shell.call(&Show { id: self.id })?;
        let (id, short) = (job.spec, job.id.short());
        let spec = shell.call(&ReadSpec { id })?;
        let no_repository = || {
            Failure::new(
                format!("job {short} has no repository"),
                format!("see what it printed with `agents job logs {short}`"),
            )
        };
        let (repository, branch) =
            (spec.repository.as_ref().ok_or_else(no_repository)?, spec.branch());
        let checkout = Checkout::find(&self.repo).map_err(explain)?;
        // A machine that has just woken may not have heard of the ending yet.
        if !job.status.is_over()
            && shell.call_long("Syncing", &agents_api::sync::Now::default()).is_ok()
        {
            job = shell.call(&Show { id: job.attempt_name() })?;
        }
        if job.ended_at.is_none() {
            return Err(Failure::new(
                format!("job {short} has no result: it is {}", job.status),
                format!("see `agents job show {short}`"),
            ));
        }
        if let Some(dir) = &job.left_behind {
            let whereabouts = format!("it is in {dir} on {}", job.node);
            if !job.changed {
                return Err(Failure::new(
                    format!("the work of job {short} could not be sent back"),
                    whereabouts,
                ));
            }
            shell
                .warn(format_args!("some of the job's work could not be sent back: {whereabouts}"));
        }
        let mut json = serde_json::to_value(&job)?;
        if !job.changed {
            json["branch"] = serde_json::Value::Null;
            return shell.print(&json, || {
                format!(
                    "Job {short} changed nothing that git keeps, so there is no branch to make."
                )
            });
        }

        let scratch = shell.scratch()?;
        let save = |shell: &mut Shell, part, name| {
            let file = scratch.path().join(name);
            shell.call_long("Fetching", &Save { id, part, file: file.clone() }).map(|_| file)
        };
        if let Some(head) = repository.head.as_ref().filter(|head| !checkout.has(head)) {
            let elsewhere =
                format!("{} lacks commit {head}, which the job started from", self.repo.display());
            let input = save(shell, Part::Input(0), "input.bundle")
                .explain(elsewhere, "fetch in the repository that the job was proposed from")?;
            checkout.unbundle(&input).map_err(explain)?;
        }
        let commit = checkout
            .fetch(&save(shell, Part::Result, "result.bundle")?, &branch)
            .map_err(explain)?;
        json["result"] = commit.as_str().into();
        shell.print(&json, || {
            format!(
                "Fetched {branch} at {commit:.10}. To look at it: git log --patch HEAD..{branch}"
            )
        })
    }
}
