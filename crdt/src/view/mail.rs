//! Folds messages and receipts. Either may come first, and either may come twice.

use agents_log::Position;
use agents_shared::RecordId;

use super::{View, facet};
use crate::{
    Error,
    message::{Letter, Progress, Receipt},
    record::{Kind, Record},
};

const STAGES: [Progress; 2] = [Progress::Delivered, Progress::Read];

impl View {
    pub(super) fn fold_message(&mut self, at: Position, letter: Letter) -> Result<(), Error> {
        let (id, recipients) = (letter.id(), letter.to.clone());
        if self.number(Kind::Message, id)?.is_some() {
            return Ok(());
        }
        self.toggle_digest(&id);
        let record = Record::fixed(at, letter.content());
        let shelf = &mut self.state.shelves[Kind::Message as usize];
        let number = shelf.put(&mut *self.store, None, id, &record)?;
        shelf.refile(number, &[], &facet::of(Kind::Message, &record.content));
        if self.state.indexed {
            shelf.changed.insert(number);
        }
        for facet in recipients
            .iter()
            .flat_map(|&member| STAGES.map(|stage| stage.lacking(member)))
            .flatten()
        {
            shelf.mark(number, &facet, true);
        }
        for (member, progress) in self.state.early_receipts.remove(&id).unwrap_or_default() {
            self.advance(id, number, member, progress);
        }
        Ok(())
    }

    pub(super) fn fold_receipt(
        &mut self,
        Receipt { member, progress, messages }: Receipt,
    ) -> Result<(), Error> {
        for id in messages {
            match self.number(Kind::Message, id)? {
                Some(number) => self.advance(id, number, member, progress),
                None => self.state.early_receipts.entry(id).or_default().push((member, progress)),
            }
        }
        Ok(())
    }

    fn advance(&mut self, id: RecordId, number: u32, member: RecordId, progress: Progress) {
        for stage in STAGES.into_iter().filter(|stage| *stage <= progress) {
            let shelf = &mut self.state.shelves[Kind::Message as usize];
            if let Some(facet) = stage.lacking(member).filter(|it| shelf.with(it).contains(number))
            {
                shelf.mark(number, &facet, false);
                self.toggle_digest(&(id, member, stage));
            }
        }
    }
}
