//! A config snapshot as the person who publishes it sees it.

use agents_crdt::config::Edition;
use agents_shared::Digest;
use bytesize::ByteSize;

use super::Form;
use crate::phrase;

/// How an edition's files differ from those of one snapshot that it supersedes.
pub struct Changes {
    /// That snapshot. Without one, every file is new.
    pub since: Option<Digest>,
    /// Each file's path and diff.
    pub files: Vec<(String, String)>,
}

impl Form {
    /// For an edition whose files, as [`Edition::content`] names them, have these `changes`.
    pub fn of_edition(edition: &Edition, changes: &[Changes]) -> Self {
        let Edition { content, files, supersedes, note } = edition;
        let mut form = Self::default();
        for Changes { since, files } in changes {
            let since = phrase::optional(since.map(|id| format!(" since {}", id.short())));
            let side = if changes.len() > 1 { since.as_str() } else { "" };
            files.iter().for_each(|(path, diff)| form.add_text(&format!("{path}{side}"), diff));
            let lines = files.iter().map(|(_, diff)| diff.lines().count()).sum();
            let (files, lines) = (
                phrase::count(files.len(), "file", "files"),
                phrase::count(lines, "line", "lines"),
            );
            form.add_fields([("Changes", format!("{files}{since}, shown above in {lines}"))]);
        }
        let superseded = Vec::from_iter(supersedes.iter().map(Digest::short)).join(", ");
        form.add_fields([
            ("Content", format!("{content} ({})", ByteSize(files.size))),
            ("Supersedes", superseded),
            ("Note", note.clone()),
            ("Effect", "all your machines take these files, and run what they say".into()),
        ]);
        form.mark_grave("Supersedes", supersedes.len() > 1);
        form
    }
}
