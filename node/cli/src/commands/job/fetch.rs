use std::path::PathBuf;

use agents_api::{Failure, Result};
use agents_runner::repository::Checkout;

use super::{pack::explain, work::Work};
use crate::shell::Shell;

/// Bring a job's commits into a repository, as a branch; if it has not ended, those of its last checkpoint
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id, or one attempt, as in `3f9a-2`
    id: String,
    /// The repository to make the branch in
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let mut work = Work::find(shell, self.id)?;
        let checkout = Checkout::find(&self.repo).map_err(explain)?;
        work.job.branch.take_if(|_| !work.job.changed);
        let Some(branch) = work.job.branch.clone() else {
            let short = work.job.id.short();
            if work.job.ended_at.is_none() {
                return Err(Failure::new(
                    format!("job {short} has no result: it is {}", work.job.status),
                    format!("see `agents job show {short}`"),
                ));
            }
            return shell.print(&work.job, || {
                format!(
                    "Job {short} changed nothing that git keeps, so there is no branch to make."
                )
            });
        };
        let commit = work.bring_result(shell, checkout.git())?;
        checkout.fetch(&commit, &branch).map_err(explain)?;
        shell.print(&work.job, || {
            format!(
                "Fetched {branch} at {commit:.10}. To look at it: git log --patch HEAD..{branch}"
            )
        })
    }
}
