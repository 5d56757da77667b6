use agents_api::{
    Result,
    request::{Decision, Decisions},
};

use crate::{shell::Shell, show};

/// List what jobs were allowed and denied, and by whom or what
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this job, by any unambiguous start of its id
    job: Option<String>,
    /// At most this many of the latest
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let decisions = shell.call(&Decisions { job: self.job, limit: self.limit })?;
        let row = |it: &Decision| {
            [
                show::time(it.at),
                format!("{}-{}", it.job.short(), it.attempt),
                show::optional(it.request.map(|request| request.short())),
                format!("{} {}", it.tool, show::excerpt(&it.gist)),
                it.outcome.clone(),
                show::optional(it.by.as_ref()),
                it.detail.clone(),
            ]
        };
        let heading = ["TIME", "JOB", "REQUEST", "USE", "OUTCOME", "BY", "DETAIL"];
        let empty = "No decisions yet. What stays inside a job's sandbox needs none.";
        shell.print(&decisions, || show::sparse_table(heading, decisions.iter().map(row), empty))
    }
}
