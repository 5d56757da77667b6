//! What a set of edits ought to merge into.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use agents_crdt::{
    record::{Edit, Op, Register},
    task::Task,
};
use agents_shared::{EntryId, RecordId};

/// A task, as far as the model has an opinion on it.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Outline {
    title: String,
    labels: Vec<String>,
    /// The winner first.
    conflicts: BTreeMap<String, Vec<Option<String>>>,
    /// Simulated edits only ever add to a body. The order is Automerge's business.
    letters: BTreeSet<char>,
}

impl From<Task> for Outline {
    fn from(task: Task) -> Self {
        Self {
            title: task.title,
            labels: task.labels,
            conflicts: task.conflicts.into_iter().map(|it| (it.field, it.values)).collect(),
            letters: task.body.chars().collect(),
        }
    }
}

struct Applied<'a> {
    edit: &'a Edit,
    depth: u32,
    past: BTreeSet<EntryId>,
}

/// An edit applies once all that it names are applied edits of the same record.
pub(crate) fn tasks(edits: &BTreeMap<EntryId, &Edit>) -> BTreeMap<RecordId, Outline> {
    let mut records = BTreeMap::<RecordId, BTreeMap<EntryId, Applied<'_>>>::new();
    let mut waiting = edits.clone();
    loop {
        let before = waiting.len();
        waiting.retain(|id, edit| {
            let applied = records.entry(edit.record).or_default();
            let Some(parents) =
                edit.previous.iter().map(|id| applied.get(id)).collect::<Option<Vec<_>>>()
            else {
                return true;
            };
            let depth = parents.iter().map(|parent| parent.depth + 1).max().unwrap_or(0);
            let past = parents.iter().flat_map(|parent| &parent.past).chain(&edit.previous);
            applied.insert(*id, Applied { edit, depth, past: past.copied().collect() });
            false
        });
        if waiting.len() == before {
            break;
        }
    }
    records.retain(|_, applied| !applied.is_empty());
    records.iter().map(|(id, applied)| (*id, outline(applied))).collect()
}

fn outline(edits: &BTreeMap<EntryId, Applied<'_>>) -> Outline {
    let mut outline = Outline::default();
    let mut writes = BTreeMap::<&Register, BTreeMap<EntryId, &Option<String>>>::new();
    for (id, applied) in edits {
        for op in &applied.edit.ops {
            match op {
                Op::Set(register, value) => {
                    _ = writes.entry(register).or_default().insert(*id, value)
                }
                Op::Splice(splice) => outline.letters.extend(splice.insert.chars()),
            }
        }
    }
    for (register, writes) in writes {
        let is_overwritten = |id: &EntryId| {
            let overrides = |later: &Applied<'_>| {
                later.past.contains(id) || (edits[id].depth == 0 && later.depth > 0)
            };
            writes.keys().any(|later| overrides(&edits[later]))
        };
        let mut standing: Vec<_> = writes.keys().filter(|id| !is_overwritten(id)).collect();
        standing.sort_by_key(|id| Reverse((edits[*id].depth, **id)));
        let mut values = Vec::new();
        for id in standing {
            if !values.contains(writes[id]) {
                values.push(writes[id].clone());
            }
        }
        match (register, &values[0]) {
            (Register::Field(name), Some(title)) if name == "title" => {
                outline.title.clone_from(title)
            }
            (Register::Label(label), Some(_)) => outline.labels.push(label.clone()),
            _ => {}
        }
        // Nobody is asked which of two machines finished a task at the right time.
        if values.len() > 1 && register.to_string() != "closed" {
            outline.conflicts.insert(register.to_string(), values);
        }
    }
    outline
}
