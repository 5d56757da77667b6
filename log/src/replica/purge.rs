//! Takes erased bodies and damaged stretches off the disk, by writing the file anew without them.

use std::{collections::BTreeMap, io};

use super::{LogError, Replica};
use crate::Entry;

impl Replica {
    pub(super) fn purge(&mut self) -> Result<(), LogError> {
        let holds_erased = self.reconcile_erasures()?;
        // What is left in a damaged stretch could be most of an erased body.
        if holds_erased || self.stranded.damaged > 0 {
            self.rewrite()?;
        }
        self.index.unpurged = false;
        Ok(())
    }

    /// Sorts all entries into erased, missing and whole. Returns whether the disk holds an erased body.
    pub(super) fn reconcile_erasures(&mut self) -> Result<bool, LogError> {
        let mut holds_erased = false;
        for at in 0..self.graph().end() {
            let entry = self.read(at)?;
            let (erased, has_body) = (self.index.erases(&entry), entry.body().is_some());
            holds_erased |= erased && has_body;
            if erased || !has_body {
                self.index.hollow.insert(at);
            } else {
                self.index.hollow.remove(&at);
            }
            // An erasure can turn out to be void, and then its bodies are wanted back.
            if erased || has_body {
                self.index.missing.remove(&at);
            } else {
                self.index.missing.insert(at);
            }
        }
        self.index.versions.revision += 1;
        for entry in self.stranded() {
            holds_erased |=
                entry.map(|entry| entry.body().is_some() && self.index.erases(&entry))?;
        }
        Ok(holds_erased)
    }

    fn rewrite(&mut self) -> Result<(), LogError> {
        let stranded = self.stranded.offsets();
        let payloads = self.index.offsets.iter().chain(&stranded).map(|&offset| {
            let mut entry = Entry::parse(self.read_record(offset)?)?;
            if self.index.erases(&entry) {
                entry.hollow();
            }
            Ok::<_, LogError>(entry.bytes().to_vec())
        });
        let (store, mut offsets) =
            self.store.rewrite(payloads.map(|payload| payload.map_err(io::Error::other)))?;
        let moved: BTreeMap<_, _> =
            stranded.into_iter().zip(offsets.split_off(self.index.offsets.len())).collect();
        self.stranded.waiting.values_mut().flatten().for_each(|offset| *offset = moved[offset]);
        self.stranded.damaged = usize::from(!moved.is_empty());
        (self.store, self.index.offsets) = (store, offsets);
        Ok(self.commit()?)
    }
}
