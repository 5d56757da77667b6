//! Bundles that were unpacked for earlier jobs: a folder for each, with a git pack and its index.
//!
//! A job gets hard links to the packs of its own bundles. So it sees no other repository, and the cache
//! can lose anything at any time without harm to a running job or a clone that was kept.

use std::{
    io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use agents_crdt::job::{Bundle, Repository};
use agents_log::{
    blob::{Blob, Blobs},
    files,
};
use agents_shared::{Digest, codec, limits};
use tempfile::TempDir;

use crate::repository::{Bare, RepositoryError};

/// git finds a pack by its index, so that comes last.
const PARTS: [&str; 2] = ["pack", "idx"];

#[derive(Clone)]
pub(crate) struct Cache(PathBuf);

impl Cache {
    /// It lies among the projects' caches, which an erasure clears.
    pub(crate) fn among(caches: &Path) -> Self {
        Self(caches.join("repositories"))
    }

    /// Makes a bare repository in `dir` with all that a job was sent.
    pub(super) fn fill(
        &self,
        dir: &Path,
        repository: &Repository,
        blobs: &Blobs,
    ) -> Result<(), RepositoryError> {
        let history = Bare::new(dir, &repository.commit, None)?;
        let unpack = |blob: &Blob| {
            let pack = format!("objects/pack/{}.pack", name(blob));
            history.git().unbundle(blobs.read(blob)?, &[&pack]).map(|()| dir.join(pack))
        };
        let mut staged = Vec::new();
        for Bundle { tip, blob } in &repository.bundles {
            let name = name(blob);
            if self.lend(&name, &dir.join("objects/pack")).is_err() {
                let pack = unpack(blob)?;
                // No later job builds on uncommitted changes.
                if *tip != repository.commit || repository.head.as_ref() == Some(tip) {
                    staged.push((self.stage(&pack)?, name));
                }
            }
        }
        repository.progress.iter().try_for_each(|work| unpack(&work.bundle).map(drop))?;

        // The job need not wait for the disk.
        if !staged.is_empty() {
            let cache = self.clone();
            std::thread::Builder::new().spawn(move || {
                let kept = staged.into_iter().try_for_each(|(it, name)| cache.publish(it, &name));
                kept.and_then(|()| cache.trim(limits::REPOSITORY_CACHE))
                    .inspect_err(|error| tracing::warn!(%error, "cannot cache a repository"))
            })?;
        }
        Ok(())
    }

    fn lend(&self, name: &str, to: &Path) -> io::Result<()> {
        let (folder, pack) = (self.0.join(name), to.join(name));
        std::fs::File::open(&folder)?.set_modified(SystemTime::now())?;
        let lent = PARTS.iter().try_for_each(|it| link(&folder.join(it), &pack.with_extension(it)));
        lent.inspect_err(|_| {
            PARTS.iter().for_each(|it| _ = std::fs::remove_file(pack.with_extension(it)))
        })
    }

    fn stage(&self, pack: &Path) -> io::Result<TempDir> {
        fs_err::create_dir_all(&self.0)?;
        let folder = tempfile::tempdir_in(&self.0)?;
        PARTS.iter().try_for_each(|it| link(&pack.with_extension(it), &folder.path().join(it)))?;
        Ok(folder)
    }

    /// A folder gets its name only once it is whole and on disk.
    fn publish(&self, staged: TempDir, name: &str) -> io::Result<()> {
        PARTS.iter().try_for_each(|it| fs_err::File::open(staged.path().join(it))?.sync_all())?;
        // This fails if another job was quicker.
        let _ = std::fs::rename(staged.path(), self.0.join(name));
        Ok(())
    }

    /// Removes what no job has used for long, and what was used least lately beyond `room` bytes.
    fn trim(&self, mut room: u64) -> io::Result<()> {
        let mut folders = Vec::new();
        for folder in files::absent_is_fine(fs_err::read_dir(&self.0))?.into_iter().flatten() {
            let folder = folder?.path();
            let size = |part| folder.join(part).metadata().map_or(0, |file| file.len());
            let used = folder.metadata().and_then(|it| it.modified()).ok();
            let idle = used.and_then(|used| used.elapsed().ok()).unwrap_or_default();
            folders.push((idle, PARTS.map(size).iter().sum::<u64>(), folder));
        }
        folders.sort();
        for (idle, size, folder) in folders {
            if size <= room && idle < Duration::from_millis(limits::JOB_INPUT_RETENTION) {
                room -= size;
            } else {
                files::absent_is_fine(fs_err::remove_dir_all(folder))?;
            }
        }
        Ok(())
    }
}

/// Covers the blob's key, so that naming a blob is not enough to get its content.
fn name(blob: &Blob) -> String {
    Digest::derive("agents unpacked bundle v1", &codec::encode(blob)).to_string()
}

fn link(from: &Path, to: &Path) -> io::Result<()> {
    std::fs::hard_link(from, to).or_else(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => Ok(()),
        _ => fs_err::copy(from, to).map(drop),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_used_least_lately_goes_first_and_stays_with_whoever_has_it() -> io::Result<()> {
        let dir = tempfile::tempdir()?;
        let (cache, job) = (Cache::among(dir.path()), tempfile::tempdir_in(dir.path())?);
        for (name, days) in [("stale", 31), ("used", 3), ("old", 2), ("new", 1)] {
            let pack = dir.path().join(name).with_extension("pack");
            PARTS.iter().try_for_each(|it| fs_err::write(pack.with_extension(it), [0; 50]))?;
            cache.publish(cache.stage(&pack)?, name)?;
            let then = SystemTime::now() - Duration::from_millis(days * limits::DAY);
            std::fs::File::open(cache.0.join(name))?.set_modified(then)?;
        }
        cache.lend("used", job.path())?;
        let held = || ["stale", "used", "old", "new"].map(|name| cache.0.join(name).exists());
        cache.trim(1000)?;
        assert_eq!(held(), [false, true, true, true]);
        cache.trim(250)?;
        assert_eq!(held(), [false, true, false, true]);
        cache.trim(0)?;
        assert_eq!(fs_err::read(job.path().join("used.pack"))?, [0; 50]);
        Ok(())
    }
}
