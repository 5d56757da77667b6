//! The relay's folder.
//!
//! ```text
//! key             the mailbox's endpoint key
//! url             the address that tickets name
//! passes/HASH     empty, or the id of the space that first showed the pass
//! spaces/ID/      that space's log and blobs
//! ```
//!
//! Passes are plain files so that `invite` works beside a running relay.

use std::{io, path::PathBuf};

use agents_log::{
    files,
    net::{Pass, RelayTicket, RelayUrl},
};
use agents_shared::{Digest, SecretKey, SpaceId};
use parking_lot::Mutex;

/// Why the folder cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum DataError {
    /// The disk refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Two relays would corrupt each other's logs.
    #[error("another relay is serving {}; stop it, or give this one a folder of its own", .0.display())]
    InUse(PathBuf),
    /// The address for tickets is not known.
    #[error("no relay has served {} yet; start `agents-relay serve` with this folder first", .0.display())]
    NeverServed(PathBuf),
    /// The key or the address does not parse.
    #[error("{} is damaged; restore it, or remove it and hand out new tickets", .0.display())]
    Damaged(PathBuf),
}

/// The folder.
#[derive(Debug)]
pub struct Data {
    dir: PathBuf,
    binding: Mutex<()>,
}

impl Data {
    /// Touches nothing yet.
    pub fn at(dir: PathBuf) -> Self {
        Self { dir, binding: Mutex::new(()) }
    }

    /// Makes a ticket that admits one space.
    pub fn invite(&self) -> Result<RelayTicket, DataError> {
        let url = files::read_if_present(&self.dir.join("url"))?
            .ok_or_else(|| DataError::NeverServed(self.dir.clone()))?;
        let url = String::from_utf8_lossy(&url)
            .trim()
            .parse()
            .map_err(|_| DataError::Damaged(self.dir.join("url")))?;
        let mailbox = iroh::SecretKey::from_bytes(self.key()?.expose()).public();
        let pass = Pass(Digest::random(&mut rand::rng()));
        files::write(&self.pass_path(&pass), b"")?;
        Ok(RelayTicket { url, mailbox, pass })
    }

    /// Prepares the folder for serving. It is this process's alone for as long as the file is held.
    pub(crate) fn claim(&self) -> Result<std::fs::File, DataError> {
        files::create_dir(&self.dir.join("passes"))?;
        let lock = fs_err::File::create(self.dir.join("lock"))?.into_file();
        lock.try_lock().map_err(|_| DataError::InUse(self.dir.clone()))?;
        if !self.dir.join("key").exists() {
            files::write(&self.dir.join("key"), SecretKey::generate(&mut rand::rng()).expose())?;
        }
        Ok(lock)
    }

    pub(crate) fn key(&self) -> Result<SecretKey, DataError> {
        let path = self.dir.join("key");
        fs_err::read(&path)?
            .try_into()
            .map(SecretKey::from_bytes)
            .map_err(|_| DataError::Damaged(path))
    }

    pub(crate) fn publish_url(&self, url: &RelayUrl) -> io::Result<()> {
        let (path, line) = (self.dir.join("url"), format!("{url}\n").into_bytes());
        // A relay whose disk is full must still start, to serve what it has.
        if files::read_if_present(&path)?.as_ref() == Some(&line) {
            Ok(())
        } else {
            files::write(&path, &line)
        }
    }

    pub(crate) fn knows(&self, pass: &Pass) -> bool {
        self.pass_path(pass).exists()
    }

    /// Whether `pass` admits `space`. An unused pass is bound to it for good.
    pub(crate) fn admits(&self, pass: &Pass, space: &SpaceId) -> io::Result<bool> {
        let _one_at_a_time = self.binding.lock();
        match files::read_if_present(&self.pass_path(pass))? {
            Some(bound) if bound.is_empty() => {
                files::write(&self.pass_path(pass), space.to_string().as_bytes()).map(|()| true)
            }
            bound => Ok(bound == Some(space.to_string().into_bytes())),
        }
    }

    pub(crate) fn space_dir(&self, space: &SpaceId) -> PathBuf {
        self.dir.join("spaces").join(space.to_string())
    }

    pub(crate) fn spaces(&self) -> io::Result<Vec<SpaceId>> {
        let folders =
            files::absent_is_fine(fs_err::read_dir(self.dir.join("spaces")))?.into_iter().flatten();
        Ok(folders.filter_map(|folder| folder.ok()?.file_name().to_str()?.parse().ok()).collect())
    }

    fn pass_path(&self, pass: &Pass) -> PathBuf {
        self.dir.join("passes").join(pass.hash().to_string())
    }
}
