use agents_api::{
    Result,
    record::Target,
    task::{Change, Edit, Status},
};

use crate::{parse, shell::Shell};

/// Mark a task as done, and say what that unblocks
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The task, by its ref or any unambiguous start of its id
    id: String,
    /// Add a line to its log, or `-` for standard input
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        self.close(shell, Status::Done, "Finished")
    }

    pub(super) fn close(self, shell: &mut Shell, status: Status, verb: &str) -> Result<()> {
        let change = Change {
            status: Some(status),
            log: parse::optional_text(self.note)?,
            ..Change::default()
        };
        let outcome = shell.call(&Edit { target: Target::new(self.id), change })?;
        super::edit::report(shell, verb, &outcome)
    }
}
