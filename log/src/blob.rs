//! Large things, kept beside the log: sealed under a key of their own and named by their hash.
//!
//! The key travels in the sealed event that refers to the blob, so erasing the event is enough to make
//! any stray copy unreadable.

use std::{
    collections::BTreeSet,
    io::{self, Read, Write},
    path::PathBuf,
    time::Duration,
};

use agents_shared::{BlobId, Millis, SecretKey, limits};
use fs_err::{File, os::unix::fs::OpenOptionsExt};
use rand::CryptoRng;
use serde::{Deserialize, Serialize};

use crate::{
    BlobRef, Replica, files,
    stream::{Opener, Sealer},
};

/// How long a blob that no entry names is kept. Its entry may be about to be written.
const GRACE: Duration = Duration::from_millis(limits::DAY);

/// All that is needed to fetch and open a blob.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Blob {
    /// The hash of the sealed bytes.
    pub id: BlobId,
    /// Their number.
    pub size: u64,
    /// What opens them.
    pub key: SecretKey,
}

impl Blob {
    /// How a header names it.
    pub fn reference(&self, keep_until: Option<Millis>) -> BlobRef {
        BlobRef { id: self.id, size: self.size, keep_until }
    }
}

/// A folder of blobs.
#[derive(Debug, Clone)]
pub struct Blobs {
    dir: PathBuf,
}

impl Blobs {
    /// Opens or creates the folder.
    pub fn open(dir: PathBuf) -> io::Result<Self> {
        files::create_dir(&dir)?;
        files::sweep(&dir)?;
        Ok(Self { dir })
    }

    /// Whether the whole blob is here.
    pub fn has(&self, id: &BlobId) -> bool {
        self.path(id).exists()
    }

    /// Where the sealed bytes are, if they are here.
    pub fn path(&self, id: &BlobId) -> PathBuf {
        self.dir.join(id.to_string())
    }

    /// Seals and durably stores all of `plain`.
    pub fn add(&self, rng: &mut impl CryptoRng, plain: impl Read) -> io::Result<Blob> {
        let (key, mut file) = (SecretKey::generate(rng), files::scratch(&self.dir)?);
        let mut sealer = Sealer::new(key.clone(), &mut file);
        io::copy(&mut plain.take(limits::BLOB), &mut sealer)?;
        sealer.finish()?;
        let (id, size) = (hash(file.reopen()?)?, file.as_file().metadata()?.len());
        if size > limits::BLOB {
            return Err(io::Error::new(
                io::ErrorKind::FileTooLarge,
                "it is larger than the 16 GiB that a blob may hold",
            ));
        }
        files::publish(file, &self.path(&id))?;
        Ok(Blob { id, size, key })
    }

    /// Reads a blob's plain bytes.
    pub fn read(&self, blob: &Blob) -> io::Result<impl Read + use<>> {
        Ok(Opener::new(blob.key.clone(), File::open(self.path(&blob.id))?))
    }

    /// Removes the blob if it no longer matches its name, so that it is fetched again.
    /// Returns whether it was intact.
    pub fn check(&self, id: &BlobId) -> io::Result<bool> {
        let intact = hash(File::open(self.path(id))?)? == *id;
        if !intact {
            fs_err::remove_file(self.path(id))?;
        }
        Ok(intact)
    }

    /// Starts or resumes receiving a blob.
    pub fn receive(&self, id: BlobId, size: u64) -> io::Result<Incoming> {
        let path = self.path(&id);
        let file = fs_err::OpenOptions::new()
            .append(true)
            .create(true)
            .mode(0o600)
            .open(path.with_extension("part"))?;
        file.file().try_lock().map_err(|_| {
            io::Error::new(io::ErrorKind::ResourceBusy, "the blob is already arriving")
        })?;
        Ok(Incoming { received: file.metadata()?.len().min(size), id, file, path })
    }

    /// Whether any blob is being received at this moment.
    pub fn is_receiving(&self) -> bool {
        let files =
            std::fs::read_dir(&self.dir).into_iter().flatten().flatten().map(|file| file.path());
        let mut parts =
            files.filter(|path| path.extension().is_some_and(|extension| extension == "part"));
        parts
            .any(|part| std::fs::File::open(part).is_ok_and(|part| part.try_lock_shared().is_err()))
    }

    /// Bytes on disk.
    pub fn size(&self) -> io::Result<u64> {
        // A file may be renamed or collected while the folder is read.
        Ok(fs_err::read_dir(&self.dir)?
            .filter_map(|file| file.ok()?.metadata().ok())
            .map(|file| file.len())
            .sum())
    }

    /// Removes the blobs of erased entries, those past their time, and those that nothing has named
    /// for a day.
    pub fn collect(&self, replica: &Replica, now: Millis) -> io::Result<()> {
        let kept = replica.blobs(now);
        let named = replica
            .named_blobs()
            .iter()
            .filter(|(at, _)| replica.graph().counts(*at) || replica.is_erased(*at));
        let named: BTreeSet<_> = named.map(|(_, blob)| blob.id).collect();
        for file in fs_err::read_dir(&self.dir)? {
            let path = file?.path();
            let id = path.file_stem().and_then(|name| name.to_str()?.parse::<BlobId>().ok());
            let Some(id) = id.filter(|id| !kept.contains_key(id)) else { continue };
            let age = || fs_err::metadata(&path).ok()?.modified().ok()?.elapsed().ok();
            if named.contains(&id) || age().is_some_and(|age| age > GRACE) {
                files::absent_is_fine(fs_err::remove_file(&path))?;
            }
        }
        Ok(())
    }
}

/// A blob that is arriving. What was written survives a broken connection or a restart.
pub struct Incoming {
    id: BlobId,
    received: u64,
    file: File,
    path: PathBuf,
}

impl Incoming {
    /// How many bytes are here, which is where the sender should go on.
    pub fn received(&self) -> u64 {
        self.received
    }

    /// Checks the hash and makes the blob durable. Wrong bytes are thrown away.
    pub fn finish(self) -> io::Result<()> {
        if hash(File::open(self.file.path())?)? != self.id {
            fs_err::remove_file(self.file.path())?;
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "a blob does not match its hash",
            ));
        }
        self.file.sync_all()?;
        fs_err::rename(self.file.path(), &self.path)?;
        files::sync_parent(&self.path)
    }
}

impl Write for Incoming {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.received += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn hash(sealed: impl Read) -> io::Result<BlobId> {
    Ok(BlobId(blake3::Hasher::new().update_reader(sealed)?.finalize().into()))
}
