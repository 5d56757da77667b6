use agents_api::{
    Result,
    record::Target,
    task::{Change, Edit, Outcome, Show, due_here},
};
use agents_shared::RecordId;

use super::fields::Fields;
use crate::{
    commands::record::{BodyEdits, headline},
    editor, parse,
    shell::Shell,
    show::optional,
};

/// Change a task, or with no options edit it in $EDITOR; `none` clears a field
#[derive(clap::Args, Default, PartialEq)]
pub(crate) struct Args {
    /// The task, by its ref or any unambiguous start of its id
    id: String,
    /// A new title
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    fields: Fields,
    /// Remove a label; may be repeated
    #[arg(long, value_name = "LABEL")]
    unlabel: Vec<String>,
    /// Stop waiting for a task; may be repeated
    #[arg(long, value_name = "ID")]
    unblock: Vec<String>,
    /// Remove a link to a note; may be repeated
    #[arg(long, value_name = "ID")]
    unlink: Vec<String>,
    /// Remove an attachment; may be repeated
    #[arg(long, value_name = "NAME")]
    detach: Vec<String>,
    #[command(flatten)]
    body_edits: BodyEdits,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        if self == (Self { id: self.id.clone(), ..Self::default() }) {
            let outcome = in_editor(shell, self.id)?;
            return report(shell, "Changed", &outcome);
        }
        let Self { id, title, fields, unlabel, unblock, unlink, detach, body_edits } = self;
        let title = parse::optional_text(title)?;
        let change = Change { title, unlabel, unblock, unlink, detach, ..fields.change()? };
        let outcome = shell.call(&Edit { target: body_edits.of(id)?, change })?;
        report(shell, "Changed", &outcome)
    }
}

/// Says what a change did, and what followed from it.
pub(super) fn report(shell: &mut Shell, verb: &str, outcome: &Outcome) -> Result<()> {
    let Outcome { task, unblocked, next } = outcome;
    if !task.lost_claims.is_empty() {
        super::warn_of_lost_claims(shell)?;
    }
    shell.print(outcome, || {
        let unblocked = unblocked.iter().map(|it| headline("Unblocked", it.id, &it.title));
        let next =
            next.iter().map(|it| headline("Next is", it.id, &it.title) + &super::show::when(it));
        let first = headline(verb, task.id, &task.title) + &super::show::when(task);
        Vec::from_iter([first].into_iter().chain(unblocked).chain(next)).join("\n")
    })
}

fn in_editor(shell: &mut Shell, id: String) -> Result<Outcome> {
    let task = shell.call(&Show { id, revision: None })?.record;
    let blockers: Vec<_> = task.blocked_by.iter().map(RecordId::short).collect();
    let fields = [
        ("title", task.title),
        ("status", task.status.to_string()),
        ("priority", task.priority.to_string()),
        ("owner", optional(task.owner)),
        ("due", optional(task.due)),
        ("remind", optional(task.remind.map(|minutes| format!("{minutes}m")))),
        ("repeat", optional(task.repeat)),
        ("project", optional(task.project)),
        ("ref", optional(task.reference)),
        ("stage", optional(task.stage)),
        ("parent", optional(task.parent.map(|id| id.short()))),
        ("labels", task.labels.join(", ")),
        ("blocked_by", blockers.join(", ")),
    ];
    editor::revise(shell, &fields, &task.body, |shell, revised| {
        let ((label, unlabel), (blocked_by, unblock)) =
            (revised.list("labels"), revised.list("blocked_by"));
        let change = Change {
            title: revised.field("title"),
            status: revised.word("status")?,
            priority: revised.word("priority")?,
            owner: revised.field("owner"),
            due: revised.field("due").map(|due| due_here(&due)).transpose()?,
            remind: revised.field("remind"),
            repeat: revised.field("repeat"),
            project: revised.field("project"),
            reference: revised.field("ref"),
            stage: revised.field("stage"),
            parent: revised.field("parent"),
            label,
            unlabel,
            blocked_by,
            unblock,
            body: revised.body,
            ..Change::default()
        };
        shell.call(&Edit {
            target: Target { revision: Some(task.revision), ..Target::new(task.id) },
            change,
        })
    })
}
