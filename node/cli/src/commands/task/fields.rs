//! The options that `add` and `edit` share.

use agents_api::{
    Result,
    task::{Change, Priority, Status, due_here},
};

use crate::parse;

#[derive(clap::Args, Default, PartialEq)]
pub(super) struct Fields {
    /// Its description in Markdown, or `-` for standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// Where it stands
    #[arg(long, ignore_case = true, value_parser = parse::word::<Status>())]
    status: Option<Status>,
    /// How urgent it is
    #[arg(long, short, ignore_case = true, value_parser = parse::word::<Priority>())]
    priority: Option<Priority>,
    /// Who has to move
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// When it is due, such as `tomorrow`, `fri 14:00` or `2027-03-04`
    #[arg(long, value_name = "DATE", value_parser = due_here)]
    due: Option<String>,
    /// How long before that to remind you, such as `30m` or `1d`, or `off`
    #[arg(long, value_name = "TIME")]
    remind: Option<String>,
    /// How it comes back once it is done
    #[arg(long, ignore_case = true, value_parser = ["daily", "weekdays", "weekly", "monthly", "none"])]
    repeat: Option<String>,
    /// Its project; a new task gets its parent's, or else this folder's
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// A name of your own that stands for its id, such as a ticket number
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// Where it is in your own process
    #[arg(long)]
    stage: Option<String>,
    /// The task that it is a part of
    #[arg(long, value_name = "ID")]
    parent: Option<String>,
    /// Give it a label; may be repeated
    #[arg(long, short)]
    label: Vec<String>,
    /// A task that must end first; may be repeated
    #[arg(long, value_name = "ID")]
    blocked_by: Vec<String>,
    /// Add a step; may be repeated
    #[arg(long, value_name = "TEXT")]
    step: Vec<String>,
    /// Link it to a note; may be repeated
    #[arg(long, value_name = "ID")]
    link: Vec<String>,
}

impl Fields {
    pub(super) fn change(self) -> Result<Change> {
        Ok(Change {
            body: parse::optional_text(self.body)?,
            status: self.status,
            priority: self.priority,
            owner: self.owner,
            due: self.due,
            remind: self.remind,
            repeat: self.repeat,
            project: self.project,
            reference: self.reference,
            stage: self.stage,
            parent: self.parent,
            label: self.label,
            blocked_by: self.blocked_by,
            steps: self.step,
            link: self.link,
            ..Change::default()
        })
    }
}
