//! Reads and edits one value of a settings file, whatever its syntax, and leaves the rest as it is.
//!
//! A path holds keys, and for lists the numbers of their items.

use serde_json::Value;

use super::{Cause, json, toml};

/// What an agent accepts in a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Json,
    JsonWithComments,
    Toml,
    Markdown,
}

/// A parsed settings file, which displays as its text.
pub(super) trait Document: ToString {
    fn get(&self, path: &[&str]) -> Result<Option<Value>, Cause>;
    /// Makes the tables that are missing. The number after a list's last adds an item.
    fn set(&mut self, path: &[&str], value: &Value);
    /// Also removes the tables and lists that are left without content or comment.
    fn remove(&mut self, path: &[&str]);
}

impl Syntax {
    pub(super) fn parse(self, text: &str) -> Result<Box<dyn Document>, Cause> {
        Ok(match self {
            Self::Json => Box::new(json::parse(text, false)?),
            Self::JsonWithComments => Box::new(json::parse(text, true)?),
            Self::Toml => Box::new(toml::parse(text)?),
            Self::Markdown => {
                return Err(Cause::Malformed("it is also an instruction file".into()));
            }
        })
    }

    /// Whether `text` says no more than a missing file.
    pub(super) fn is_blank(self, text: &str) -> bool {
        let is_json = matches!(self, Self::Json | Self::JsonWithComments);
        text.chars().all(|any| any.is_whitespace() || is_json && "{}".contains(any))
    }
}

/// The error for a value that is in the way.
pub(super) fn not_a(kind: &str, path: &[&str]) -> Cause {
    let what = if path.is_empty() { "the file".into() } else { format!("`{}`", path.join(".")) };
    Cause::Malformed(format!("{what} should hold {kind}"))
}
