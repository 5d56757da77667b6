use agents_api::{
    Result,
    record::Detail,
    task::{Attachment, Due, Hold, Note, Show, Step, Task},
};
use agents_shared::{limits, text};

use crate::{
    commands::record,
    shell::Shell,
    show::{self, STRONG, optional},
};

/// Show a task in full
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The task, by its ref or any unambiguous start of its id
    id: String,
    /// Show it as it was at a revision that `task history` lists
    #[arg(long)]
    revision: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let task = shell.call(&Show { id: self.id, revision: self.revision })?;
        shell.print(&task, || in_full(&task))
    }
}

/// A day, or a time in the reader's own zone.
pub(super) fn due(due: &Due) -> String {
    due.instant().map_or_else(|| due.to_string(), show::instant)
}

/// For the end of a headline, so that people see how their words for a date were taken.
pub(super) fn when(task: &Task) -> String {
    optional(
        task.due.as_ref().filter(|_| task.status.is_open()).map(|it| format!(" (due {})", due(it))),
    )
}

pub(super) fn progress(task: &Task) -> String {
    let done = task.steps.iter().filter(|step| step.done).count();
    optional((!task.steps.is_empty()).then(|| format!("{done}/{}", task.steps.len())))
}

pub(super) fn steps(task: &Task) -> String {
    let line = |(number, step): (usize, &Step)| {
        format!("{number:>2}. [{}] {}\n", if step.done { 'x' } else { ' ' }, text::line(&step.text))
    };
    (1..).zip(&task.steps).map(line).collect()
}

fn in_full(detail: &Detail<Task>) -> String {
    let task = &detail.record;
    let claim = |it: &Hold| format!("{} on {}, until {}", it.by, it.machine, show::time(it.until));
    let ahead = |minutes| format!("{} ahead", show::duration(u64::from(minutes) * limits::MINUTE));
    let fields = [
        ("Id", task.id.to_string()),
        ("Ref", optional(task.reference.as_ref())),
        ("Status", task.status.to_string()),
        ("Stage", optional(task.stage.as_ref())),
        ("Priority", task.priority.to_string()),
        ("Owner", optional(task.owner.as_ref())),
        ("Claimed by", optional(task.claim.as_ref().map(claim))),
        ("Due", optional(task.due.as_ref().map(due))),
        ("Reminder", optional(task.remind.map(ahead))),
        ("Repeats", optional(task.repeat)),
        ("Project", optional(task.project.as_ref())),
        ("Labels", task.labels.join(", ")),
        ("Added", show::time(task.created)),
        ("Closed", optional(task.closed.map(show::time))),
        ("Revision", task.revision.clone()),
    ];
    let cycles =
        task.cycles.iter().map(|it| ("Cycle", format!("in {it} (see `agents conflicts`)")));
    let fields = (fields.into_iter())
        .chain(task.lost_claims.iter().map(|lost| ("Lost claim", claim(lost))))
        .chain(record::relations(detail))
        .chain(task.attachments.iter().map(|it| ("Attached", attachment(it))))
        .chain(cycles)
        .chain(record::conflicts(&task.conflicts));

    let mut page = show::page(&task.title, fields, &task.body);
    let sections = [
        (format!("Steps {}", progress(task)), steps(task)),
        ("Decisions".into(), notes(&task.decisions)),
        ("Log".into(), notes(&task.log)),
    ];
    for (heading, lines) in sections.into_iter().filter(|(_, lines)| !lines.is_empty()) {
        page += &format!("\n{STRONG}{heading}{STRONG:#}\n{lines}");
    }
    page
}

fn attachment(Attachment { target, caption, file }: &Attachment) -> String {
    let remark = caption.clone().or_else(|| Some(format!("file {}", file.as_ref()?)));
    target.clone() + &optional(remark.map(|remark| format!(" ({remark})")))
}

fn notes(notes: &[Note]) -> String {
    let line = |note: &Note| {
        format!("{}  {}\n", show::time(note.at), text::block(&note.text).replace('\n', "\n    "))
    };
    notes.iter().map(line).collect()
}
