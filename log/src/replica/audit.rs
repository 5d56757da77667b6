//! Checks a stretch of the log against its checksums, hashes and signatures.

use std::ops::Range;

use super::{LogError, Replica};
use crate::{Position, Verified};

/// Entries read from the disk, to be checked without holding the replica.
pub struct Audit {
    entries: Vec<Vec<u8>>,
    expected: Vec<agents_shared::EntryId>,
}

impl Replica {
    /// Reads the entries from the start of `range` on, as many as fit one batch.
    pub fn audit(&self, range: Range<Position>) -> Result<Audit, LogError> {
        let (mut audit, mut size) = (Audit { entries: Vec::new(), expected: Vec::new() }, 0);
        for at in range.start..range.end.min(self.graph().end()) {
            // Whoever asks for an audit wants to hear of a flipped bit, which reading would mend.
            let record = self.store.read(self.index.offsets[at as usize]).ok().flatten();
            let bytes = record.ok_or(LogError::Damaged).inspect_err(|_| self.distrust())?;
            size += bytes.len();
            audit.entries.push(bytes);
            audit.expected.push(self.graph().id(at));
            if size > 1 << 20 {
                break;
            }
        }
        Ok(audit)
    }
}

impl Audit {
    /// Returns how many entries were checked.
    pub fn run(self) -> Result<Position, LogError> {
        let entries = Verified::all(self.entries)?;
        let in_place = entries.iter().map(|entry| entry.id()).eq(self.expected);
        in_place.then_some(entries.len() as Position).ok_or(LogError::Damaged)
    }
}
