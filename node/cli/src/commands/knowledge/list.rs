use agents_api::{
    Result,
    knowledge::{Authority, Filter, Knowledge, List, Recall, Scope, Severity, State, Status, Type},
    record::Page,
};

use super::show::{place, sort};
use crate::{parse, shell::Shell, show};

/// List the active notes of every project, oldest first
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Include those that are deprecated, superseded or archived
    #[arg(long, short)]
    all: bool,
    /// Only those of this type
    #[arg(long, short, value_parser = parse::word::<Type>())]
    r#type: Option<Type>,
    /// Only those with this scope
    #[arg(long, value_parser = parse::word::<Scope>())]
    scope: Option<Scope>,
    /// Only those of this project: a name, `.` for this folder's, or `none`
    #[arg(long, short, value_name = "NAME")]
    project: Option<String>,
    /// Only those with this tag; may be repeated
    #[arg(long)]
    tag: Vec<String>,
    /// Only findings of this severity
    #[arg(long, value_parser = parse::word::<Severity>())]
    severity: Option<Severity>,
    /// Only findings in this state
    #[arg(long, value_parser = parse::word::<State>())]
    state: Option<State>,
    /// At most this many
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let Self { all, r#type, scope, project, tag: tags, severity, state, limit } = self;
        let notes = shell.call(&List {
            filter: Filter { all, r#type, scope, project, tags, severity, state },
            page: Page { limit, abridged: !shell.options.json, ..Page::default() },
        })?;
        shell.print(&notes, || table(&notes))
    }
}

pub(super) fn table(notes: &[Knowledge]) -> String {
    let row = |note: &Knowledge| {
        [note.id.short(), sort(note), place(note), marks(note), note.title.clone()]
    };
    let empty = "No notes match. Add one with `agents knowledge add TITLE`.";
    show::sparse_table(["ID", "TYPE", "APPLIES", "MARKS", "TITLE"], notes.iter().map(row), empty)
}

/// What sets a note apart from the usual one, which is active and said to be the user's.
fn marks(note: &Knowledge) -> String {
    let marks = [
        (note.status != Status::Active).then(|| note.status.to_string()),
        note.state.map(|state| state.to_string()),
        note.confirmed.then(|| "confirmed".into()),
        (note.authority == Authority::Inferred).then(|| note.authority.to_string()),
        (note.recall == Recall::Always).then(|| note.recall.to_string()),
        (!note.conflicts.is_empty()).then(|| "conflict".into()),
    ];
    marks.into_iter().flatten().collect::<Vec<_>>().join(",")
}
