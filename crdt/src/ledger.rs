//! One node's hand on a space: it turns commands into events in the log, and folds the log into the view.

use agents_log::{LogError, Position, Replica, Writer};
use agents_shared::{Millis, RecordId};
use rand::CryptoRng;

use crate::{
    Event,
    record::Edit,
    task::{Change, InvalidChange},
    view::{StoreError, View},
};

/// Why a command or a fold failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The log could not be read or written.
    #[error(transparent)]
    Log(#[from] LogError),
    /// The view could not, even after starting afresh.
    #[error(transparent)]
    View(#[from] StoreError),
    /// The command is wrong.
    #[error(transparent)]
    Invalid(#[from] InvalidChange),
    /// The command names a task that is not there.
    #[error("there is no task {0}")]
    NoSuchTask(RecordId),
}

/// A node's keys and its view. What it writes is durable once the replica commits.
pub struct Ledger {
    /// The keys.
    pub writer: Writer,
    /// The view, as of the last fold.
    pub view: View,
}

impl Ledger {
    /// Folds one batch. Returns whether the view is then up to date.
    pub fn fold(&mut self, replica: &Replica) -> Result<bool, Error> {
        self.writer.learn(replica);
        // A fold that stops halfway leaves a view that nothing can be added to.
        self.view.fold(replica, &self.writer).inspect_err(|_| drop(self.view.clear()))
    }

    /// Brings the view up to date.
    pub fn catch_up(&mut self, replica: &Replica) -> Result<(), Error> {
        while !self.fold(replica)? {}
        Ok(())
    }

    /// Writes an event. The view shows it after the next fold.
    pub fn write(
        &mut self,
        replica: &mut Replica,
        rng: &mut impl CryptoRng,
        now: Millis,
        event: &Event,
    ) -> Result<Position, Error> {
        Ok(self.writer.write(replica, rng, event.draft(now))?)
    }

    /// Adds a task.
    pub fn add_task(
        &mut self,
        replica: &mut Replica,
        rng: &mut impl CryptoRng,
        now: Millis,
        task: &Change,
    ) -> Result<RecordId, Error> {
        task.title.as_ref().ok_or(InvalidChange::Empty("title"))?;
        let record = RecordId::random(rng);
        self.write(
            replica,
            rng,
            now,
            &Event::Task(Edit { record, previous: Vec::new(), ops: task.ops("")? }),
        )?;
        Ok(record)
    }

    /// Changes a task, as it stands after everything in `replica`.
    pub fn edit_task(
        &mut self,
        replica: &mut Replica,
        rng: &mut impl CryptoRng,
        now: Millis,
        id: RecordId,
        change: &Change,
    ) -> Result<(), Error> {
        let (mut edit, body) = self.next_edit(replica, id)?.ok_or(Error::NoSuchTask(id))?;
        edit.ops = change.ops(&body)?;
        if !edit.ops.is_empty() {
            self.write(replica, rng, now, &Event::Task(edit))?;
        }
        Ok(())
    }

    /// An empty edit on top of all that the record has, and the record's body.
    pub(crate) fn next_edit(
        &mut self,
        replica: &Replica,
        id: RecordId,
    ) -> Result<Option<(Edit, String)>, Error> {
        self.catch_up(replica)?;
        Ok(self.view.record(id)?.map(|record| {
            let mut previous: Vec<_> =
                record.heads.iter().map(|&head| replica.graph().id(head)).collect();
            previous.sort();
            (Edit { record: id, previous, ops: Vec::new() }, record.content.body)
        }))
    }
}
