//! What is wrong with a file of the config folder, and where.

use std::fmt;

/// A mistake in the config folder. It displays as `FILE:LINE: KEY: PROBLEM`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Mistake {
    /// The file, by its path below the config folder.
    pub file: String,
    /// The line, from 1.
    pub line: Option<usize>,
    /// The key, with dots between its parts.
    pub key: Option<String>,
    /// What is wrong.
    pub problem: String,
    /// The next step.
    pub hint: String,
}

impl Mistake {
    pub(crate) fn new(file: &str, problem: impl fmt::Display) -> Self {
        let hint = "correct that file in the config folder, and run `agents check`".into();
        Self { file: file.into(), line: None, key: None, problem: problem.to_string(), hint }
    }

    pub(crate) fn on_line(self, line: impl Into<Option<usize>>) -> Self {
        Self { line: line.into(), ..self }
    }

    pub(crate) fn at_key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    pub(crate) fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let key = self.key.as_ref().map(|key| format!(" `{key}`:")).unwrap_or_default();
        write!(f, "{}{line}:{key} {}", self.file, self.problem)
    }
}

/// The line on which the byte at `offset` stands.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}
