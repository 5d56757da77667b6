//! The coding agents that people run themselves, and where each keeps its settings.

use std::{
    io,
    path::{Path, PathBuf},
};

use serde::Serialize;

/// A coding agent, by the name of its program.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    serde::Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Vendor {
    /// Claude Code.
    Claude,
    /// Codex.
    Codex,
    /// Gemini CLI.
    Gemini,
    /// Grok Build.
    Grok,
}

impl Vendor {
    /// The variable that moves its configuration folder.
    pub const fn home_variable(self) -> &'static str {
        match self {
            Self::Claude => "CLAUDE_CONFIG_DIR",
            Self::Codex => "CODEX_HOME",
            Self::Gemini => "GEMINI_CLI_HOME",
            Self::Grok => "GROK_HOME",
        }
    }

    /// Where its configuration folder is, below the one that [`Self::home_variable`] names.
    pub const fn subfolder(self) -> &'static str {
        if matches!(self, Self::Gemini) { ".gemini" } else { "" }
    }

    /// What [`Self::home_variable`] says in this process.
    pub(crate) fn moved_home(self) -> io::Result<Option<PathBuf>> {
        let moved = std::env::var_os(self.home_variable()).filter(|moved| !moved.is_empty());
        moved.map(std::path::absolute).transpose()
    }

    /// Its configuration folder, given the value of [`Self::home_variable`].
    pub fn folder(self, user_home: &Path, moved: Option<PathBuf>) -> PathBuf {
        match (self, moved) {
            (_, None) => user_home.join(format!(".{self}")),
            (Self::Gemini, Some(moved)) => moved.join(".gemini"),
            // Codex knows a hook by the path of its file, and resolves links in this variable only.
            (Self::Codex, Some(moved)) => moved.canonicalize().unwrap_or(moved),
            (Self::Claude | Self::Grok, Some(moved)) => moved,
        }
    }
}
