//! What `deprecate`, `supersede`, `archive` and `restore` share.

use agents_api::{Result, knowledge::Retire, record::Mention};

use crate::{commands::record::headline, shell::Shell};

/// Gives notes another status, and says so with `verb`.
pub(super) fn retire(shell: &mut Shell, verb: &str, retire: &Retire) -> Result<()> {
    let notes = shell.call(retire)?;
    let line = |note: &Mention| headline(verb, note.id, &note.title) + "\n";
    shell.print(&notes, || notes.iter().map(line).collect())
}
