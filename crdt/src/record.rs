//! Records: things that several machines edit at once, namely tasks, knowledge and projects.
//!
//! Each edit names the record's latest edits as its writer knew them, so a record's history is a graph
//! of its own, and its content is a function of that graph alone. Wall clocks decide nothing.
//!
//! While history is linear an edit is simply applied. Otherwise the content is worked out again from
//! the whole history: registers in `history`, the body in `body`.

mod body;
mod clash;
mod content;
mod history;
mod revision;
mod splice;

use std::fmt;

use agents_log::{LogError, Position, Replica, Writer, blob::Blob};
use agents_shared::{EntryId, Millis, RecordId};
use serde::{Deserialize, Serialize};

use self::history::History;
pub(crate) use self::splice::collide;
pub use self::{
    clash::Clash,
    content::Content,
    revision::Revision,
    splice::{Splice, diff},
};
use crate::Event;

/// Operations in one edit.
const OPS: usize = 2048;

words! {
    /// What sort of thing a record is. A message is filed as one, but is never edited.
    pub enum Kind { Task, Knowledge, Project, Team, Message }
}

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

    /// The files that it attaches.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Blob> {
        self.writes().filter_map(|write| match write {
            (Register::File(blob), Some(_)) => Some(&**blob),
            _ => None,
        })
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
    /// One item of a named list, such as a step, under a key of its own.
    Item(String, String),
    /// An attached file. The value is its name.
    File(Box<Blob>),
}

impl Register {
    pub(crate) fn field(name: &str) -> Self {
        Self::Field(name.into())
    }

    pub(crate) fn item(list: &str, key: impl ToString) -> Self {
        Self::Item(list.into(), key.to_string())
    }
}

/// Its name in conflicts and in history.
impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(name) => f.write_str(name),
            Self::Label(label) => write!(f, "label:{label}"),
            Self::Item(list, key) => write!(f, "{list}:{key}"),
            Self::File(blob) => write!(f, "file:{}", blob.id.short()),
        }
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
    checkpoint: Option<(Position, body::Body)>,
}

impl Logged {
    pub(crate) fn new(replica: &Replica, position: Position, at: Millis, edit: Edit) -> Self {
        // An entry that is not in the log gets a position that no history has.
        let find = |id| replica.graph().position(id).unwrap_or(Position::MAX);
        let mut previous: Vec<_> = edit.previous.iter().map(find).collect();
        previous.sort();
        Self { position, id: replica.graph().id(position), at, edit, previous }
    }

    /// Reads back an edit that was folded before.
    pub(crate) fn load(replica: &Replica, writer: &Writer, at: Position) -> Result<Self, LogError> {
        match Event::read(writer, &replica.read(at)?) {
            Ok((written, Event::Record(_, edit))) => Ok(Self::new(replica, at, written, edit)),
            _ => Err(LogError::Damaged),
        }
    }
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
            let body::Body { text: body, clashes } = body::merged(&history, &mut self.checkpoint);
            let heads: Vec<_> = history.heads().into_iter().map(|at| &history.edits[at]).collect();
            let revision = Revision::of(heads.iter().map(|head| head.id));
            self.content = Content { body, clashes, revision, ..history.content() };
            self.heads = heads.iter().map(|head| head.position).collect();
            self.heads.sort();
            self.history = history.edits.iter().map(|logged| logged.position).collect();
        }
        Ok(())
    }

    /// One that an event has made whole, and that has no edits.
    pub(crate) fn fixed(at: Position, content: Content) -> Self {
        Self { content, heads: vec![at], ..Self::default() }
    }

    /// What the next edit names.
    pub(crate) fn previous(&self, replica: &Replica) -> Vec<EntryId> {
        let mut previous: Vec<_> =
            self.heads.iter().map(|&head| replica.graph().id(head)).collect();
        previous.sort();
        previous
    }

    fn append(&mut self, logged: &Logged) {
        let content = &mut self.content;
        for (register, value) in logged.edit.writes() {
            content.registers.insert(register.clone(), vec![value.clone()]);
        }
        splice::apply(&mut content.body, logged.edit.splices());
        clash::forget_mended(&mut content.clashes, &content.body);
        if self.history.is_empty() {
            content.created = logged.at;
        }
        content.updated = content.updated.max(logged.at);
        content.revision = Revision::of([logged.id]);
        self.heads = vec![logged.position];
        self.history.push(logged.position);
    }
}

#[cfg(test)]
mod tests;
