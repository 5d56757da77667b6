//! An error as a person gets it: the cause, and what to do next.

use std::fmt::Display;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The result of anything that a person asked for.
pub type Result<T> = std::result::Result<T, Failure>;

/// Any error converts into one, so it is not a [`std::error::Error`] itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    /// What went wrong.
    pub message: String,
    /// The next step, unless the message has it.
    pub hint: Option<String>,
}

impl Failure {
    /// A failure with a next step.
    pub fn new(message: impl Display, hint: impl Display) -> Self {
        Self { message: message.to_string(), hint: Some(hint.to_string()) }
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self { message: error.to_string(), hint: None }
    }
}

/// Adds a next step to an error that has none.
pub trait Hint<T> {
    /// Keeps the message.
    fn hint(self, hint: impl Display) -> Result<T>;
    /// Puts what was being tried before the message.
    fn explain(self, attempt: impl Display, hint: impl Display) -> Result<T>;
}

impl<T, E: Into<Failure>> Hint<T> for std::result::Result<T, E> {
    fn hint(self, hint: impl Display) -> Result<T> {
        self.map_err(Into::into).map_err(|failure| Failure {
            hint: failure.hint.or_else(|| Some(hint.to_string())),
            ..failure
        })
    }

    fn explain(self, attempt: impl Display, hint: impl Display) -> Result<T> {
        self.hint(hint).map_err(|failure| Failure {
            message: format!("{attempt}: {}", failure.message),
            ..failure
        })
    }
}
