//! Where the view keeps the records of one kind: in pages, numbered in order of arrival, under indexes
//! in memory.
//!
//! sled spends tens of bytes of memory and hundreds of disk on each key, and is slowest on random
//! ones, which ids are. So a key holds a page of neighbours in time, which tend to be edited and
//! listed together. A query combines the sets of numbers that have each [`Facet`], and reads only the
//! records that it returns.

use std::{
    borrow::Cow,
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, BinaryHeap},
    ops::RangeInclusive,
};

use agents_shared::{Digest, Millis, RecordId, codec};
use roaring::{MultiOps, RoaringBitmap};
use serde::{Deserialize, Deserializer, Serialize};
use serde_bytes::ByteBuf;

use super::{Facet, Store, StoreError, Table};
use crate::record::{Kind, Record};

/// sled evicts nothing until some 16,000 writes have queued up, so this also bounds its memory.
const PAGE: u32 = 8;
/// A record that encodes to more than this has a key of its own, so that pages stay small.
const INLINE: usize = 512;
/// Changed pages that may wait in memory.
const UNSAVED: usize = 1024;

#[derive(Serialize, Deserialize)]
pub(crate) struct Shelf {
    pub(super) kind: Kind,
    /// The first four bytes of each record's id, with its number.
    #[serde(deserialize_with = "in_bulk")]
    ids: BTreeSet<(u32, u32)>,
    /// For each page, when the oldest record on it was created.
    earliest: Vec<Millis>,
    common: BTreeMap<Facet, RoaringBitmap>,
    /// A hash of each rare facet, with the number of a record that has it.
    #[serde(deserialize_with = "in_bulk")]
    rare: BTreeSet<([u8; 8], u32)>,
    /// The records that the search index has yet to take.
    pub(super) changed: RoaringBitmap,
    unsaved: BTreeMap<u32, Vec<Card>>,
}

/// A record, and where it is kept.
pub(crate) struct Filed {
    pub(crate) number: u32,
    pub(crate) id: RecordId,
    pub(crate) record: Record,
}

#[derive(Clone, Serialize, Deserialize)]
struct Card {
    id: RecordId,
    created: Millis,
    /// The encoded record, unless it is large.
    record: Option<ByteBuf>,
}

impl Shelf {
    pub(super) fn new(kind: Kind) -> Self {
        let (ids, earliest, common, rare, changed, unsaved) = Default::default();
        Self { kind, ids, earliest, common, rare, changed, unsaved }
    }

    pub(crate) fn all(&self) -> RoaringBitmap {
        let mut all = RoaringBitmap::new();
        all.insert_range(0..self.ids.len() as u32);
        all
    }

    /// The records that have a facet.
    pub(crate) fn with(&self, facet: &Facet) -> Cow<'_, RoaringBitmap> {
        if !facet.is_rare() {
            return self.common.get(facet).map_or_else(Cow::default, Cow::Borrowed);
        }
        let hash = hash(facet);
        Cow::Owned(
            self.rare.range((hash, 0)..=(hash, u32::MAX)).map(|(_, number)| number).collect(),
        )
    }

    /// Those that have all of these.
    pub(crate) fn with_all(&self, facets: impl IntoIterator<Item = Facet>) -> RoaringBitmap {
        facets.into_iter().fold(self.all(), |found, facet| found & &*self.with(&facet))
    }

    /// Those that have any of these.
    pub(crate) fn with_any(&self, facets: impl IntoIterator<Item = Facet>) -> RoaringBitmap {
        facets.into_iter().map(|facet| self.with(&facet).into_owned()).union()
    }

    /// The common facets that any record has, in order from `first`, each with those that have it.
    pub(crate) fn facets_from(
        &self,
        first: Facet,
    ) -> impl Iterator<Item = (&Facet, &RoaringBitmap)> {
        self.common.range(first..)
    }

    /// The records that share some rare facet with another.
    pub(crate) fn sharing(&self) -> RoaringBitmap {
        let pairs = self.rare.iter().zip(self.rare.iter().skip(1));
        pairs.filter(|(a, b)| a.0 == b.0).flat_map(|(a, b)| [a.1, b.1]).collect()
    }

    pub(super) fn mark(&mut self, number: u32, facet: &Facet, on: bool) {
        match (facet.is_rare(), on, self.common.get_mut(facet)) {
            (true, true, _) => _ = self.rare.insert((hash(facet), number)),
            (true, false, _) => _ = self.rare.remove(&(hash(facet), number)),
            (false, true, Some(numbers)) => _ = numbers.insert(number),
            (false, true, None) => _ = self.common.insert(facet.clone(), [number].into()),
            (false, false, numbers) => {
                if numbers.is_some_and(|numbers| numbers.remove(number) && numbers.is_empty()) {
                    self.common.remove(facet);
                }
            }
        }
    }

    pub(super) fn refile(&mut self, number: u32, before: &[Facet], after: &[Facet]) {
        if before != after {
            before.iter().for_each(|facet| self.mark(number, facet, false));
            after.iter().for_each(|facet| self.mark(number, facet, true));
        }
    }

    pub(super) fn number(
        &self,
        store: &dyn Store,
        id: RecordId,
    ) -> Result<Option<u32>, StoreError> {
        self.cards_within(store, id..=id).next().map(|card| Ok(card?.0)).transpose()
    }

    /// The first `limit` ids within `range`.
    pub(super) fn ids(
        &self,
        store: &dyn Store,
        range: RangeInclusive<RecordId>,
        limit: usize,
    ) -> Result<Vec<RecordId>, StoreError> {
        self.cards_within(store, range).take(limit).map(|card| Ok(card?.1)).collect()
    }

    pub(super) fn get(&self, store: &dyn Store, number: u32) -> Result<Filed, StoreError> {
        let page = self.page(store, number / PAGE)?;
        self.read(store, number, page.get((number % PAGE) as usize).ok_or(codec::Malformed)?)
    }

    /// Replaces the record with this number, or adds one. Returns its number.
    pub(super) fn put(
        &mut self,
        store: &mut dyn Store,
        known: Option<u32>,
        id: RecordId,
        record: &Record,
    ) -> Result<u32, StoreError> {
        let (number, created) = (known.unwrap_or(self.ids.len() as u32), record.content.created);
        let (mut card, encoded) = (Card { id, created, record: None }, codec::encode(record));
        if encoded.len() <= INLINE {
            card.record = Some(encoded.into_boxed_slice().into_vec().into());
        } else {
            store.put(self.key(Table::LargeRecords, number), encoded)?;
        }

        let page = number / PAGE;
        if page as usize == self.earliest.len() {
            self.earliest.push(created);
        } else if let Cow::Owned(cards) = self.page(store, page)? {
            self.unsaved.insert(page, cards);
        }
        let cards = self.unsaved.entry(page).or_default();
        match cards.get_mut((number % PAGE) as usize) {
            Some(replaced) => *replaced = card,
            None => cards.push(card),
        }
        self.ids.insert((start_of(id), number));
        self.earliest[page as usize] = created.min(self.earliest[page as usize]);

        // The oldest pages are the least likely to change again.
        if self.unsaved.len() > UNSAVED
            && let Some((page, cards)) = self.unsaved.pop_first()
        {
            store.put(self.key(Table::Pages, page), codec::encode(&cards))?;
        }
        Ok(number)
    }

    /// Records by time of creation and id, which is the same order on every node. A page is read only
    /// once a record on it could be the next.
    pub(super) fn list<'a>(
        &'a self,
        store: &'a dyn Store,
        numbers: RoaringBitmap,
    ) -> impl Iterator<Item = Result<Filed, StoreError>> + use<'a> {
        let (mut pages, mut rest) = (Vec::new(), numbers.iter());
        while let Some(page) = rest.next().map(|number| number / PAGE) {
            pages.push(Reverse((self.earliest[page as usize], page)));
            rest.advance_to((page + 1) * PAGE);
        }
        let mut pages = BinaryHeap::from(pages);
        let mut cards = BTreeMap::<(Millis, RecordId), (u32, Card)>::new();
        let mut next = move || {
            while let Some(&Reverse((earliest, page))) = pages.peek()
                && cards.first_key_value().is_none_or(|((created, _), _)| earliest <= *created)
            {
                pages.pop();
                let on_page = (page * PAGE..).zip(self.page(store, page)?.into_owned());
                let wanted = on_page.filter(|(number, _)| numbers.contains(*number));
                cards
                    .extend(wanted.map(|(number, card)| ((card.created, card.id), (number, card))));
            }
            cards.pop_first().map(|(_, (number, card))| self.read(store, number, &card)).transpose()
        };
        std::iter::from_fn(move || next().transpose())
    }

    fn cards_within(
        &self,
        store: &dyn Store,
        range: RangeInclusive<RecordId>,
    ) -> impl Iterator<Item = Result<(u32, RecordId), StoreError>> {
        let near =
            self.ids.range((start_of(*range.start()), 0)..=(start_of(*range.end()), u32::MAX));
        near.map(|&(_, number)| {
            let page = self.page(store, number / PAGE)?;
            Ok((number, page.get((number % PAGE) as usize).ok_or(codec::Malformed)?.id))
        })
        .filter(move |card| card.as_ref().map_or(true, |(_, id)| range.contains(id)))
    }

    fn page(&self, store: &dyn Store, page: u32) -> Result<Cow<'_, [Card]>, StoreError> {
        Ok(match self.unsaved.get(&page) {
            Some(cards) => Cow::Borrowed(cards),
            None => Cow::Owned(codec::decode(&self.required(store, Table::Pages, page)?)?),
        })
    }

    fn read(&self, store: &dyn Store, number: u32, card: &Card) -> Result<Filed, StoreError> {
        let record = match &card.record {
            Some(encoded) => codec::decode(encoded)?,
            None => codec::decode(&self.required(store, Table::LargeRecords, number)?)?,
        };
        Ok(Filed { number, id: card.id, record })
    }

    fn required(
        &self,
        store: &dyn Store,
        table: Table,
        number: u32,
    ) -> Result<Vec<u8>, StoreError> {
        Ok(store.get(&self.key(table, number))?.ok_or(codec::Malformed)?)
    }

    fn key(&self, table: Table, number: u32) -> Vec<u8> {
        table.key(&[&[self.kind as u8][..], &number.to_be_bytes()].concat())
    }
}

fn start_of(RecordId([a, b, c, d, ..]): RecordId) -> u32 {
    u32::from_be_bytes([a, b, c, d])
}

fn hash(facet: &Facet) -> [u8; 8] {
    let Digest(hash) = Digest::derive("agents facet", &codec::encode(facet));
    std::array::from_fn(|index| hash[index])
}

/// Several times quicker than inserting one by one, and it fills the tree's nodes.
fn in_bulk<'de, D: Deserializer<'de>, T: Deserialize<'de> + Ord>(
    deserializer: D,
) -> Result<BTreeSet<T>, D::Error> {
    Vec::deserialize(deserializer).map(BTreeSet::from_iter)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;
    use crate::view::MemoryStore;

    #[test]
    fn it_answers_like_a_plain_map_once_pages_have_left_memory() {
        let (rng, store) = (&mut StdRng::seed_from_u64(1), &mut MemoryStore::default());
        let (mut shelf, mut ids) = (Shelf::new(Kind::Task), Vec::new());
        let mut model = BTreeMap::<RecordId, (Record, Vec<Facet>)>::new();
        let facets = [Facet::Open, Facet::name("rare")];
        while ids.len() < PAGE as usize * (UNSAVED + 20) {
            let id = if ids.is_empty() || rng.random_bool(0.8) {
                // Many ids share their first four bytes.
                let byte = |index| if (1..4).contains(&index) { 0 } else { rng.random() };
                ids.push(RecordId(std::array::from_fn(byte)));
                ids[ids.len() - 1]
            } else {
                ids[rng.random_range(0..ids.len())]
            };
            let mut record = Record::default();
            record.content.created = ids.len() as u64 + rng.random_range(0..500);
            record.content.body = "x".repeat(if rng.random_bool(0.05) { 2 * INLINE } else { 1 });
            let after: Vec<_> = facets.iter().filter(|_| rng.random_bool(0.3)).cloned().collect();
            let known = shelf.number(store, id).unwrap();
            let number = shelf.put(store, known, id, &record).unwrap();
            let before = model.insert(id, (record, after.clone())).unwrap_or_default().1;
            shelf.refile(number, &before, &after);
        }
        let shelf: Shelf = codec::decode(&codec::encode(&shelf)).unwrap();

        for (id, (record, _)) in &model {
            let number = shelf.number(store, *id).unwrap().unwrap();
            assert_eq!(shelf.get(store, number).unwrap().record.content, record.content);
        }
        assert!(shelf.number(store, RecordId([0xff; 16])).unwrap().is_none());
        let range = RecordId([0x10; 16])..=RecordId([0x12; 16]);
        let found = BTreeSet::from_iter(shelf.ids(store, range.clone(), usize::MAX).unwrap());
        assert!(found.iter().eq(model.range(range).map(|(id, _)| id)));
        for filter in [&facets[..0], &facets[..1], &facets[..]] {
            let wanted =
                model.iter().filter(|(_, (_, has))| filter.iter().all(|f| has.contains(f)));
            let expected: BTreeSet<_> =
                wanted.map(|(id, (record, _))| (record.content.created, *id)).collect();
            let listed = shelf.list(store, shelf.with_all(filter.to_vec())).map(Result::unwrap);
            assert!(listed.map(|filed| (filed.record.content.created, filed.id)).eq(expected));
        }
    }
}
