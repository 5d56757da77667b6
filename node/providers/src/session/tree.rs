//! Files below one folder, reached without following a link, however the folder changes meanwhile.

use std::{
    cell::Cell,
    fs::File,
    io::{self, Write},
    os::fd::OwnedFd,
    path::{Path, PathBuf},
};

use rustix::{
    fs::{AtFlags, Dir, FileType, Mode, OFlags, mkdirat, open, openat, renameat, statat},
    io::Errno,
};

/// How many names one tree may be asked to list, in all.
const NAMES: usize = 2_000_000;

pub(crate) struct Tree {
    root: PathBuf,
    /// Where only its user writes, links to folders are that user's own arrangement.
    is_trusted: bool,
    listed: Cell<usize>,
}

impl Tree {
    pub(crate) fn new(root: PathBuf, is_trusted: bool) -> Self {
        Self { root, is_trusted, listed: Cell::new(0) }
    }

    /// The folder itself, if only its user writes there.
    pub(super) fn trusted_root(&self) -> Option<&Path> {
        self.is_trusted.then_some(&self.root)
    }

    /// The names in a folder, in order, each with whether it may be a folder itself.
    pub(super) fn list(&self, dir: &Path) -> io::Result<Vec<(String, bool)>> {
        let Some(folder) = present(self.folder(dir, false))? else { return Ok(Vec::new()) };
        let mut names = Vec::new();
        for entry in Dir::read_from(&folder)? {
            let entry = entry?;
            if self.listed.replace(self.listed.get() + 1) > NAMES {
                return Err(io::Error::other("the agent's folder holds too many files"));
            }
            let Ok(name) = entry.file_name().to_str() else { continue };
            let kind = match entry.file_type() {
                FileType::Unknown => statat(&folder, name, AtFlags::SYMLINK_NOFOLLOW)
                    .map_or(FileType::Unknown, |stat| FileType::from_raw_mode(stat.st_mode)),
                kind => kind,
            };
            if !name.starts_with('.') {
                names.push((name.to_owned(), kind != FileType::RegularFile));
            }
        }
        names.sort();
        Ok(names)
    }

    /// Opens a regular file. Anything else counts as absent.
    pub(crate) fn file(&self, path: &Path) -> io::Result<Option<File>> {
        let (dir, name) = split(path)?;
        let flags =
            OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        let opened =
            self.folder(dir, false).and_then(|dir| openat(dir, name, flags, Mode::empty()));
        Ok(present(opened)?
            .map(File::from)
            .filter(|file| file.metadata().is_ok_and(|it| it.is_file())))
    }

    /// Writes a whole file or none, for its owner alone.
    pub(crate) fn write(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        let (dir, name) = split(path)?;
        std::fs::create_dir_all(&self.root)?;
        let (dir, partial) = (self.folder(dir, true)?, format!(".partial-{}", std::process::id()));
        let flags = OFlags::WRONLY
            | OFlags::CREATE
            | OFlags::TRUNC
            | OFlags::NOFOLLOW
            | OFlags::NONBLOCK
            | OFlags::CLOEXEC;
        File::from(openat(&dir, &partial, flags, Mode::RUSR | Mode::WUSR)?).write_all(content)?;
        Ok(renameat(&dir, &partial, &dir, name)?)
    }

    fn folder(&self, path: &Path, create: bool) -> Result<OwnedFd, Errno> {
        let mut flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let root = open(&self.root, flags, Mode::empty())?;
        flags.set(OFlags::NOFOLLOW, !self.is_trusted);
        path.iter().try_fold(root, |dir, name| {
            match create.then(|| mkdirat(&dir, name, Mode::RWXU)) {
                Some(Err(error)) if error != Errno::EXIST => Err(error),
                _ => openat(dir, name, flags, Mode::empty()),
            }
        })
    }
}

fn split(path: &Path) -> io::Result<(&Path, &std::ffi::OsStr)> {
    path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidFilename.into())
}

/// A link gives `LOOP` or `NOTDIR`, and a socket `NXIO`.
fn present(opened: Result<OwnedFd, Errno>) -> io::Result<Option<OwnedFd>> {
    match opened {
        Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP | Errno::NXIO) => Ok(None),
        other => Ok(Some(other?)),
    }
}
