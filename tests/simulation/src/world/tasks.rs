//! Adding and editing tasks.

use agents_crdt::{
    Error, Invalid, Target,
    task::{Change, Task},
};
use agents_shared::RecordId;

use super::{Id, World, name};
use crate::{Checked, violation::ensure};

impl World {
    /// Adds a task. Gives nothing if the node cannot write just now.
    pub fn add_task(&mut self, id: Id, title: &str) -> Checked<Option<RecordId>> {
        let change = Change { title: Some(title.into()), ..Change::default() };
        let added = self.act(id, |ledger, replica, rng, now| {
            ledger.perform(replica, rng, now, None, |desk| desk.add_task(&change))
        })?;
        added.inspect(|task| self.note(id, "task: add", format_args!("{task:?}")));
        Ok(added)
    }

    /// Edits a task. A title that it sets must then stand alone on this node, whatever conflicts there were.
    pub fn edit_task(&mut self, id: Id, task: RecordId, change: &Change) -> Checked {
        let edited = self.act(id, |ledger, replica, rng, now| {
            match ledger
                .perform(replica, rng, now, None, |desk| desk.edit_task(&Target::new(task), change))
            {
                Err(Error::Invalid(Invalid::Unknown { .. })) => return Ok(None),
                edited => edited?,
            };
            ledger.catch_up(replica)?;
            ledger.reader(replica, now).task(task)
        })?;
        let Some(edited) = edited.flatten() else { return Ok(()) };
        self.note(id, "task: edit", format_args!("{task:?}"));
        let contested = edited.conflicts.iter().any(|conflict| conflict.field == "title");
        ensure!(
            change.title.as_ref().is_none_or(|title| *title == edited.title && !contested),
            "{} does not show its own edit: {edited:?}",
            name(id)
        );
        Ok(())
    }

    /// The tasks in a node's view, as of its last fold.
    pub fn tasks(&self, id: Id) -> Checked<Vec<Task>> {
        let node = &self.nodes[id];
        Ok(node
            .ledger
            .reader(&node.storage.replica, self.now)
            .all_tasks()
            .collect::<Result<_, _>>()?)
    }
}
