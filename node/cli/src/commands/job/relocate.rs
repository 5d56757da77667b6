use agents_api::{Failure, Result};

use super::next_attempt::{self, Signing};
use crate::shell::Shell;

/// Stop a job at a checkpoint, and go on with its branch, changes and conversation on another machine
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id
    id: String,
    /// The machine, or `auto` for the best placed
    #[arg(long, value_name = "NAME")]
    to: String,
    #[command(flatten)]
    signing: Signing,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let signer = self.signing.signer(shell)?;
        let job = next_attempt::latest(shell, self.id)?;
        next_attempt::refuse_if_done(&job)?;
        let machine = next_attempt::choose(shell, &job, self.to, Some(job.node.clone()))?;
        if machine.name == job.node {
            return Err(Failure::new(
                format!("the job is on {} already", job.node),
                "see `agents nodes`",
            ));
        }
        next_attempt::check(shell, &job, &machine)?;
        let job = next_attempt::stop(shell, job, signer.as_ref())?;
        next_attempt::refuse_if_done(&job)?;
        next_attempt::go_on(shell, &job, machine, None, signer)
    }
}
