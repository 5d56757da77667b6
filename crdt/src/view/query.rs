//! Reading the view.

use std::{ops::RangeInclusive, str::FromStr};

use agents_shared::{JobId, RecordId, codec};

use super::{Filter, StoreError, Table, View};
use crate::{job::Job, record::Record, task::Task};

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
    /// A task.
    pub fn task(&self, id: RecordId) -> Result<Option<Task>, StoreError> {
        Ok(self.record(id)?.map(|record| Task::new(id, record.content)))
    }

    /// The tasks whose ids start with these hex digits.
    pub fn find_task(&self, prefix: &str) -> Result<Lookup<RecordId>, StoreError> {
        Lookup::within(prefix, |ids| self.state.tasks.ids(&*self.store, ids, SEVERAL))
    }

    /// Tasks, oldest first.
    pub fn tasks(&self, filter: Filter<'_>) -> impl Iterator<Item = Result<Task, StoreError>> {
        let rows = self.state.tasks.list(&*self.store, filter);
        let labelled =
            move |task: &Task| filter.labels.iter().all(|label| task.labels.contains(label));
        rows.map(|row| row.map(|(id, record)| Task::new(id, record.content)))
            .filter(move |task| task.as_ref().map_or(true, labelled))
    }

    /// All tasks, oldest first.
    pub fn all_tasks(&self) -> impl Iterator<Item = Result<Task, StoreError>> {
        self.tasks(Filter { closed: true, labels: &[] })
    }

    /// A job.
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

    pub(crate) fn record(&self, id: RecordId) -> Result<Option<Record>, StoreError> {
        self.state.tasks.get(&*self.store, id)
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
