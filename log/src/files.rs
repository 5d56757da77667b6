//! Small files that must be whole after a power cut, and private to their owner.

use std::{
    io::{self, BufWriter, Write},
    os::{
        fd::AsRawFd,
        unix::fs::{DirBuilderExt, MetadataExt},
    },
    path::Path,
};

use serde::{Deserialize, Serialize};

/// The shortest `sun_path` among Unix systems.
const SOCKET_PATH_LIMIT: usize = 104;

/// Calls `bind_or_connect` with a path to `socket` that fits in a socket address.
pub fn with_socket<T>(
    socket: &Path,
    bind_or_connect: impl FnOnce(&Path) -> io::Result<T>,
) -> io::Result<T> {
    match socket.parent().zip(socket.file_name()) {
        Some((folder, name)) if socket.as_os_str().len() >= SOCKET_PATH_LIMIT => {
            let folder = std::fs::File::open(folder)?;
            bind_or_connect(
                Path::new(&format!("/proc/self/fd/{}", folder.as_raw_fd())).join(name).as_ref(),
            )
        }
        _ => bind_or_connect(socket),
    }
}

/// Creates a folder and its parents, closed to other users.
pub fn create_dir(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    create_dir(parent(path))?;
    let created = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(path);
    created.map_err(|error| {
        io::Error::new(error.kind(), format!("failed to create `{}`: {error}", path.display()))
    })?;
    sync_parent(path)
}

/// Replaces the file at `path` with `bytes`, or leaves it as it was.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

/// Like [`write`], for content that is streamed.
pub fn write_with<T, E: From<io::Error>>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T, E>,
) -> Result<T, E> {
    let mut file = scratch(parent(path))?;
    let mut writer = BufWriter::with_capacity(256 << 10, &mut file);
    let value = fill(&mut writer)?;
    writer.flush()?;
    drop(writer);
    publish(file, path)?;
    Ok(value)
}

/// The content of a file that may not exist.
pub fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    absent_is_fine(fs_err::read(path))
}

/// Turns "not found" into `None`.
pub fn absent_is_fine<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Makes the creation, renaming or removal of `path` durable.
pub fn sync_parent(path: &Path) -> io::Result<()> {
    fs_err::File::open(parent(path))?.sync_all()
}

/// Removes the half-written files that a crash left in `dir`. They may hold what is erased later.
pub fn sweep(dir: &Path) -> io::Result<()> {
    for file in fs_err::read_dir(dir)? {
        let file = file?;
        if file.file_name().as_encoded_bytes().starts_with(SCRATCH.as_bytes()) {
            fs_err::remove_file(file.path())?;
        }
    }
    Ok(())
}

const SCRATCH: &str = ".writing-";

pub(crate) fn scratch(dir: &Path) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().prefix(SCRATCH).tempfile_in(dir)
}

pub(crate) fn publish(file: tempfile::NamedTempFile, path: &Path) -> io::Result<()> {
    file.as_file().sync_all()?;
    file.persist(path)?;
    sync_parent(path)
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Changes whenever a file is written, replaced or copied. A cache that is filed under its source's
/// fingerprint is thereby dropped when anyone else has touched the source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    inode: u64,
    size: u64,
    changed: (i64, i64),
}

impl Fingerprint {
    /// The fingerprint of the file at `path`.
    pub fn of(path: &Path) -> io::Result<Self> {
        let file = fs_err::metadata(path)?;
        Ok(Self {
            inode: file.ino(),
            size: file.size(),
            changed: (file.ctime(), file.ctime_nsec()),
        })
    }
}
