//! The index: what was committed, under a few small layers in memory that hold the latest changes.
//!
//! A commit starts threads and syncs a dozen files, which a search that follows a write cannot wait
//! for. So a small update becomes a layer, which hides older versions of its documents, and many layers
//! are committed together.

mod rank;
mod schema;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use tantivy::{
    IndexReader, IndexWriter, ReloadPolicy, SegmentReader, TantivyError,
    directory::RamDirectory,
    indexer::{IndexWriterOptions, LogMergePolicy},
};

pub use self::schema::Document;

/// Layers are committed once there are this many, or they have this many bytes of text.
const MOST_LAYERS: usize = 64;
const MOST_LAYERED: usize = 1 << 20;
/// The bytes of text in one commit. The writer's queue counts documents, however large they are.
const MOST_QUEUED: usize = 8 << 20;
/// Sets only the first size of a layer's table of terms.
const LAYER_BUDGET: usize = 100_000;

/// The index is damaged or cannot be written. Delete it and build another.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(#[from] TantivyError);

/// The terms of a set of documents. Between calls it holds no thread and no writer.
pub struct Index {
    index: tantivy::Index,
    committed: IndexReader,
    /// Oldest first.
    layers: Vec<SegmentReader>,
    /// The latest version of each document in a layer, with the number of that layer.
    layered: BTreeMap<u64, (usize, Document)>,
    layered_bytes: usize,
}

impl Index {
    /// An empty index in an empty folder.
    pub fn create(dir: &Path) -> Result<Self, Error> {
        Self::over(schema::builder().create_in_dir(dir)?)
    }

    /// An empty index that needs no disk.
    pub fn in_memory() -> Result<Self, Error> {
        Self::over(schema::builder().create_in_ram()?)
    }

    /// What [`Self::close`] left in a folder.
    pub fn open(dir: &Path) -> Result<Self, Error> {
        let mut index = tantivy::Index::open_in_dir(dir)?;
        schema::adopt(&mut index);
        match damaged_file(dir, &index)? {
            Some(file) => Err(TantivyError::InternalError(format!("{file:?} is damaged")).into()),
            None => Self::over(index),
        }
    }

    fn over(index: tantivy::Index) -> Result<Self, Error> {
        let committed = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        let (layers, layered, layered_bytes) = Default::default();
        Ok(Self { index, committed, layers, layered, layered_bytes })
    }

    /// Adds documents, each in place of any that has its key. The next search sees them.
    pub fn update(&mut self, mut documents: impl Iterator<Item = Document>) -> Result<(), Error> {
        let layer = self.layers.len();
        while let Some(document) = documents.next() {
            self.layered_bytes += document.size();
            self.layered.insert(document.key, (layer, document));
            if layer == MOST_LAYERS || self.layered_bytes > MOST_LAYERED {
                return self.commit(documents);
            }
        }
        let mut new = self.layered.values().filter(|(at, _)| *at == layer).peekable();
        if new.peek().is_some() {
            let mut writer = schema::builder()
                .single_segment_index_writer(RamDirectory::create(), LAYER_BUDGET)?;
            new.try_for_each(|(_, document)| writer.add_document(document.fields()))?;
            self.layers.push(SegmentReader::open(&writer.finalize()?.searchable_segments()?[0])?);
        }
        Ok(())
    }

    /// Saves the layers, for [`Self::open`].
    pub fn close(mut self) -> Result<(), Error> {
        if self.layered.is_empty() { Ok(()) } else { self.commit(std::iter::empty()) }
    }

    /// Commits the layers, and then `more`.
    fn commit(&mut self, more: impl Iterator<Item = Document>) -> Result<(), Error> {
        let layered = std::mem::take(&mut self.layered).into_values().map(|(_, document)| document);
        (self.layers, self.layered_bytes) = (Vec::new(), 0);
        let (mut writer, mut highest, mut queued) = (self.writer()?, self.highest_key()?, 0);
        for document in layered.chain(more) {
            // The writer keeps every deletion in memory, and a first build needs none.
            if Some(document.key) <= highest {
                writer.delete_term(schema::key_term(document.key));
            }
            highest = highest.max(Some(document.key));
            writer.add_document(document.fields())?;
            queued += document.size();
            if queued > MOST_QUEUED {
                writer.commit()?;
                queued = 0;
            }
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        Ok(self.committed.reload()?)
    }

    fn writer(&self) -> tantivy::Result<IndexWriter> {
        let options = IndexWriterOptions::builder().num_merge_threads(1).build();
        let (writer, mut merges) =
            (self.index.writer_with_options(options)?, LogMergePolicy::default());
        // By default every eighth commit would rewrite up to 10,000 documents, while a search waits.
        merges.set_min_layer_size(MOST_LAYERS as u32);
        merges.set_del_docs_ratio_before_merge(0.5);
        writer.set_merge_policy(Box::new(merges));
        Ok(writer)
    }

    fn highest_key(&self) -> tantivy::Result<Option<u64>> {
        self.committed.searcher().segment_readers().iter().try_fold(None, |highest, segment| {
            Ok(highest.max(Some(schema::keys(segment)?.max_value())))
        })
    }
}

/// tantivy trusts what it reads, and would panic on such a file.
fn damaged_file(dir: &Path, index: &tantivy::Index) -> tantivy::Result<Option<PathBuf>> {
    // Even its check of checksums does, on a file too short to say how long its footer is.
    let is_cut = |file: &PathBuf| dir.join(file).metadata().is_ok_and(|it| it.len() < 8);
    match index.directory().list_managed_files().into_iter().filter(is_cut).min() {
        None => Ok(index.validate_checksum()?.into_iter().min()),
        cut => Ok(cut),
    }
}
