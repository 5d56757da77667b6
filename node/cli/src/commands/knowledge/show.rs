use agents_api::{
    Result,
    knowledge::{Authority, Knowledge, Scope, Show},
    record::Detail,
};

use crate::{
    commands::record,
    shell::Shell,
    show::{self, optional},
};

/// Show a note in full
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The note, by the start of its id, its label or its title
    id: String,
    /// Show it as it was at a revision that `knowledge history` lists
    #[arg(long)]
    revision: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let note = shell.call(&Show { id: self.id, revision: self.revision })?;
        shell.print(&note, || in_full(&note))
    }
}

/// `Added 3f9a1c2e: Title (H2, in shop)`, so that people see where a note went.
pub(super) fn headline(verb: &str, note: &Knowledge) -> String {
    let title = format!("{} ({}, {})", note.title, sort(note), place(note));
    record::headline(verb, note.id, &title)
}

/// A finding's label, or else the note's type.
pub(super) fn sort(note: &Knowledge) -> String {
    note.finding.clone().unwrap_or_else(|| note.r#type.to_string())
}

pub(super) fn place(note: &Knowledge) -> String {
    match (note.scope, &note.project) {
        (Scope::Global, _) => "everywhere".into(),
        (Scope::Default, _) => "outside projects".into(),
        (Scope::Project, Some(project)) => format!("in {project}"),
        (Scope::Project, None) => "in an erased project".into(),
    }
}

fn in_full(detail: &Detail<Knowledge>) -> String {
    let note = &detail.record;
    let authority = match (note.confirmed, note.authority) {
        (true, _) => "confirmed by your signature",
        (false, Authority::User) => "user, not confirmed",
        (false, Authority::Inferred) => "inferred",
    };
    let former_project = note.project.as_ref().filter(|_| note.scope != Scope::Project);
    let fields = [
        ("Id", note.id.to_string()),
        ("Type", note.r#type.to_string()),
        ("Finding", optional(note.finding.as_ref())),
        ("Severity", optional(note.severity)),
        ("State", optional(note.state)),
        ("Status", note.status.to_string()),
        ("Reason", optional(note.reason.as_ref())),
        ("Applies", place(note)),
        ("Came from", optional(former_project)),
        ("Recall", note.recall.to_string()),
        ("Authority", authority.into()),
        ("Source", optional(note.source.as_ref())),
        ("Tags", note.tags.join(", ")),
        ("Paths", note.paths.join("  ")),
        ("Added", show::time(note.created)),
        ("Changed", format!("{} on {}", show::time(note.updated), note.machine)),
        ("Revision", note.revision.clone()),
    ];
    let fields = fields.into_iter().chain(record::relations(detail));
    show::page(&note.title, fields.chain(record::conflicts(&note.conflicts)), &note.body)
}
