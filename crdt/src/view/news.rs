//! The job events that a person may want to hear of, by time, so that nobody has to search all jobs.

use std::ops::RangeInclusive;

use agents_log::Entry;
use agents_shared::{EntryId, JobId, Millis, PublicKey, codec};
use serde::{Deserialize, Serialize};

use super::{StoreError, Table, View};
use crate::job::{JobEvent, Step};

/// A proposal, a request, a refusal or an ending. Whether it counts is for its reader to check.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct News {
    /// By its writer's clock.
    pub at: Millis,
    /// The entry that holds it.
    pub entry: EntryId,
    /// The attempt that it is about.
    pub job: JobId,
    /// Who wrote it, if it is a proposal.
    pub proposer: Option<PublicKey>,
}

impl View {
    /// What was written within these times, oldest first.
    pub fn news(
        &self,
        times: RangeInclusive<Millis>,
    ) -> impl Iterator<Item = Result<News, StoreError>> {
        let keys = key(*times.start(), [0; 32])..=key(*times.end(), [0xff; 32]);
        self.store.scan(keys).map(|row| Ok(codec::decode(&row?.1)?))
    }

    pub(super) fn file_news(
        &mut self,
        entry: &Entry,
        at: Millis,
        event: &JobEvent,
    ) -> Result<(), StoreError> {
        let proposer = match event {
            JobEvent::Proposed(_) => Some(*entry.author()),
            JobEvent::Noted(_, Step::Asked(_) | Step::Refused(..) | Step::Ended(_)) => None,
            JobEvent::Noted(..) => return Ok(()),
        };
        let news = News { at, entry: entry.id(), job: event.job(), proposer };
        self.store.put(key(at, news.entry.0), codec::encode(&news))
    }
}

fn key(at: Millis, entry: [u8; 32]) -> Vec<u8> {
    Table::News.key(&[&at.to_be_bytes()[..], &entry].concat())
}
