use agents_api::{
    Result,
    job::{self, Job, List},
};

use crate::{shell::Shell, show};

/// List jobs, newest first
#[derive(clap::Args)]
pub(crate) struct Args {
    /// At most this many
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let jobs = shell.call(&List { limit: self.limit })?;
        let row = |job: &Job| {
            [
                job.id.short(),
                job.status.to_string()
                    + if job.requests.is_empty() { "" } else { ", asks (agents approve)" }
                    + if job.pending.is_some() { ", more proposed" } else { "" },
                job.node.clone(),
                show::time(job.proposed_at),
                show::excerpt(&job::describe(&job.action)),
            ]
        };
        let empty = "No jobs yet. Propose one with `agents job propose`.";
        shell.print(&jobs, || {
            show::table(
                ["ID", "STATUS", "MACHINE", "PROPOSED", "ACTION"],
                jobs.iter().map(row),
                empty,
            )
        })
    }
}
