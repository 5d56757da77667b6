use agents_api::{Result, job::Show};

use super::request;
use crate::shell::Shell;

/// Refuse what a running job asks to do; the job goes on
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id
    id: String,
    /// The request, if more than one is open, or one that was allowed for the job
    request: Option<String>,
    /// What to tell its agent
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let job = shell.call(&Show { id: self.id })?;
        let request = match self.request {
            Some(prefix) => prefix,
            None => request::pick(&job, None)?.id.to_string(),
        };
        request::deny(shell, &job, request, self.reason.unwrap_or_default())
    }
}
