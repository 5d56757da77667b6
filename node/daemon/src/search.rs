//! Keeps the search index in step with the view.
//!
//! Nothing here runs until someone searches: the view only notes which records changed, and each search
//! first takes those in. The index is a cache of a cache, so it is thrown away on any doubt, and always
//! along with the view. It is locked before the ledger.

use std::{
    collections::VecDeque,
    io,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use agents_api::{Failure, Result};
use agents_crdt::{Error, Reader, document::Document, record::Kind, view::View};
use agents_log::{files, now};
use agents_search::{FORMAT, Index, Query};
use agents_shared::RecordId;
use parking_lot::Mutex;
use roaring::RoaringBitmap;

use crate::node::Node;

/// The index's folder, within the space's.
const FOLDER: &str = "search";
/// A file in it that holds [`FORMAT`], and exists only while the index is whole and closed.
const CLOSED: &str = "closed";
/// The most records, and about the most bytes, that are read under one hold of the ledger.
const BATCH: usize = 128;
const BATCH_BYTES: usize = 256 << 10;
/// More notes than a context has room for, unless they are one-liners and its budget is huge.
const RANKED: usize = 500;
/// How long a stop waits for a search that is building the index.
const PATIENCE: Duration = Duration::from_secs(1);

/// By the upper half of a key. The lower is the record's number.
const KINDS: [Kind; 5] = [Kind::Task, Kind::Knowledge, Kind::Project, Kind::Team, Kind::Message];

/// The node's index, which is opened or built by the first search.
pub(crate) struct SearchIndex {
    dir: PathBuf,
    index: Mutex<Option<Index>>,
    /// False once the folder is known to be gone.
    may_exist: AtomicBool,
}

/// What a search can be narrowed by.
pub(crate) enum Fact {
    Kind(Kind),
    Project(Option<RecordId>),
    /// Anything but retired knowledge.
    Served,
}

/// Why an attempt failed.
#[derive(Debug, thiserror::Error)]
enum Setback {
    #[error("the view was rebuilt meanwhile")]
    Stale,
    #[error(transparent)]
    Index(#[from] agents_search::Error),
    #[error(transparent)]
    Disk(#[from] io::Error),
    #[error("{}", .0.message)]
    Node(Failure),
}

type Attempt<T> = std::result::Result<T, Setback>;

/// What `show` makes of each record from `offset` on that `query` finds, best first. A record must
/// have one fact from each list in `filter`.
pub(crate) fn find<T>(
    node: &Node,
    query: &Query,
    filter: &[Vec<Fact>],
    (offset, limit): (usize, usize),
    show: impl Fn(Document) -> T,
) -> Result<Vec<T>> {
    let filter: Vec<_> = filter.iter().map(|any| any.iter().map(Fact::term).collect()).collect();
    node.search.consult(node, |index| {
        let keys = index.search(query, &filter, offset.saturating_add(limit))?;
        let load =
            |key| read(node, |reader| reader.document(KINDS[(key >> 32) as usize], key as u32));
        keys.into_iter().skip(offset).map(|key| load(key).map(&show)).collect()
    })
}

/// The numbers of the notes `among` these that have any word of `query`, best first.
pub(crate) fn ranked(node: &Node, query: &str, among: &RoaringBitmap) -> Result<Vec<u32>> {
    let query = Query::any_of(query);
    let wants = |it: u64| it == key(Kind::Knowledge, it as u32) && among.contains(it as u32);
    let keys = node.search.consult(node, |index| Ok(index.search_among(&query, wants, RANKED)?))?;
    Ok(keys.into_iter().map(|key| key as u32).collect())
}

impl SearchIndex {
    pub(crate) fn new(space: &Path) -> Self {
        Self { dir: space.join(FOLDER), index: Mutex::new(None), may_exist: true.into() }
    }

    /// Deletes an index that is of an earlier view, and so may hold erased words. The caller holds the
    /// ledger, so this cannot wait for a search; one that is running finds out at its next read.
    pub(crate) fn follow(&self, view: &View) {
        if !view.is_indexed() && self.may_exist.load(Ordering::SeqCst) {
            if let Some(mut index) = self.index.try_lock() {
                *index = None;
            }
            match self.remove() {
                Ok(()) => self.may_exist.store(false, Ordering::SeqCst),
                Err(error) => tracing::warn!(%error, "cannot delete the search index yet"),
            }
        }
    }

    /// Saves the index for the next start. No search may run afterwards.
    pub(crate) fn close(&self) {
        let Some(mut index) = self.index.try_lock_for(PATIENCE) else { return };
        let save = |index: Index| -> Attempt<()> {
            index.close()?;
            // An index in memory has no folder.
            files::absent_is_fine(fs_err::write(self.dir.join(CLOSED), FORMAT.to_string()))?;
            Ok(())
        };
        if let Some(Err(error)) = index.take().map(save) {
            tracing::warn!(%error, "the next search will have to build the index again");
        }
        std::mem::forget(index);
    }

    /// Runs `work` on an index that shows every write so far. One that fails is built anew, and if
    /// that fails too, as on a full disk, in memory.
    fn consult<T>(&self, node: &Node, work: impl Fn(&Index) -> Attempt<T>) -> Result<T> {
        let mut slot = self.index.lock();
        let mut attempt = |on_disk| {
            let is_current =
                node.read(|ledger, _| Ok(ledger.view.is_indexed())).map_err(Setback::Node)?;
            let mut index = match slot.take().filter(|_| is_current) {
                Some(index) => index,
                None if is_current && self.take_closed() => Index::open(&self.dir)?,
                None => self.start(node, on_disk)?,
            };
            catch_up(node, &mut index)?;
            let found = work(&index)?;
            *slot = Some(index);
            Ok(found)
        };
        let mut outcome = attempt(true);
        for on_disk in [true, false] {
            if let Err(error @ (Setback::Stale | Setback::Index(_) | Setback::Disk(_))) = &outcome {
                tracing::warn!(%error, on_disk, "building the search index again");
                outcome = attempt(on_disk);
            }
        }
        outcome.map_err(|setback| match setback {
            Setback::Node(failure) => failure,
            other => Failure::new(format!("the search failed: {other}"), "try again"),
        })
    }

    /// Whether the folder was closed in this format. From now on it does not count as closed.
    fn take_closed(&self) -> bool {
        let file = self.dir.join(CLOSED);
        let format = fs_err::read_to_string(&file);
        format.is_ok_and(|format| format == FORMAT.to_string()) && fs_err::remove_file(file).is_ok()
    }

    /// An empty index, for which every record counts as changed.
    fn start(&self, node: &Node, on_disk: bool) -> Attempt<Index> {
        let removed = self.remove();
        let restart = node.write(|ledger, _| {
            ledger.view.start_indexing();
            self.may_exist.store(true, Ordering::SeqCst);
            // Made under the ledger, so that it cannot appear just after `follow` found none.
            Ok(on_disk.then(|| removed.and_then(|()| files::create_dir(&self.dir))))
        });
        Ok(match restart.map_err(Setback::Node)?.transpose()? {
            Some(()) => Index::create(&self.dir)?,
            None => Index::in_memory()?,
        })
    }

    fn remove(&self) -> io::Result<()> {
        files::absent_is_fine(fs_err::remove_dir_all(&self.dir)).map(drop)
    }
}

impl Fact {
    fn term(&self) -> String {
        match self {
            Self::Kind(kind) => kind.to_string(),
            Self::Project(Some(id)) => id.to_string(),
            Self::Project(None) => "unfiled".into(),
            Self::Served => "served".into(),
        }
    }
}

/// Takes in the records that changed. The ledger is free while they are split into terms.
fn catch_up(node: &Node, index: &mut Index) -> Attempt<()> {
    let (mut changes, mut outcome) =
        (Changes { node, taken: VecDeque::new(), is_last: false }, Ok(()));
    let batches =
        std::iter::from_fn(|| changes.next_batch().map_err(|it| outcome = Err(it)).ok()?);
    index.update(batches.flatten())?;
    outcome
}

struct Changes<'a> {
    node: &'a Node,
    /// Taken from the view, and yet to be read.
    taken: VecDeque<(Kind, u32)>,
    is_last: bool,
}

impl Changes<'_> {
    fn next_batch(&mut self) -> Attempt<Option<Vec<agents_search::Document>>> {
        if self.taken.is_empty() && !self.is_last {
            let taken = self.node.write(|ledger, _| Ok(ledger.view.take_changed(BATCH)));
            self.taken = taken.map_err(Setback::Node)?.into();
            self.is_last = self.taken.len() < BATCH;
        }
        if self.taken.is_empty() {
            return Ok(None);
        }
        let batch = read(self.node, |reader| {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while let Some(&(kind, number)) =
                self.taken.get(batch.len()).filter(|_| bytes < BATCH_BYTES)
            {
                let document = reader.document(kind, number)?;
                bytes += document.text.len();
                batch.push(indexed(key(kind, number), document));
            }
            Ok(batch)
        })?;
        self.taken.drain(..batch.len());
        Ok(Some(batch))
    }
}

/// Reads the view that the index follows. In any later one, the same numbers are other records.
fn read<T>(node: &Node, query: impl Fn(Reader<'_>) -> std::result::Result<T, Error>) -> Attempt<T> {
    let read = node.read(|ledger, replica| {
        ledger.view.is_indexed().then(|| query(ledger.reader(replica, now()))).transpose()
    });
    read.map_err(Setback::Node)?.ok_or(Setback::Stale)
}

fn key(kind: Kind, number: u32) -> u64 {
    (kind as u64) << 32 | u64::from(number)
}

fn indexed(key: u64, document: Document) -> agents_search::Document {
    let Document { record, tags, text: body, project, open, .. } = document;
    let served = (open || record.kind != Kind::Knowledge).then_some(Fact::Served);
    let facts = [Fact::Kind(record.kind), Fact::Project(project)].into_iter().chain(served);
    let facts = facts.map(|fact| fact.term()).collect();
    // A message's title is only the start of its body.
    let title = if record.kind == Kind::Message { String::new() } else { record.title };
    agents_search::Document { key, title, tags, body, facts }
}
