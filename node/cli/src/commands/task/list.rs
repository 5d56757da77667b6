use agents_api::{
    Result,
    task::{List, Task},
};

use crate::{shell::Shell, show};

/// List open tasks, oldest first
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Include those that are done or dropped
    #[arg(long)]
    all: bool,
    /// Only those with this label; may be repeated
    #[arg(long)]
    label: Vec<String>,
    /// At most this many
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let tasks = shell.call(&List { all: self.all, labels: self.label, limit: self.limit })?;
        let row = |task: &Task| {
            let status = if task.conflicts.is_empty() {
                task.status.to_string()
            } else {
                format!("{}, conflict", task.status)
            };
            [
                task.id.short(),
                status,
                show::optional(task.due.as_ref()),
                task.labels.join(","),
                task.title.clone(),
            ]
        };
        let empty = "No tasks match. Add one with `agents task add TITLE`.";
        shell.print(&tasks, || {
            show::table(["ID", "STATUS", "DUE", "LABELS", "TITLE"], tasks.iter().map(row), empty)
        })
    }
}
