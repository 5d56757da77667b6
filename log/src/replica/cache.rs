//! Skips reading the whole log at start, by saving the index at a clean stop.
//!
//! The cache is filed under the log's fingerprint and removed when read. So after a crash, a restore
//! or any outside write to the log there is none, and the log is read and checked in full.

use std::{io, path::Path, sync::Arc};

use agents_shared::{SpaceId, codec};

use super::{Index, LogError, Replica};
use crate::{
    files::{self, Fingerprint},
    store::{FileDisk, Store},
};

const LOG: &str = "entries";
const CACHE: &str = "entries.index";
/// Raised with any change to [`Index`] or to the rules that fill it.
const VERSION: u32 = 1;

impl Replica {
    /// Opens or starts the log in `dir`. Also returns whether it is just as [`Self::close`] left it,
    /// positions and [`super::Versions`] included.
    pub fn open(space: SpaceId, dir: &Path) -> Result<(Self, bool), LogError> {
        files::create_dir(dir)?;
        let disk = Arc::new(FileDisk::open(dir.join(LOG))?);
        let store = Store::open(disk.clone())?;
        files::sweep(dir)?;
        let cache = files::read_if_present(&dir.join(CACHE))?;
        files::absent_is_fine(fs_err::remove_file(dir.join(CACHE)))?;
        let fingerprint = Fingerprint::of(&dir.join(LOG))?;
        let index = cache
            .and_then(|cache| decode(&cache, &fingerprint))
            .filter(|index| index.space == space);
        match index.and_then(|index| Self::resume(store, index).ok()) {
            Some(replica) => Ok((replica, true)),
            None => Ok((Self::load(space, disk)?, false)),
        }
    }

    /// Saves the cache, unless the log has damage that the next start should look at again.
    pub fn close(&mut self, dir: &Path) -> io::Result<()> {
        self.commit()?;
        if self.found_damage.get() || self.stranded.damaged > 0 || !self.stranded.waiting.is_empty()
        {
            return Ok(());
        }
        let cache = codec::encode(&(VERSION, Fingerprint::of(&dir.join(LOG))?, &self.index));
        files::write_with(&dir.join(CACHE), |file| {
            file.write_all(&crc32fast::hash(&cache).to_le_bytes())?;
            file.write_all(&cache)
        })
    }

    fn resume(store: Store, mut index: Index) -> Result<Self, LogError> {
        index.graph.reindex();
        let mut replica = Self::over(store, index);
        for at in replica.index.controls.clone() {
            let entry = replica.read(at)?;
            let content = replica.index.content(&entry)?;
            replica.index.trust(&entry, content);
        }
        Ok(replica)
    }
}

fn decode(cache: &[u8], fingerprint: &Fingerprint) -> Option<Index> {
    let (checksum, cache) = cache.split_first_chunk()?;
    let ((version, filed_under), index) = codec::decode_prefix::<(u32, Fingerprint)>(cache).ok()?;
    let valid = version == VERSION
        && filed_under == *fingerprint
        && crc32fast::hash(cache).to_le_bytes() == *checksum;
    valid.then(|| codec::decode(index).ok())?
}
