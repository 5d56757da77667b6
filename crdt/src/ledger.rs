//! One node's hand on a space: it turns commands into events in the log, and folds the log into the view.

use agents_log::{LogError, Position, Replica, Writer};
use agents_shared::Millis;
use rand::CryptoRng;

use crate::{
    Desk, Event, Invalid, Reader,
    project::Clues,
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
    Invalid(#[from] Invalid),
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

    /// For queries on the view as it stands.
    pub fn reader<'a>(&'a self, replica: &'a Replica, now: Millis) -> Reader<'a> {
        Reader { view: &self.view, writer: &self.writer, replica, now, clues: None }
    }

    /// Runs a command on records as they stand after everything in `replica`. What it drafts is
    /// written only if all of it succeeds.
    pub fn perform<T>(
        &mut self,
        replica: &mut Replica,
        rng: &mut impl CryptoRng,
        now: Millis,
        clues: Option<&Clues>,
        command: impl FnOnce(&mut Desk<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.catch_up(replica)?;
        let mut desk = Desk::new(self.reader(replica, now).within(clues), rng);
        let outcome = command(&mut desk)?;
        for event in desk.into_events() {
            self.write(replica, rng, now, &event)?;
        }
        Ok(outcome)
    }
}
