//! The last resort after damage: writing again what was stranded behind an entry that nobody has.
//!
//! No replica can take an entry without its parents. Left as they are, all of this node's later entries
//! would be cut off by the loss of one.

use agents_log::Replica;
use rand::CryptoRng;

use crate::{Error, Event, Ledger};

impl Ledger {
    /// Writes this node's stranded events anew and gives up the stranded entries. Returns how many
    /// events it saved. Call it only when no peer can supply what they wait for.
    pub fn salvage(
        &mut self,
        replica: &mut Replica,
        rng: &mut impl CryptoRng,
    ) -> Result<usize, Error> {
        let stranded = replica.stranded().collect::<Result<Vec<_>, _>>()?;
        self.writer.learn(replica);
        self.writer.learn_from(replica.space(), &stranded);
        let own = stranded.iter().filter(|entry| *entry.author() == self.writer.key());
        let events: Vec<_> = own.map(|entry| Event::read(&self.writer, entry)).collect();
        // Bodies whose key is lost stay on disk, in case a peer or a backup brings it after all.
        let all_readable = !events.contains(&Err(crate::Unusable::NoKey));
        let mut saved = 0;
        for (at, mut event) in events.into_iter().flatten().filter(|_| all_readable) {
            if let Event::Record(kind, edit) = &mut event {
                self.catch_up(replica)?;
                let known = self.view.record(*kind, edit.record)?;
                edit.previous =
                    known.map(|known| known.record.previous(replica)).unwrap_or_default();
            }
            self.write(replica, rng, at, &event)?;
            saved += 1;
        }
        if all_readable {
            replica.abandon_stranded();
        }
        Ok(saved)
    }
}
