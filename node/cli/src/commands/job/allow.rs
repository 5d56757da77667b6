use agents_api::{Result, job::Show, request::Scope};

use super::request::{self, Shown};
use crate::{secrets::Signer, shell::Shell};

/// Show what a running job asks to do, and sign it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id
    id: String,
    /// The request, if more than one is open
    request: Option<String>,
    /// Also allow identical requests, until this attempt at the job ends
    #[arg(long)]
    for_job: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let job = shell.call(&Show { id: self.id })?;
        let request = request::pick(&job, self.request.as_deref())?;
        let signer = Signer::new(shell)?;
        let shown = Shown::new(shell, &job, request)?;
        let (scope, question) = match self.for_job {
            true => (Scope::Job, "Allow this for the rest of the job?"),
            false => (Scope::Once, "Allow this once?"),
        };
        shown.allow(shell, signer.consent(shell, question)?, scope)
    }
}
