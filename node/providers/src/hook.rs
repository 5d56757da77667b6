//! Hooks: moments in a session at which an agent runs `agents hook`, and what it is answered.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::Vendor;

/// A moment in a session. It is displayed as its subcommand of `agents hook`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Hook {
    /// A session starts, resumes, or has lost its history.
    SessionStart,
}

/// What every agent writes to a hook's standard input.
#[derive(Debug, Default, Deserialize)]
pub struct Input {
    /// Where the session works.
    pub cwd: Option<PathBuf>,
}

impl Hook {
    /// The name that agents have for it.
    pub(crate) fn event(self) -> &'static str {
        match self {
            Self::SessionStart => "SessionStart",
        }
    }

    /// The reply that shows `text` to the model.
    pub fn tell_model(self, text: &str) -> Value {
        json!({ "hookSpecificOutput": { "hookEventName": self.event(), "additionalContext": text } })
    }
}

/// The reply that shows `text` to the person, and lets the session go on.
pub fn tell_person(text: &str) -> Value {
    json!({ "systemMessage": text })
}

/// How many UTF-16 units of a hook's text reach the model, if there is a limit.
pub fn room(vendor: Vendor) -> Option<usize> {
    match vendor {
        // Of a longer text Claude Code shows the first 2,000, and Grok cuts off the rest.
        Vendor::Claude | Vendor::Grok => Some(10_000),
        // Codex's own limit is lifted where the hook is registered.
        Vendor::Codex | Vendor::Gemini => None,
    }
}
