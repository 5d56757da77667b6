//! Where the view keeps its records: in pages, in order of arrival, under a small index in memory.
//!
//! sled spends tens of bytes of memory and hundreds of disk on each key, and is slowest on random
//! ones, which ids are. So a key holds a page of neighbours in time, which tend to be edited and
//! listed together.

use std::{
    borrow::Cow,
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, BinaryHeap},
    ops::RangeInclusive,
};

use agents_shared::{Millis, RecordId, codec};
use serde::{Deserialize, Deserializer, Serialize};
use serde_bytes::ByteBuf;

use super::{Store, StoreError, Table};
use crate::{record::Record, task};

/// sled evicts nothing until some 16,000 writes have queued up, so this also bounds its memory.
const PAGE: usize = 8;
/// A record that encodes to more than this has a key of its own, so that pages stay small.
const INLINE: usize = 512;
/// Changed pages that may wait in memory.
const UNSAVED: usize = 2048;

/// Which records to list.
#[derive(Debug, Default, Clone, Copy)]
pub struct Filter<'a> {
    /// Includes those that are done or dropped.
    pub closed: bool,
    /// Only those that have all of these.
    pub labels: &'a [String],
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Shelf {
    /// The first four bytes of each record's id, with the number of its page.
    #[serde(deserialize_with = "in_bulk")]
    index: BTreeSet<(u32, u32)>,
    /// For each page, what its cards have between them.
    summaries: Vec<Traits>,
    records: usize,
    unsaved: BTreeMap<u32, Vec<Card>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Card {
    id: RecordId,
    traits: Traits,
    /// The encoded record, unless it is large.
    record: Option<ByteBuf>,
}

/// Enough to tell that a record, or a whole page, need not be read for a list.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Traits {
    created: Millis,
    open: bool,
    /// One bit for each label. Labels may share one.
    labels: u64,
}

impl Traits {
    fn and(self, other: Self) -> Self {
        let created = self.created.min(other.created);
        Self { created, open: self.open || other.open, labels: self.labels | other.labels }
    }
}

impl Shelf {
    pub(super) fn get(
        &self,
        store: &dyn Store,
        id: RecordId,
    ) -> Result<Option<Record>, StoreError> {
        let Some((_, page, at)) = self.locate(store, id)? else { return Ok(None) };
        page[at].read(store).map(Some)
    }

    pub(super) fn put(
        &mut self,
        store: &mut dyn Store,
        id: RecordId,
        record: &Record,
    ) -> Result<(), StoreError> {
        let content = &record.content;
        let traits = Traits {
            created: content.created,
            open: task::Status::of(content).is_open(),
            labels: bits(content.labels()),
        };
        let (mut card, encoded) = (Card { id, traits, record: None }, codec::encode(record));
        if encoded.len() <= INLINE {
            card.record = Some(encoded.into());
        } else {
            store.put(Table::LargeRecords.key(&id.0), encoded)?;
        }

        let found = self.locate(store, id)?.map(|(number, _, at)| (number, at));
        let (number, at) = found.unwrap_or(((self.records / PAGE) as u32, self.records % PAGE));
        if number as usize == self.summaries.len() {
            self.summaries.push(traits);
            self.unsaved.insert(number, Vec::new());
        } else if let Cow::Owned(page) = self.page(store, number)? {
            self.unsaved.insert(number, page);
        }
        let page = self.unsaved.entry(number).or_default();
        if found.is_some() {
            page[at] = card;
        } else {
            page.push(card);
            self.index.insert((start_of(id), number));
            self.records += 1;
        }
        self.summaries[number as usize] =
            page.iter().map(|card| card.traits).fold(traits, Traits::and);

        // The oldest pages are the least likely to change again.
        if self.unsaved.len() > UNSAVED
            && let Some((number, page)) = self.unsaved.pop_first()
        {
            store.put(Table::Pages.key(&number.to_be_bytes()), codec::encode(&page))?;
        }
        Ok(())
    }

    /// The first `limit` ids within `range`.
    pub(super) fn ids(
        &self,
        store: &dyn Store,
        range: RangeInclusive<RecordId>,
        limit: usize,
    ) -> Result<Vec<RecordId>, StoreError> {
        let mut ids = BTreeSet::new();
        for &(_, number) in
            self.index.range((start_of(*range.start()), 0)..=(start_of(*range.end()), u32::MAX))
        {
            ids.extend(
                self.page(store, number)?
                    .iter()
                    .map(|card| card.id)
                    .filter(|id| range.contains(id)),
            );
            if ids.len() >= limit {
                break;
            }
        }
        Ok(ids.into_iter().take(limit).collect())
    }

    /// Records by time of creation and id, which is the same order on every node. It may include a few
    /// that lack a label. A page is read only once a record on it could be the next.
    pub(super) fn list<'a>(
        &'a self,
        store: &'a dyn Store,
        filter: Filter<'_>,
    ) -> impl Iterator<Item = Result<(RecordId, Record), StoreError>> + use<'a> {
        let (closed, labels) = (filter.closed, bits(filter.labels.iter().map(String::as_str)));
        let may_match =
            move |traits: &Traits| (traits.open || closed) && traits.labels & labels == labels;
        let pages = (0..).zip(&self.summaries).filter(|(_, summary)| may_match(summary));
        let mut pages: BinaryHeap<_> =
            pages.map(|(number, summary)| Reverse((summary.created, number))).collect();
        let mut cards = BTreeMap::<(Millis, RecordId), Card>::new();
        let mut next = move || {
            while let Some(&Reverse((earliest, number))) = pages.peek()
                && cards.first_key_value().is_none_or(|((created, _), _)| earliest <= *created)
            {
                pages.pop();
                let page = self.page(store, number)?;
                let matching = page.iter().filter(|card| may_match(&card.traits));
                cards.extend(matching.map(|card| ((card.traits.created, card.id), card.clone())));
            }
            cards.pop_first().map(|(_, card)| Ok((card.id, card.read(store)?))).transpose()
        };
        std::iter::from_fn(move || next().transpose())
    }

    /// The number of the record's page, that page, and where on it the record is.
    fn locate(
        &self,
        store: &dyn Store,
        id: RecordId,
    ) -> Result<Option<(u32, Page<'_>, usize)>, StoreError> {
        for &(_, number) in self.index.range((start_of(id), 0)..=(start_of(id), u32::MAX)) {
            let page = self.page(store, number)?;
            if let Some(at) = page.iter().position(|card| card.id == id) {
                return Ok(Some((number, page, at)));
            }
        }
        Ok(None)
    }

    fn page(&self, store: &dyn Store, number: u32) -> Result<Page<'_>, StoreError> {
        match self.unsaved.get(&number) {
            Some(page) => Ok(Cow::Borrowed(page)),
            None => Ok(Cow::Owned(codec::decode(&required(
                store,
                &Table::Pages.key(&number.to_be_bytes()),
            )?)?)),
        }
    }
}

type Page<'a> = Cow<'a, [Card]>;

impl Card {
    fn read(&self, store: &dyn Store) -> Result<Record, StoreError> {
        Ok(match &self.record {
            Some(encoded) => codec::decode(encoded)?,
            None => codec::decode(&required(store, &Table::LargeRecords.key(&self.id.0))?)?,
        })
    }
}

fn required(store: &dyn Store, key: &[u8]) -> Result<Vec<u8>, StoreError> {
    Ok(store.get(key)?.ok_or(codec::Malformed)?)
}

fn start_of(id: RecordId) -> u32 {
    u32::from_be_bytes(std::array::from_fn(|index| id.0[index]))
}

fn bits<'a>(labels: impl Iterator<Item = &'a str>) -> u64 {
    labels.fold(0, |bits, label| bits | 1 << (crc32fast::hash(label.as_bytes()) % u64::BITS))
}

/// Several times quicker than inserting one by one, and it fills the tree's nodes.
fn in_bulk<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeSet<(u32, u32)>, D::Error> {
    Vec::deserialize(deserializer).map(BTreeSet::from_iter)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;
    use crate::{record::Register, view::MemoryStore};

    #[test]
    fn it_answers_like_a_plain_map_once_pages_have_left_memory() {
        let (rng, store) = (&mut StdRng::seed_from_u64(1), &mut MemoryStore::default());
        let (mut shelf, mut model, mut ids) = (Shelf::default(), BTreeMap::new(), Vec::new());
        while ids.len() < PAGE * (UNSAVED + 20) {
            if ids.is_empty() || rng.random_bool(0.8) {
                // Many ids share their first four bytes.
                ids.push(RecordId(std::array::from_fn(|index| {
                    if (2..4).contains(&index) { 0 } else { rng.random() }
                })));
            }
            let id = ids[if model.len() < ids.len() {
                ids.len() - 1
            } else {
                rng.random_range(0..ids.len())
            }];
            let mut record = Record::default();
            record.content.created = ids.len() as u64 + rng.random_range(0..500);
            record.content.body = "x".repeat(if rng.random_bool(0.05) { 2 * INLINE } else { 1 });
            for register in [Register::Field("status".into()), Register::Label("rare".into())] {
                record
                    .content
                    .registers
                    .extend(rng.random_bool(0.1).then(|| (register, vec![Some("done".into())])));
            }
            shelf.put(store, id, &record).unwrap();
            model.insert(id, record.content);
        }
        let shelf: Shelf = codec::decode(&codec::encode(&shelf)).unwrap();

        assert!(
            model
                .iter()
                .all(|(id, content)| shelf.get(store, *id).unwrap().unwrap().content == *content)
        );
        assert!(shelf.get(store, RecordId([0xff; 16])).unwrap().is_none());
        let range = RecordId([0x10; 16])..=RecordId([0x11; 16]);
        assert!(
            shelf
                .ids(store, range.clone(), usize::MAX)
                .unwrap()
                .iter()
                .eq(model.range(range).map(|(id, _)| id))
        );
        for filter in [
            Filter { closed: true, labels: &[] },
            Filter { closed: false, labels: &["rare".into()] },
        ] {
            let wanted = model.iter().filter(|(_, content)| {
                (filter.closed || task::Status::of(content).is_open())
                    && content.labels().count() >= filter.labels.len()
            });
            let expected: BTreeSet<_> =
                wanted.map(|(id, content)| (content.created, *id)).collect();
            let listed = shelf
                .list(store, filter)
                .map(|row| row.map(|(id, record)| (record.content.created, id)).unwrap());
            assert!(listed.eq(expected));
        }
    }
}
