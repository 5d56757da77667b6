use agents_api::{Failure, Result};

use super::next_attempt::{self, Signing};
use crate::{parse, shell::Shell};

/// Give a job's agent a follow-up, with its work and its conversation so far; one that is running is stopped for it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id
    id: String,
    /// What to tell it, or `-` for standard input
    text: String,
    /// Another machine to go on with it, or `auto`
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    #[command(flatten)]
    signing: Signing,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let (text, signer) = (parse::text(self.text)?, self.signing.signer(shell)?);
        let job = next_attempt::latest(shell, self.id)?;
        if job.action.provider().is_none() || text.trim().is_empty() {
            return Err(Failure::new(
                "a follow-up needs some words, and a job with an agent to hear them",
                "nothing was changed",
            ));
        }
        let machine =
            next_attempt::choose(shell, &job, self.node.unwrap_or(job.node.clone()), None)?;
        next_attempt::check(shell, &job, &machine)?;
        let job = next_attempt::stop(shell, job, signer.as_ref())?;
        next_attempt::go_on(shell, &job, machine, Some(text), signer)
    }
}
