//! Tasks: records with a title, a status, a due day, labels and a body.

use std::fmt;

use agents_shared::{Millis, RecordId, limits};
use serde::{Deserialize, Serialize};

use crate::record::{Content, Op, Register, diff};

const TITLE: &str = "title";
const STATUS: &str = "status";
const DUE: &str = "due";

/// Where a task stands. Nothing is deleted: it is dropped.
#[derive(
    Debug,
    Default,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::Display,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    /// Not started.
    #[default]
    Todo,
    /// Being worked on.
    Doing,
    /// Held up by someone else.
    Waiting,
    /// Finished.
    Done,
    /// Given up.
    Dropped,
}

impl Status {
    /// Whether there is still something to do.
    pub fn is_open(self) -> bool {
        !matches!(self, Self::Done | Self::Dropped)
    }

    pub(crate) fn of(content: &Content) -> Self {
        field(content, STATUS).and_then(|status| status.parse().ok()).unwrap_or_default()
    }
}

/// A task as people see it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    /// Its id.
    pub id: RecordId,
    /// One line.
    pub title: String,
    /// Markdown.
    pub body: String,
    /// Where it stands.
    pub status: Status,
    /// In alphabetical order.
    pub labels: Vec<String>,
    /// The day on which it is due, as `YYYY-MM-DD`.
    pub due: Option<String>,
    /// What was set to different values on machines that had not seen each other's.
    pub conflicts: Vec<Conflict>,
    /// When it was added.
    pub created: Millis,
    /// When it was last changed.
    pub updated: Millis,
}

/// Concurrent values of one field. Setting the field again settles it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conflict {
    /// A field's name, or `label:` and a label.
    pub field: String,
    /// The values, starting with the one that is shown.
    pub values: Vec<Option<String>>,
}

impl Task {
    pub(crate) fn new(id: RecordId, content: Content) -> Self {
        let conflicts = content.registers.iter().filter(|(_, values)| values.len() > 1).map(
            |(register, values)| {
                let field = match register {
                    Register::Field(name) => name.clone(),
                    Register::Label(label) => format!("label:{label}"),
                };
                Conflict { field, values: values.clone() }
            },
        );
        Self {
            id,
            title: field(&content, TITLE).unwrap_or_default().to_owned(),
            status: Status::of(&content),
            labels: content.labels().map(str::to_owned).collect(),
            due: field(&content, DUE).map(str::to_owned),
            conflicts: conflicts.collect(),
            created: content.created,
            updated: content.updated,
            body: content.body,
        }
    }
}

fn field<'a>(content: &'a Content, name: &str) -> Option<&'a str> {
    content.registers.get(&Register::Field(name.to_owned()))?.first()?.as_deref()
}

/// A new value for the due day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Due {
    /// This day.
    On(jiff::civil::Date),
    /// None.
    Never,
}

/// What to set on a task. Whatever is left out stays as it is.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    /// A new title.
    pub title: Option<String>,
    /// The whole new body. Only its differences from the present one are written.
    pub body: Option<String>,
    /// A new status.
    pub status: Option<Status>,
    /// A new due day.
    pub due: Option<Due>,
    /// Labels to add.
    pub label: Vec<String>,
    /// Labels to remove.
    pub unlabel: Vec<String>,
}

/// A change that cannot be made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum InvalidChange {
    /// There is nothing but white space.
    #[error("the {0} is empty")]
    Empty(&'static str),
    /// It is over its limit.
    #[error("the {what} is {size} bytes long, and the limit is {limit}")]
    TooLong {
        /// Which part.
        what: &'static str,
        /// Its size.
        size: usize,
        /// The most allowed.
        limit: usize,
    },
    /// Too many at once.
    #[error("one command can change at most {} labels", limits::LABELS)]
    TooManyLabels,
    /// The command contradicts itself.
    #[error("the label `{0}` is both added and removed")]
    Contradiction(String),
}

impl Change {
    /// The operations that make this change to a task whose body is `body`.
    pub(crate) fn ops(&self, body: &str) -> Result<Vec<Op>, InvalidChange> {
        if self.label.len() + self.unlabel.len() > limits::LABELS {
            return Err(InvalidChange::TooManyLabels);
        }
        if let Some(both) =
            self.label.iter().find(|on| self.unlabel.iter().any(|off| on.trim() == off.trim()))
        {
            return Err(InvalidChange::Contradiction(both.clone()));
        }
        let set = |name: &str, value: Option<&dyn fmt::Display>| {
            Op::Set(Register::Field(name.into()), value.map(|v| v.to_string()))
        };
        let mut ops = Vec::new();
        if let Some(title) = &self.title {
            ops.push(set(TITLE, Some(&trimmed("title", title, limits::TITLE)?)));
        }
        ops.extend(self.status.map(|status| set(STATUS, Some(&status))));
        ops.extend(self.due.map(|due| match due {
            Due::On(day) => set(DUE, Some(&day)),
            Due::Never => set(DUE, None),
        }));
        for (labels, value) in [(&self.label, Some("on")), (&self.unlabel, None)] {
            for label in labels {
                ops.push(Op::Set(
                    Register::Label(trimmed("label", label, limits::NAME)?.into()),
                    value.map(Into::into),
                ));
            }
        }
        if let Some(new) = &self.body {
            ops.extend(diff(body, within("body", new, limits::TEXT)?).into_iter().map(Op::Splice));
        }
        Ok(ops)
    }
}

fn trimmed<'a>(what: &'static str, text: &'a str, limit: usize) -> Result<&'a str, InvalidChange> {
    match text.trim() {
        "" => Err(InvalidChange::Empty(what)),
        text => within(what, text, limit),
    }
}

fn within<'a>(what: &'static str, text: &'a str, limit: usize) -> Result<&'a str, InvalidChange> {
    if text.len() <= limit {
        Ok(text)
    } else {
        Err(InvalidChange::TooLong { what, size: text.len(), limit })
    }
}
