use agents_api::{
    Result,
    record::Page,
    task::{Filter, List, Priority, Status, Task},
};
use jiff::civil::Date;

use crate::{
    parse,
    shell::Shell,
    show::{self, optional},
};

/// List open tasks, oldest first
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Include those that are done or dropped
    #[arg(long)]
    all: bool,
    /// Only those with this status
    #[arg(long, ignore_case = true, value_parser = parse::word::<Status>())]
    status: Option<Status>,
    /// Only those that wait for an open task
    #[arg(long)]
    blocked: bool,
    #[command(flatten)]
    narrowing: Narrowing,
    /// At most this many
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

/// The filters that every list of tasks has.
#[derive(clap::Args)]
pub(super) struct Narrowing {
    /// Only those of this project; `.` is this folder's, and `none` is none
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Only those with this label; may be repeated
    #[arg(long, short)]
    label: Vec<String>,
    /// Only those of this priority
    #[arg(long, short, ignore_case = true, value_parser = parse::word::<Priority>())]
    priority: Option<Priority>,
    /// Only those where this owner has to move
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// Only those at this stage
    #[arg(long)]
    stage: Option<String>,
    /// Only those with this ref
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// Only the parts of this task
    #[arg(long, value_name = "ID")]
    parent: Option<String>,
    /// Only those that are due on this day or later
    #[arg(long, value_name = "DATE", value_parser = parse::day)]
    due_from: Option<Date>,
    /// Only those that are due on this day or earlier
    #[arg(long, value_name = "DATE", value_parser = parse::day)]
    due_by: Option<Date>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let Self { all, status, blocked, narrowing, limit } = self;
        let filter = Filter { all, status, blocked, ..narrowing.filter() };
        print(shell, filter, limit, "No tasks match. Add one with `agents task add TITLE`.")
    }
}

impl Narrowing {
    pub(super) fn filter(self) -> Filter {
        let Self { project, label, priority, owner, stage, reference, parent, due_from, due_by } =
            self;
        let (labels, due_to) = (label, due_by);
        Filter {
            project,
            labels,
            priority,
            owner,
            stage,
            reference,
            parent,
            due_from,
            due_to,
            ..Filter::default()
        }
    }
}

pub(super) fn print(
    shell: &mut Shell,
    filter: Filter,
    limit: Option<usize>,
    empty: &str,
) -> Result<()> {
    let page = Page { limit, abridged: !shell.options.json, ..Page::default() };
    let tasks = shell.call(&List { filter, page })?;
    super::warn_of_lost_claims(shell)?;
    shell.print(&tasks, || table(&tasks, empty))
}

pub(super) fn table(tasks: &[Task], empty: &str) -> String {
    let row = |task: &Task| {
        let remarks = [
            (task.blocked, "blocked"),
            (!task.cycles.is_empty(), "cycle"),
            (!task.conflicts.is_empty(), "conflict"),
        ];
        let remarks = remarks
            .into_iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, remark)| format!(", {remark}"));
        [
            task.id.short(),
            optional(task.reference.as_ref()),
            task.status.to_string() + &remarks.collect::<String>(),
            optional((task.priority != Priority::Normal).then_some(task.priority)),
            optional(task.due.as_ref().map(super::show::due)),
            optional(task.project.as_ref()),
            optional(task.claim.as_ref().map(|claim| &claim.by).or(task.owner.as_ref())),
            super::show::progress(task),
            task.labels.join(","),
            task.title.clone(),
        ]
    };
    let heading =
        ["ID", "REF", "STATUS", "PRIORITY", "DUE", "PROJECT", "WHO", "STEPS", "LABELS", "TITLE"];
    show::sparse_table(heading, tasks.iter().map(row), empty)
}
