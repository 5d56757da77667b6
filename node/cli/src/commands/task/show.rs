use agents_api::{
    Result,
    task::{Show, Task},
};
use agents_shared::text;

use crate::{
    shell::Shell,
    show::{self, STRONG},
};

/// Show a task, with its conflicts
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The task, by any unambiguous start of its id
    id: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let task = shell.call(&Show { id: self.id })?;
        shell.print(&task, || in_full(&task))
    }
}

pub(super) fn headline(verb: &str, task: &Task) -> String {
    format!("{verb} {}: {}", task.id.short(), text::line(&task.title))
}

fn in_full(task: &Task) -> String {
    let conflicts = task.conflicts.iter().map(|conflict| {
        let values: Vec<_> = conflict
            .values
            .iter()
            .map(|value| value.as_ref().map_or("nothing".into(), |value| format!("\"{value}\"")))
            .collect();
        (
            "Conflict",
            format!("{} is {} (set it again to settle this)", conflict.field, values.join(" or ")),
        )
    });
    let fields = [
        ("Id", task.id.to_string()),
        ("Status", task.status.to_string()),
        ("Due", show::optional(task.due.as_ref())),
        ("Labels", task.labels.join(", ")),
        ("Added", show::time(task.created)),
    ];
    let body =
        if task.body.is_empty() { String::new() } else { format!("\n{}", text::block(&task.body)) };
    format!(
        "{STRONG}{}{STRONG:#}\n{}{body}",
        text::line(&task.title),
        show::fields(fields.into_iter().chain(conflicts))
    )
}
