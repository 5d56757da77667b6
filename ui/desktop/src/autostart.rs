//! Starting at login, by a copy of the app's desktop entry in the user's autostart folder.

use std::path::PathBuf;

use agents_api::{Home, Result};
use etcetera::BaseStrategy;

use crate::node;

const ENTRY: &str = include_str!("../agents-desktop.desktop");

pub(crate) fn is_on(home: &Home) -> bool {
    folder().is_ok_and(|folder| folder.join(file_name(home)).exists())
}

pub(crate) fn toggle(home: &Home) -> Result<()> {
    let folder = folder()?;
    if is_on(home) {
        return Ok(fs_err::remove_file(folder.join(file_name(home)))?);
    }
    let mut words = vec![std::env::current_exe()?.display().to_string(), "--hidden".into()];
    if home.data == home.config {
        words.splice(..0, ["env".into(), format!("{}={}", Home::VARIABLE, home.data.display())]);
    }
    let exec = Vec::from_iter(words.iter().map(|word| quoted(word))).join(" ");
    let entry = ENTRY.replace("Exec=agents-desktop", &format!("Exec={exec}"));
    fs_err::create_dir_all(&folder)?;
    Ok(fs_err::write(folder.join(file_name(home)), entry)?)
}

fn folder() -> Result<PathBuf> {
    Ok(etcetera::base_strategy::Xdg::new()?.config_dir().join("autostart"))
}

fn file_name(home: &Home) -> String {
    format!("agents-desktop-{}.desktop", node::tag(home))
}

/// An `Exec` line is unescaped twice: as any value of the file, and then as a command.
fn quoted(word: &str) -> String {
    let escaped = |character| match character {
        '"' | '`' | '$' => format!(r"\\{character}"),
        '\\' => r"\\\\".into(),
        '\n' => r"\n".into(),
        '%' => "%%".into(),
        plain => plain.into(),
    };
    format!("\"{}\"", String::from_iter(word.chars().map(escaped)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_stays_one_word_whatever_is_in_it() {
        assert_eq!(super::quoted("/a b/\"$c\"/100%\\\n"), r#""/a b/\\"\\$c\\"/100%%\\\\\n""#);
    }
}
