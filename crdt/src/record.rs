//! Records: things that several machines edit at once, such as tasks.
//!
//! Each edit names the record's latest edits as its writer knew them, so a record's history is a graph
//! of its own, and its content is a function of that graph alone. Wall clocks decide nothing.
//!
//! While history is linear an edit is simply applied. Otherwise the content is worked out again from
//! the whole history: registers in `history`, the body in `body`.

mod body;
mod history;
mod splice;

use std::collections::BTreeMap;

use agents_log::Position;
use agents_shared::{EntryId, Millis, RecordId};
use serde::{Deserialize, Serialize};

use self::history::History;
pub use self::splice::{Splice, diff};

/// Operations in one edit.
const OPS: usize = 2048;

/// One change to one record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    /// The record.
    pub record: RecordId,
    /// The entries of the record's latest edits, in ascending order. A creation has none.
    pub previous: Vec<EntryId>,
    /// What changes, in order.
    pub ops: Vec<Op>,
}

impl Edit {
    pub(crate) fn is_well_formed(&self) -> bool {
        self.ops.len() <= OPS && self.previous.is_sorted_by(|a, b| a < b)
    }

    fn writes(&self) -> impl DoubleEndedIterator<Item = (&Register, &Option<String>)> {
        self.ops.iter().filter_map(|op| match op {
            Op::Set(register, value) => Some((register, value)),
            Op::Splice(_) => None,
        })
    }

    fn splices(&self) -> impl Iterator<Item = &Splice> {
        self.ops.iter().filter_map(|op| match op {
            Op::Splice(splice) => Some(splice),
            Op::Set(..) => None,
        })
    }
}

/// One step of an edit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Op {
    /// Gives a register a value, or clears it.
    Set(Register, Option<String>),
    /// Changes the body.
    Splice(Splice),
}

/// A part of a record that is written whole. Concurrent values are all kept until the next write.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Register {
    /// A named field.
    Field(String),
    /// A label, which is on while it has any value.
    Label(String),
}

/// What a record says. It is the same on every node that has the same edits.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    /// Each register's distinct values, the winner first.
    pub registers: BTreeMap<Register, Vec<Option<String>>>,
    /// The text.
    pub body: String,
    /// The earliest creation, by its writer's clock.
    pub created: Millis,
    /// The latest edit, by its writer's clock.
    pub updated: Millis,
}

impl Content {
    /// The labels that are on, in alphabetical order.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.registers.iter().filter_map(|(register, values)| match (register, values.first()) {
            (Register::Label(label), Some(Some(_))) => Some(label.as_str()),
            _ => None,
        })
    }
}

/// An edit as it stands in the log.
#[derive(Debug, Clone)]
pub(crate) struct Logged {
    pub(crate) position: Position,
    pub(crate) id: EntryId,
    pub(crate) at: Millis,
    pub(crate) edit: Edit,
    /// Where the entries in `edit.previous` are, in ascending order.
    pub(crate) previous: Vec<Position>,
}

/// A record's content, with what this node needs to merge more edits into it.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) content: Content,
    /// The edits that no other names, in ascending order.
    pub(crate) heads: Vec<Position>,
    /// All edits, each after those that it names.
    pub(crate) history: Vec<Position>,
    /// The body where branches last parted. The next merge usually starts there or later.
    checkpoint: Option<(Position, String)>,
}

impl Record {
    /// Takes in `edits`, each of which names only edits that are in the record or come before it.
    /// `load` reads an earlier edit back, and is called only if branches meet.
    pub(crate) fn merge<E>(
        &mut self,
        edits: Vec<Logged>,
        load: impl FnMut(Position) -> Result<Logged, E>,
    ) -> Result<(), E> {
        let mut edits = edits.into_iter().peekable();
        while let Some(next) = edits.next_if(|next| next.previous == self.heads) {
            self.append(&next);
        }
        if edits.peek().is_some() {
            let earlier = self.history.iter().copied().map(load);
            let history = History::new(earlier.chain(edits.map(Ok)).collect::<Result<_, E>>()?);
            let body = body::merged(&history, &mut self.checkpoint);
            self.content = Content { body, ..history.content() };
            self.heads =
                history.heads().into_iter().map(|head| history.edits[head].position).collect();
            self.heads.sort();
            self.history = history.edits.iter().map(|logged| logged.position).collect();
        }
        Ok(())
    }

    fn append(&mut self, logged: &Logged) {
        let content = &mut self.content;
        for (register, value) in logged.edit.writes() {
            content.registers.insert(register.clone(), vec![value.clone()]);
        }
        splice::apply(&mut content.body, logged.edit.splices());
        if self.history.is_empty() {
            content.created = logged.at;
        }
        content.updated = content.updated.max(logged.at);
        self.heads = vec![logged.position];
        self.history.push(logged.position);
    }
}

#[cfg(test)]
mod tests;
