//! Reading the view.

use agents_shared::{JobId, RecordId, codec};
use serde::de::DeserializeOwned;

use super::{StoreError, Table, View};
use crate::{job::Job, record::Record, task::Task};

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
        self.find(Table::Tasks, prefix)
    }

    /// The open tasks, oldest first.
    pub fn open_tasks(&self) -> impl Iterator<Item = Result<Task, StoreError>> {
        self.store.scan(&Table::OpenTasks.key(&[])).map(|row| {
            let id = RecordId(*row?.0.last_chunk().ok_or(codec::Malformed)?);
            Ok(self.task(id)?.ok_or(codec::Malformed)?)
        })
    }

    /// All tasks, in the order of their ids.
    pub fn all_tasks(&self) -> impl Iterator<Item = Result<Task, StoreError>> {
        self.rows(Table::Tasks)
            .map(|row| row.map(|(id, record): (_, Record)| Task::new(id, record.content)))
    }

    /// A job.
    pub fn job(&self, id: JobId) -> Result<Option<Job>, StoreError> {
        self.get(&Table::Jobs.key(&id.0))
    }

    /// The jobs whose ids start with these hex digits.
    pub fn find_job(&self, prefix: &str) -> Result<Lookup<JobId>, StoreError> {
        self.find(Table::Jobs, prefix)
    }

    /// All jobs, in the order of their ids.
    pub fn jobs(&self) -> impl Iterator<Item = Result<(JobId, Job), StoreError>> {
        self.rows(Table::Jobs)
    }

    pub(crate) fn record(&self, id: RecordId) -> Result<Option<Record>, StoreError> {
        self.get(&Table::Tasks.key(&id.0))
    }

    fn rows<K: DeserializeOwned, V: DeserializeOwned>(
        &self,
        table: Table,
    ) -> impl Iterator<Item = Result<(K, V), StoreError>> {
        self.store.scan(&table.key(&[])).map(|row| {
            let (key, value) = row?;
            Ok((codec::decode(&key[1..])?, codec::decode(&value)?))
        })
    }

    fn find<K: DeserializeOwned>(
        &self,
        table: Table,
        prefix: &str,
    ) -> Result<Lookup<K>, StoreError> {
        let Some(digits) = prefix
            .chars()
            .map(|c| c.to_digit(16).map(|digit| digit as u8))
            .collect::<Option<Vec<_>>>()
        else {
            return Ok(Lookup::Nothing);
        };
        let (pairs, odd) = digits.as_chunks();
        let start = table.key(&pairs.iter().map(|[high, low]| high << 4 | low).collect::<Vec<_>>());
        // Half a byte stands for sixteen whole ones.
        let starts = match odd {
            [high] => (0..16).map(|low| [&start[..], &[high << 4 | low]].concat()).collect(),
            _ => Vec::from_iter((!digits.is_empty()).then_some(start)),
        };
        let rows = starts.iter().flat_map(|start| self.store.scan(start)).take(4);
        let mut ids = rows
            .map(|row| Ok(codec::decode(&row?.0[1..])?))
            .collect::<Result<Vec<K>, StoreError>>()?;
        Ok(if ids.len() > 1 {
            Lookup::Several(ids)
        } else {
            ids.pop().map_or(Lookup::Nothing, Lookup::One)
        })
    }
}
