use agents_api::{
    Failure, Result,
    job::{Status, Wait},
};
use agents_shared::Millis;

use crate::{parse, shell::Shell};

/// Wait for a job to be over; succeed only if it is done
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id
    id: String,
    /// Give up after this many seconds, or a time such as `10m`
    #[arg(long, value_name = "TIME", value_parser = parse::duration)]
    timeout: Option<Millis>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let job = shell.call_long("Waiting", &Wait { id: self.id, timeout: self.timeout })?;
        shell.print(&job, || super::show::in_full(&job))?;
        let (id, status) = (job.id.short(), job.status);
        let reason = job.reason.map(|reason| format!(": {reason}")).unwrap_or_default();
        match status {
            Status::Done => Ok(()),
            _ if !status.is_over() => Err(Failure::new(
                format!("job {id} is still {status}{reason}"),
                "wait again, or see `agents nodes`",
            )),
            _ if job.started_at.is_some() => Err(Failure::new(
                format!("job {id} ended as {status}{reason}"),
                format!("see `agents job logs {id}`"),
            )),
            _ => Err(Failure { message: format!("job {id} is {status}{reason}"), hint: None }),
        }
    }
}
