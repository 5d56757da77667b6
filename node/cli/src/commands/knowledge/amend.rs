use agents_api::{
    Failure, Result,
    knowledge::{Amend, Change, Knowledge, Show},
    record::Target,
};

use super::{fields::Fields, show::headline};
use crate::{commands::record::BodyEdits, editor, shell::Shell, show::optional};

/// Change a note, or with no options edit it in $EDITOR; any change ends its confirmation
#[derive(clap::Args, Default, PartialEq)]
pub(crate) struct Args {
    /// The note, by the start of its id, its label or its title
    id: String,
    /// A new title
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    fields: Fields,
    /// Remove a tag; may be repeated
    #[arg(long, value_name = "TAG")]
    untag: Vec<String>,
    /// Remove a glob; may be repeated
    #[arg(long, value_name = "GLOB")]
    remove_path: Vec<String>,
    #[command(flatten)]
    body_edits: BodyEdits,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let note = if self == (Self { id: self.id.clone(), ..Self::default() }) {
            in_editor(shell, self.id)?
        } else {
            let Self { id, title, fields, untag, remove_path: remove_paths, body_edits } = self;
            let change = Change { untag, remove_paths, ..fields.with_title(title)? };
            apply(shell, &Amend { target: body_edits.of(id)?, change })?
        };
        shell.print(&note, || headline("Changed", &note))
    }
}

/// Amends a note, and warns if that has ended its confirmation.
pub(super) fn apply(shell: &mut Shell, amend: &Amend) -> Result<Knowledge> {
    let before = shell.call(&Show { id: amend.target.id.clone(), revision: None })?.record;
    let after = shell.call(amend)?;
    if before.confirmed && !after.confirmed {
        shell.warn(format_args!(
            "it is no longer confirmed; sign it again with `agents knowledge confirm {}`",
            after.id.short()
        ));
    }
    Ok(after)
}

fn in_editor(shell: &mut Shell, id: String) -> Result<Knowledge> {
    let note = shell.call(&Show { id, revision: None })?.record;
    // A glob may have a comma in it, so globs are quoted as in a shell.
    let paths = shlex::try_join(note.paths.iter().map(String::as_str)).unwrap_or_default();
    let mut fields = vec![
        ("title", note.title),
        ("type", note.r#type.to_string()),
        ("scope", note.scope.to_string()),
        ("project", optional(note.project)),
        ("recall", note.recall.to_string()),
        ("authority", note.authority.to_string()),
        ("source", optional(note.source)),
        ("tags", note.tags.join(", ")),
        ("paths", paths),
    ];
    fields.extend(note.severity.map(|severity| ("severity", severity.to_string())));
    fields.extend(note.state.map(|state| ("state", state.to_string())));
    editor::revise(shell, &fields, &note.body, |shell, revised| {
        let (tag, untag) = revised.list("tags");
        let paths = revised.field("paths").map_or(Some(note.paths.clone()), |it| shlex::split(&it));
        let paths =
            paths.ok_or_else(|| Failure::new("a quote in `paths` is not closed", "close it"))?;
        let only_in = |one: &[String], other: &[String]| {
            one.iter().filter(|path| !other.contains(path)).cloned().collect()
        };
        let change = Change {
            title: revised.field("title"),
            r#type: revised.word("type")?,
            scope: revised.word("scope")?,
            project: revised.field("project"),
            recall: revised.word("recall")?,
            authority: revised.word("authority")?,
            source: revised.field("source"),
            tag,
            untag,
            paths: only_in(&paths, &note.paths),
            remove_paths: only_in(&note.paths, &paths),
            severity: revised.word("severity")?,
            state: revised.word("state")?,
            body: revised.body,
            ..Change::default()
        };
        let target = Target { revision: Some(note.revision), ..Target::new(note.id) };
        apply(shell, &Amend { target, change })
    })
}
