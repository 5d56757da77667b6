//! What the commands on tasks, knowledge and projects share.

use agents_api::{
    Result,
    record::{Conflict, Detail, History, Kind, Mention, Target, Version},
};
use agents_shared::{RecordId, text};

use crate::{parse, shell::Shell, show};

/// Changes to a part of a body.
#[derive(clap::Args, Default, PartialEq)]
pub(super) struct BodyEdits {
    /// Add this to the end of the body, or `-` for standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    append: Option<String>,
    /// Text that is in the body once, for --replace
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, requires = "replace")]
    find: Option<String>,
    /// What to put in its place
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, requires = "find")]
    replace: Option<String>,
    /// The revision that you read; what has changed since then merges, or refuses your change
    #[arg(long)]
    revision: Option<String>,
}

impl BodyEdits {
    pub(super) fn of(self, id: String) -> Result<Target> {
        let Self { append, find, replace, revision } = self;
        Ok(Target { id, revision, find, replace, append: parse::optional_text(append)? })
    }
}

/// `Added 3f9a1c2e: Title`.
pub(super) fn headline(verb: &str, id: RecordId, title: &str) -> String {
    format!("{verb} {}: {}", id.short(), text::line(title))
}

pub(super) fn print_history(shell: &mut Shell, kind: Kind, id: String) -> Result<()> {
    let versions = shell.call(&History { kind, id })?;
    let row = |it: &Version| {
        [it.revision.clone(), show::time(it.at), it.machine.clone(), it.summary.clone()]
    };
    shell.print(&versions, || {
        show::table(["REVISION", "WHEN", "MACHINE", "WHAT"], versions.iter().map(row), "")
    })
}

/// A record's relations, for [`show::fields`].
pub(super) fn relations<T>(detail: &Detail<T>) -> impl Iterator<Item = (&'static str, String)> {
    let related = detail.related.iter().map(|related| {
        let name = match related.relation.as_str() {
            "parent" => "Part of",
            "child" => "Has part",
            "blocked_by" => "Blocked by",
            "blocks" => "Blocks",
            "links_to" => "Links to",
            "linked_from" => "Linked from",
            "replaces" => "Replaces",
            "replaced_by" => "Replaced by",
            _ => "See also",
        };
        (name, mention(&related.record))
    });
    related.chain(detail.dead_links.iter().map(|link| ("Dead link", format!("[[{link}]]"))))
}

/// A record's conflicts, for [`show::fields`].
pub(super) fn conflicts(conflicts: &[Conflict]) -> impl Iterator<Item = (&'static str, String)> {
    conflicts.iter().map(|Conflict { field, values }| {
        let values: Vec<_> = values.iter().map(value).collect();
        ("Conflict", format!("{field} is {} (see `agents conflicts`)", values.join(" or ")))
    })
}

pub(super) fn value(value: &Option<String>) -> String {
    value.as_ref().map_or("nothing".into(), |value| format!("\"{value}\""))
}

pub(super) fn mention(record: &Mention) -> String {
    format!("{} {} ({})", record.id.short(), show::excerpt(&record.title), record.status)
}
