//! Reading the view.

use std::{ops::RangeInclusive, str::FromStr};

use agents_shared::{JobId, RecordId, codec};
use roaring::RoaringBitmap;

use super::{Facet, Filed, Relation, Shelf, StoreError, Table, View, Web};
use crate::{
    job::{Attempts, Job},
    record::Kind,
};

/// How many ids to offer when a prefix is ambiguous.
const SEVERAL: usize = 4;

/// What the start of an id leads to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lookup<T> {
    /// Nothing has such an id.
    Nothing,
    /// Exactly one thing does.
    One(T),
    /// Several do; these are the first few.
    Several(Vec<T>),
}

impl View {
    /// The records whose ids start with these hex digits.
    pub fn find_record(&self, kind: Kind, prefix: &str) -> Result<Lookup<RecordId>, StoreError> {
        Lookup::within(prefix, |ids| self.shelf(kind).ids(&*self.store, ids, SEVERAL))
    }

    /// Whether [`Self::start_indexing`] was called since the view was last empty. If not, any search
    /// index is of another view, and may hold what has been erased since.
    pub fn is_indexed(&self) -> bool {
        self.state.indexed
    }

    /// Counts every record as changed, for a search index that starts empty.
    pub fn start_indexing(&mut self) {
        self.state.indexed = true;
        self.state.shelves.iter_mut().for_each(|shelf| shelf.changed = shelf.all());
    }

    /// The kinds and numbers of up to `limit` records that changed since they were last taken.
    pub fn take_changed(&mut self, limit: usize) -> Vec<(Kind, u32)> {
        let mut taken = Vec::new();
        for shelf in &mut self.state.shelves {
            let (kind, room) = (shelf.kind, limit - taken.len());
            taken.extend(shelf.changed.iter().take(room).map(|number| (kind, number)));
            shelf.changed.remove_smallest(room as u64);
        }
        taken
    }

    /// All attempts at the job that the one with this id belongs to.
    pub fn attempts(&self, id: JobId) -> Result<Option<Attempts>, StoreError> {
        let Some(first) = self.job(id)?.and_then(|job| Some(job.spec?.job())) else {
            return Ok(None);
        };
        let key = |byte| Table::Attempts.key(&[first.0, [byte; 32]].concat());
        let mut jobs = Vec::from_iter(self.job(first)?);
        for row in self.store.scan(key(0)..=key(0xff)) {
            jobs.extend(self.job(codec::decode(&row?.0[1 + size_of::<JobId>()..])?)?);
        }
        Ok(Attempts::new(jobs))
    }

    /// One attempt.
    pub fn job(&self, id: JobId) -> Result<Option<Job>, StoreError> {
        Ok(self.store.get(&Table::Jobs.key(&id.0))?.map(|job| codec::decode(&job)).transpose()?)
    }

    /// The jobs whose ids start with these hex digits.
    pub fn find_job(&self, prefix: &str) -> Result<Lookup<JobId>, StoreError> {
        Lookup::within(prefix, |ids| {
            self.jobs_within(ids).take(SEVERAL).map(|row| Ok(row?.0)).collect()
        })
    }

    /// All jobs, in the order of their ids.
    pub fn jobs(&self) -> impl Iterator<Item = Result<(JobId, Job), StoreError>> {
        self.jobs_within(JobId([0; 32])..=JobId([0xff; 32]))
    }

    pub(crate) fn shelf(&self, kind: Kind) -> &Shelf {
        &self.state.shelves[kind as usize]
    }

    pub(crate) fn web(&self, relation: Relation) -> &Web {
        &self.state.webs[relation as usize]
    }

    pub(crate) fn number(&self, kind: Kind, id: RecordId) -> Result<Option<u32>, StoreError> {
        self.shelf(kind).number(&*self.store, id)
    }

    pub(crate) fn numbered(&self, kind: Kind, number: u32) -> Result<Filed, StoreError> {
        self.shelf(kind).get(&*self.store, number)
    }

    pub(crate) fn record(&self, kind: Kind, id: RecordId) -> Result<Option<Filed>, StoreError> {
        self.number(kind, id)?.map(|number| self.numbered(kind, number)).transpose()
    }

    pub(crate) fn is_open(&self, kind: Kind, id: RecordId) -> Result<bool, StoreError> {
        let open = self.shelf(kind).with(&Facet::Open);
        Ok(self.number(kind, id)?.is_some_and(|number| open.contains(number)))
    }

    /// These records, oldest first.
    pub(crate) fn records<'a>(
        &'a self,
        kind: Kind,
        numbers: RoaringBitmap,
    ) -> impl Iterator<Item = Result<Filed, StoreError>> + use<'a> {
        self.shelf(kind).list(&*self.store, numbers)
    }

    fn jobs_within(
        &self,
        ids: RangeInclusive<JobId>,
    ) -> impl Iterator<Item = Result<(JobId, Job), StoreError>> {
        self.store.scan(Table::Jobs.key(&ids.start().0)..=Table::Jobs.key(&ids.end().0)).map(
            |row| {
                let (key, value) = row?;
                Ok((codec::decode(&key[1..])?, codec::decode(&value)?))
            },
        )
    }
}

impl<T: FromStr> Lookup<T> {
    /// Has `search` look between the lowest and the highest id that start with `prefix`.
    fn within(
        prefix: &str,
        search: impl FnOnce(RangeInclusive<T>) -> Result<Vec<T>, StoreError>,
    ) -> Result<Self, StoreError> {
        let digits = 2 * size_of::<T>();
        let (lowest, highest) = (format!("{prefix:0<digits$}"), format!("{prefix:f<digits$}"));
        let (Ok(lowest), Ok(highest), false) = (lowest.parse(), highest.parse(), prefix.is_empty())
        else {
            return Ok(Self::Nothing);
        };
        let mut ids = search(lowest..=highest)?;
        Ok(if ids.len() > 1 {
            Self::Several(ids)
        } else {
            ids.pop().map_or(Self::Nothing, Self::One)
        })
    }
}
