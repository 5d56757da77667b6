//! What the store needs of a file, so that a simulation can supply one that crashes on command.

use std::{
    io::{self, Write},
    path::PathBuf,
    sync::Arc,
};

use fs_err::os::unix::fs::{FileExt, OpenOptionsExt};
use parking_lot::Mutex;

use crate::files;

/// One file.
pub trait Disk: Send + Sync {
    /// Its length.
    fn size(&self) -> io::Result<u64>;
    /// Fills `buffer`.
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()>;
    /// Writes all of `bytes`.
    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()>;
    /// Cuts it off.
    fn truncate(&self, size: u64) -> io::Result<()>;
    /// Returns once everything written survives a power cut.
    fn sync(&self) -> io::Result<()>;
    /// Durably puts a new file in its place, or changes nothing. `fill` may read the old one.
    fn replace(
        &self,
        fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Arc<dyn Disk>>;
}

/// A real file.
pub struct FileDisk(fs_err::File);

impl FileDisk {
    /// Opens the file, or creates it durably.
    pub fn open(path: PathBuf) -> io::Result<Self> {
        let file = fs_err::OpenOptions::new()
            .read(true)
            .write(true)
            .create(true)
            .mode(0o600)
            .open(path)?;
        files::sync_parent(file.path())?;
        Ok(Self(file))
    }
}

impl Disk for FileDisk {
    fn size(&self) -> io::Result<u64> {
        Ok(self.0.metadata()?.len())
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        self.0.read_exact_at(buffer, offset)
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        self.0.write_all_at(bytes, offset)
    }

    fn truncate(&self, size: u64) -> io::Result<()> {
        self.0.set_len(size)
    }

    fn sync(&self) -> io::Result<()> {
        self.0.sync_data()
    }

    fn replace(
        &self,
        fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Arc<dyn Disk>> {
        let path = self.0.path();
        let replaced = files::write_with(path, fill);
        // Once the rename is done, appending to the old file would lose what is acknowledged.
        let current =
            Self::open(path.to_owned()).expect("the log can be opened again after a rewrite");
        let inode =
            |disk: &Self| disk.0.metadata().map(|file| std::os::unix::fs::MetadataExt::ino(&file));
        if inode(&current)? == inode(self)? {
            replaced?;
        }
        Ok(Arc::new(current))
    }
}

/// A file in memory that knows how much of itself was synced. Clones share it.
#[derive(Default, Clone)]
pub struct MemoryDisk(Arc<Mutex<Memory>>);

#[derive(Default)]
struct Memory {
    bytes: Vec<u8>,
    synced: usize,
}

impl MemoryDisk {
    /// A file with this content, all of it synced.
    pub fn holding(bytes: Vec<u8>) -> Self {
        Self(Arc::new(Mutex::new(Memory { synced: bytes.len(), bytes })))
    }

    /// Its content.
    pub fn bytes(&self) -> Vec<u8> {
        self.0.lock().bytes.clone()
    }

    /// How many bytes a power cut would be sure to leave.
    pub fn synced(&self) -> usize {
        self.0.lock().synced
    }
}

impl Disk for MemoryDisk {
    fn size(&self) -> io::Result<u64> {
        Ok(self.0.lock().bytes.len() as u64)
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let memory = self.0.lock();
        let range = offset as usize..offset as usize + buffer.len();
        buffer.copy_from_slice(memory.bytes.get(range).ok_or(io::ErrorKind::UnexpectedEof)?);
        Ok(())
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        let mut memory = self.0.lock();
        let mut cursor = io::Cursor::new(&mut memory.bytes);
        cursor.set_position(offset);
        cursor.write_all(bytes)
    }

    fn truncate(&self, size: u64) -> io::Result<()> {
        let mut memory = self.0.lock();
        memory.bytes.truncate(size as usize);
        memory.synced = memory.synced.min(size as usize);
        Ok(())
    }

    fn sync(&self) -> io::Result<()> {
        let mut memory = self.0.lock();
        memory.synced = memory.bytes.len();
        Ok(())
    }

    fn replace(
        &self,
        fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Arc<dyn Disk>> {
        let mut bytes = Vec::new();
        fill(&mut bytes)?;
        *self.0.lock() = Memory { synced: bytes.len(), bytes };
        Ok(Arc::new(self.clone()))
    }
}
