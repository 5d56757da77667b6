//! Which paths of a layer are read, so that a misnamed file does not go unnoticed.

use crate::Source;

impl Source {
    /// The paths that nothing reads.
    pub fn unread(&self) -> impl Iterator<Item = &str> {
        self.files().keys().map(String::as_str).filter(|path| !is_read(path))
    }
}

/// Whether a file among commands, subagents or settings is only there for people.
pub(crate) fn is_readme(name: &str) -> bool {
    name == "README.md"
}

fn is_read(path: &str) -> bool {
    let parts = Vec::from_iter(path.split('/'));
    let (["global", in_layer @ ..] | [_, _, in_layer @ ..]) = parts.as_slice() else {
        return false;
    };
    match in_layer {
        ["agents.toml" | "instructions.md"] | ["parts", _, ..] | ["skills", _, _, ..] => true,
        // Any other name there is a mistake, which resolving reports.
        ["commands" | "subagents" | "settings", name, ..] => !is_readme(name),
        _ => false,
    }
}
