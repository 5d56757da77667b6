//! Editing a record in the user's own editor: its fields on one line each, then its body.

use std::{
    collections::BTreeMap,
    io::{IsTerminal, Write},
    path::Path,
    process::Command,
};

use agents_api::{Failure, Hint, Result};
use agents_log::files;
use agents_shared::text;

use crate::{parse, shell::Shell};

/// Stands before and after the fields.
const RULE: &str = "---";

/// What the person changed.
pub(crate) struct Revised {
    /// The old and the new value of each field that differs.
    fields: BTreeMap<String, (String, String)>,
    pub(crate) body: Option<String>,
}

impl Revised {
    /// A field's new value. An emptied field has the empty one.
    pub(crate) fn field(&self, name: &str) -> Option<String> {
        self.fields.get(name).map(|(_, new)| new.clone())
    }

    /// The same, for a field that is one of a set of words.
    pub(crate) fn word<T: std::str::FromStr + strum::VariantNames>(
        &self,
        name: &str,
    ) -> Result<Option<T>> {
        let unknown = |word| {
            Failure::new(
                format!("`{word}` is no {name}"),
                format!("use one of {}", T::VARIANTS.join(", ")),
            )
        };
        self.field(name).map(|word| word.parse().map_err(|_| unknown(word))).transpose()
    }

    /// What was added to a field that is a list with commas, and what was removed.
    pub(crate) fn list(&self, name: &str) -> (Vec<String>, Vec<String>) {
        let Some((old, new)) = self.fields.get(name) else { return Default::default() };
        // The fields look like YAML, so people may write a list as they would there.
        let bare = new.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
        let new = bare.filter(|_| !old.starts_with('[')).unwrap_or(new);
        let only_in = |one: &str, other: &str| {
            let is_new =
                |item: &&str| !item.is_empty() && other.split(',').all(|it| it.trim() != *item);
            one.split(',').map(str::trim).filter(is_new).map(str::to_owned).collect()
        };
        (only_in(new, old), only_in(old, new))
    }
}

/// Has the person edit `fields` and `body`, and `save` what they changed. If that fails, their text is
/// kept in a file that the error names.
pub(crate) fn revise<T>(
    shell: &mut Shell,
    fields: &[(&str, String)],
    body: &str,
    save: impl FnOnce(&mut Shell, Revised) -> Result<T>,
) -> Result<T> {
    let editor = find_editor();
    let fields: Vec<_> = fields.iter().map(|(name, value)| (*name, text::line(value))).collect();
    let lines: String = fields.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
    let original =
        format!("{RULE}\n{lines}{RULE}\n{body}{}", if ends_open(body) { "\n" } else { "" });
    files::create_dir(&shell.home.drafts())?;
    let mut draft =
        tempfile::Builder::new().prefix("edit-").suffix(".md").tempfile_in(shell.home.drafts())?;
    draft.write_all(original.as_bytes())?;
    let draft = draft.into_temp_path();

    let saved = run_editor(&editor, &draft)
        .and_then(|()| parse::decode(&fs_err::read(&draft)?))
        .and_then(|edited| save(shell, compare(&edited, &fields, body)?));
    saved.or_else(|failure| {
        if fs_err::read(&draft).map_or(true, |left| left == original.as_bytes() || left.is_empty())
        {
            return Err(failure);
        }
        let kept = format!("your text is kept in {}", draft.keep()?.display());
        let hint = failure.hint.map_or(kept.clone(), |hint| format!("{hint}; {kept}"));
        Err(Failure::new(failure.message, hint))
    })
}

/// Without one, a command that names no change was used wrongly.
fn find_editor() -> String {
    let named = |variable| std::env::var(variable).ok().filter(|it| !it.trim().is_empty());
    let by_default = || std::io::stdin().is_terminal().then(|| "vi".into());
    named("VISUAL").or_else(|| named("EDITOR")).or_else(by_default).unwrap_or_else(|| {
        let message = "no change was given, and there is no terminal for an editor; see --help, or set EDITOR\n";
        clap::Error::raw(clap::error::ErrorKind::MissingRequiredArgument, message).exit()
    })
}

fn run_editor(editor: &str, file: &Path) -> Result<()> {
    // As for git, the variable is a shell command and may have arguments.
    let status =
        Command::new("sh").arg("-c").arg(format!("{editor} \"$1\"")).arg("sh").arg(file).status();
    match status.hint("check that `sh` is installed")? {
        status if status.success() => Ok(()),
        status => Err(Failure::new(
            format!("the editor `{editor}` ended with {status}"),
            "nothing was changed",
        )),
    }
}

fn compare(edited: &str, fields: &[(&str, String)], body: &str) -> Result<Revised> {
    let malformed = |why: String| Failure::new(why, "nothing was changed");
    let mut lines = edited.trim_start().split_inclusive('\n');
    if lines.next().map(str::trim) != Some(RULE) {
        return Err(malformed(format!("the file does not start with `{RULE}` and the fields")));
    }
    let mut typed = BTreeMap::new();
    loop {
        let line = lines
            .next()
            .ok_or_else(|| malformed(format!("there is no `{RULE}` after the fields")))?;
        let (name, value) = line.split_once(':').unwrap_or((line, ""));
        match fields.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim())) {
            _ if line.trim() == RULE => break,
            _ if line.trim().is_empty() => {}
            Some((name, old)) if line.contains(':') => {
                if typed.insert(name.to_string(), (old.clone(), value.trim().to_owned())).is_some()
                {
                    return Err(malformed(format!("`{name}` is there twice")));
                }
            }
            _ => {
                return Err(malformed(format!(
                    "`{}` is not one of the fields with its value",
                    line.trim()
                )));
            }
        }
    }
    typed.retain(|_, (old, new)| old != new);

    // An editor's own idea of line endings is no change.
    let mut new_body = lines.collect::<String>().replace("\r\n", "\n");
    if ends_open(body) && new_body.ends_with('\n') {
        new_body.pop();
    }
    let is_same = new_body.trim_end() == body.replace("\r\n", "\n").trim_end();
    let new_body = if body.contains("\r\n") { new_body.replace('\n', "\r\n") } else { new_body };
    Ok(Revised { fields: typed, body: (!is_same).then_some(new_body) })
}

fn ends_open(body: &str) -> bool {
    !body.ends_with('\n')
}
