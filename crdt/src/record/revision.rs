//! A name for one state of a record, which means the same on every machine.

use std::{collections::BTreeSet, fmt};

use agents_log::{LogError, Replica, Writer};
use agents_shared::EntryId;
use data_encoding::HEXLOWER;
use serde::{Deserialize, Serialize};

use super::{Logged, Record};

/// The start of the id of each of the record's latest edits. Usually there is one.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision(Vec<[u8; 4]>);

impl Revision {
    /// The state in which these edits are the latest.
    pub fn of(heads: impl IntoIterator<Item = EntryId>) -> Self {
        let mut starts: Vec<_> =
            heads.into_iter().map(|EntryId([a, b, c, d, ..])| [a, b, c, d]).collect();
        starts.sort();
        Self(starts)
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let starts: Vec<_> = self.0.iter().map(|start| HEXLOWER.encode(start)).collect();
        f.write_str(&starts.join("+"))
    }
}

impl Record {
    /// The record as it was at `revision`, if it ever had that one.
    pub(crate) fn as_of(
        &self,
        revision: &str,
        replica: &Replica,
        writer: &Writer,
    ) -> Result<Option<Self>, LogError> {
        let starts: BTreeSet<_> = revision.split('+').collect();
        let is_head = |at: &_| starts.contains(replica.graph().id(*at).short().as_str());
        let mut wanted: BTreeSet<_> = self.history.iter().copied().filter(is_head).collect();
        if wanted.len() != starts.len() {
            return Ok(None);
        }
        let (load, mut edits) = (|at| Logged::load(replica, writer, at), Vec::new());
        for &at in self.history.iter().rev() {
            if wanted.contains(&at) {
                let logged = load(at)?;
                wanted.extend(&logged.previous);
                edits.push(logged);
            }
        }
        edits.reverse();
        let mut earlier = Self::default();
        earlier.merge(edits, load)?;
        Ok(Some(earlier))
    }
}
