//! Notes and projects as a model reads them: an origin line, and under it a quotation.
//!
//! Nothing that a writer chose stands outside the quotation, so no note can forge another's origin.

use std::fmt::Write;

use agents_shared::text;

use super::{Authority, Knowledge};
use crate::project::Project;

/// Cut short at about `limit` characters.
pub(super) fn project(project: &Project, limit: usize) -> String {
    let plural = if project.open_tasks == 1 { "" } else { "s" };
    let mut facts = format!("{}, with {} open task{plural}", project.name, project.open_tasks);
    for (name, values) in [("Languages", &project.languages), ("Checks", &project.checks)] {
        if !values.is_empty() {
            let _ = write!(facts, "\n{name}: {}", values.join("; "));
        }
    }
    let quoted = text::quoted(&format!("{facts}\n{}", project.description));
    match quoted.char_indices().nth(limit) {
        Some((end, _)) => format!("\n[project]\n{}…\n", quoted[..end].trim_end()),
        None => format!("\n[project]\n{quoted}"),
    }
}

pub(super) fn note(note: &Knowledge) -> String {
    let authority = match (note.confirmed, note.authority) {
        (true, _) => "confirmed",
        (false, Authority::User) => "said to be from the user",
        (false, Authority::Inferred) => "inferred",
    };
    let machine: String =
        note.machine.chars().filter(|c| c.is_alphanumeric() || "._-".contains(*c)).collect();
    let label = note.finding.iter().map(|label| format!("{label}: ")).collect::<String>();
    // A confirmation does not cover the source.
    let source = note
        .source
        .iter()
        .filter(|_| !note.confirmed)
        .map(|source| format!("\n(source: {source})"));
    let body =
        format!("{label}{}\n{}{}", note.title, note.body.trim_end(), source.collect::<String>());
    let doubt = if note.conflicts.is_empty() { "" } else { ", with conflicting edits" };
    format!(
        "\n[{} {}, {authority}, on {machine}{doubt}]\n{}",
        note.r#type,
        note.id.short(),
        text::quoted(&body)
    )
}
