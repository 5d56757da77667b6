use agents_api::{
    Result,
    record::Target,
    task::{Change, Edit},
};

use crate::{commands::record::headline, parse, shell::Shell};

/// Add a dated line to a task's log
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The task, by its ref or any unambiguous start of its id
    id: String,
    /// What happened, or `-` for standard input
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// Add it to the task's decisions instead
    #[arg(long)]
    decision: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let (mut change, text) = (Change::default(), Some(parse::text(self.text)?));
        *(if self.decision { &mut change.decision } else { &mut change.log }) = text;
        let task = shell.call(&Edit { target: Target::new(self.id), change })?.task;
        shell.print(&task, || headline("Noted on", task.id, &task.title))
    }
}
