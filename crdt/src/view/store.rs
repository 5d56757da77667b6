//! Where the view is kept: sled on a node, a map in simulations.

use std::{
    collections::BTreeMap,
    io,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use agents_log::files::{self, Fingerprint};
use agents_shared::{Digest, codec};

/// The view cannot be trusted any more. The cure is always to clear it and fold again.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// sled failed.
    #[error(transparent)]
    Sled(#[from] sled::Error),
    /// Its folder could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A value does not decode.
    #[error("the view is garbled")]
    Garbled(#[from] codec::Malformed),
}

/// Keys with their values, in ascending order.
pub type Rows<'a> = Box<dyn Iterator<Item = Result<(Vec<u8>, Vec<u8>), StoreError>> + 'a>;

/// An ordered map. It need not survive a crash.
pub trait Store: Send {
    /// One value.
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError>;
    /// The rows with these keys.
    fn scan(&self, keys: RangeInclusive<Vec<u8>>) -> Rows<'_>;
    /// Sets a value.
    fn put(&mut self, key: Vec<u8>, value: Vec<u8>) -> Result<(), StoreError>;
    /// Removes all, leaving no trace of them.
    fn clear(&mut self) -> Result<(), StoreError>;
    /// Ends its use in good order, and leaves `memo` for the next.
    fn close(self: Box<Self>, memo: &[u8]) -> Result<(), StoreError>;
    /// What [`Self::close`] left, if the rows are still as they were then.
    fn take_memo(&mut self) -> Option<Vec<u8>>;
}

/// sled in a folder of its own.
///
/// sled does not survive power cuts, and may panic on garbled files. So it is opened only on files
/// that were synced at a clean stop and that nothing has touched since.
pub struct SledStore {
    dir: PathBuf,
    /// Absent after a failure to start afresh, as on a full disk.
    db: Option<sled::Db>,
    memo: Option<Vec<u8>>,
}

const SEAL: usize = size_of::<Digest>();
const CACHE_BYTES: u64 = 2 << 20;

impl SledStore {
    /// Opens the store in `dir`, or an empty one in its place.
    pub fn open(dir: PathBuf) -> Result<Self, StoreError> {
        let receipt = files::read_if_present(&receipt_path(&dir))?;
        files::absent_is_fine(fs_err::remove_file(receipt_path(&dir)))?;
        let memo = receipt.and_then(|mut memo| {
            let seal = seal(&dir, memo.get(..memo.len().checked_sub(SEAL)?)?, |_| Ok(())).ok()?;
            (memo.split_off(memo.len() - SEAL) == seal.0).then_some(memo)
        });
        let mut store = Self { db: memo.as_ref().and_then(|_| open_db(&dir).ok()), memo, dir };
        if store.db.is_none() {
            store.clear()?;
        }
        Ok(store)
    }

    fn db(&self) -> Result<&sled::Db, StoreError> {
        Ok(self.db.as_ref().ok_or_else(|| io::Error::other("the view could not be created"))?)
    }
}

impl Store for SledStore {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.db()?.get(key)?.map(|value| value.to_vec()))
    }

    fn scan(&self, keys: RangeInclusive<Vec<u8>>) -> Rows<'_> {
        match self.db() {
            Ok(db) => Box::new(
                db.range(keys)
                    .map(|row| Ok(row.map(|(key, value)| (key.to_vec(), value.to_vec()))?)),
            ),
            Err(error) => Box::new(std::iter::once(Err(error))),
        }
    }

    fn put(&mut self, key: Vec<u8>, value: Vec<u8>) -> Result<(), StoreError> {
        Ok(self.db()?.insert(key, value).map(drop)?)
    }

    fn clear(&mut self) -> Result<(), StoreError> {
        (self.db, self.memo) = (None, None);
        files::absent_is_fine(fs_err::remove_dir_all(&self.dir))?;
        files::create_dir(&self.dir)?;
        self.db = Some(open_db(&self.dir)?);
        Ok(())
    }

    fn close(mut self: Box<Self>, memo: &[u8]) -> Result<(), StoreError> {
        self.db()?.flush()?;
        self.db = None;
        let seal = seal(&self.dir, memo, |path| fs_err::File::open(path)?.sync_all())?;
        let write =
            |file: &mut dyn io::Write| file.write_all(memo).and_then(|()| file.write_all(&seal.0));
        Ok(files::write_with(&receipt_path(&self.dir), write)?)
    }

    fn take_memo(&mut self) -> Option<Vec<u8>> {
        self.memo.take()
    }
}

fn open_db(dir: &Path) -> sled::Result<sled::Db> {
    // Nothing is read back after a crash, so there is no reason to wake up and flush.
    sled::Config::new().path(dir).cache_capacity(CACHE_BYTES).flush_every_ms(None).open()
}

fn receipt_path(dir: &Path) -> PathBuf {
    dir.with_extension("closed")
}

/// A hash over `memo` and the fingerprints of all files in `dir`, each taken after `prepare`.
fn seal(dir: &Path, memo: &[u8], prepare: impl Fn(&Path) -> io::Result<()>) -> io::Result<Digest> {
    let mut fingerprints = Vec::new();
    for file in walkdir::WalkDir::new(dir).sort_by_file_name() {
        let path = file?.into_path();
        prepare(&path)?;
        fingerprints.push(Fingerprint::of(&path)?);
    }
    Ok(Digest::derive("agents view seal", &codec::encode(&(fingerprints, crc32fast::hash(memo)))))
}

/// A store that lasts as long as the process.
#[derive(Default)]
pub struct MemoryStore(BTreeMap<Vec<u8>, Vec<u8>>);

impl Store for MemoryStore {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.0.get(key).cloned())
    }

    fn scan(&self, keys: RangeInclusive<Vec<u8>>) -> Rows<'_> {
        Box::new(self.0.range(keys).map(|(key, value)| Ok((key.clone(), value.clone()))))
    }

    fn put(&mut self, key: Vec<u8>, value: Vec<u8>) -> Result<(), StoreError> {
        self.0.insert(key, value);
        Ok(())
    }

    fn clear(&mut self) -> Result<(), StoreError> {
        self.0.clear();
        Ok(())
    }

    fn close(self: Box<Self>, _: &[u8]) -> Result<(), StoreError> {
        Ok(())
    }

    fn take_memo(&mut self) -> Option<Vec<u8>> {
        None
    }
}
