//! A note as the person who confirms it sees it.

use agents_crdt::knowledge::{Scope, Wording};

use super::Form;
use crate::phrase::{self, optional};

impl Form {
    /// For a note in the project that is called `project_name`, if it is in any.
    pub fn of_wording(wording: &Wording, project_name: &str) -> Self {
        let Wording {
            space: _,
            id,
            edits,
            title,
            body,
            r#type,
            scope,
            project,
            recall,
            finding,
            paths,
        } = wording;
        let scope = match scope {
            Scope::Global => "global: in every project, and outside them",
            Scope::Project => "project",
            Scope::Default => "default: outside all projects",
        };
        let mut form = Self::default();
        form.add_fields([
            ("Title", title.clone()),
            ("Note", format!("{id}, after {}", phrase::count(*edits as usize, "edit", "edits"))),
            ("Type", r#type.to_string()),
            ("Finding", optional(finding.as_ref())),
            ("Scope", scope.into()),
            ("Project", optional(project.map(|id| format!("{project_name} ({})", id.short())))),
            ("Recall", recall.to_string()),
        ]);
        form.add_fields(paths.iter().map(|path| ("Path", path.clone())));
        form.add_measured_text("Body", body);
        form
    }
}
