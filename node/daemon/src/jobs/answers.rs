//! Brings the answers to their requests to the jobs that run here.

use agents_api::Result;
use agents_crdt::job::Answer;
use agents_log::now;
use agents_shared::EntryId;

use super::Driver;
use crate::network;

impl Driver {
    /// Returns whether a signature still waits to be passed on.
    pub(super) async fn pass_answers(&mut self) -> Result<bool> {
        self.answers.retain(|job, _| self.running.contains_key(job));
        let held = self.hand_over(&[]);
        if held.is_empty() {
            return Ok(false);
        }
        // A denial or a revocation may be right behind the signature.
        let caught_up = network::catch_up(&self.node).await;
        self.follow()?;
        let is_fresh = |entry: &EntryId| {
            caught_up
                || self.node.board.brought.lock().contains(entry)
                || self.node.network.contacts().relays.is_empty()
        };
        let fresh: Vec<_> = held.into_iter().filter(is_fresh).collect();
        Ok(!self.hand_over(&fresh).is_empty())
    }

    /// Tells each job of its denials, and of the signatures that it has already or that are `fresh`.
    /// Returns the entries of the others.
    fn hand_over(&self, fresh: &[EntryId]) -> Vec<EntryId> {
        let (replica, mut held) = (self.node.space.replica(), Vec::new());
        for (job, to_job) in &self.answers {
            let given = to_job.borrow().clone();
            let is_given = |request: &_| matches!(given.get(request), Some(Answer::Allowed { .. }));
            let mut answers = self.docket.answers(job, replica.roster(), now(), is_given);
            answers.retain(|request, answer| match &*answer {
                Answer::Allowed { entry, .. } if given.get(request) != Some(answer) => {
                    held.extend((!fresh.contains(entry)).then_some(*entry));
                    fresh.contains(entry)
                }
                _ => true,
            });
            to_job.send_replace(answers);
        }
        held
    }
}
