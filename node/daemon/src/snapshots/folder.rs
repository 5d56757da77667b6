//! Puts a snapshot's files into the config folder, three-way and file by file.
//!
//! A file is replaced or removed only while it still is as the *base* has it. Nothing is written or
//! removed through a link, and the paths of a [`Source`] stay within the layers.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, ErrorKind, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use agents_log::files;
use agents_profiles::{File, Source};
use agents_shared::Digest;
use fs_err::os::unix::fs::OpenOptionsExt;

/// A hash of each file's bytes and mode, by its path.
pub(crate) type Manifest = BTreeMap<String, Digest>;

/// What a file is called while it is written. Hidden files are no part of a layer.
const INCOMING: &str = ".incoming";

pub(crate) struct Folder<'a> {
    root: &'a Path,
}

impl<'a> Folder<'a> {
    pub(crate) fn at(root: &'a Path) -> Self {
        Self { root }
    }

    /// Brings `base` and the folder as near to `source` as local edits allow.
    pub(super) fn merge(&self, base: &mut Manifest, source: &Source) -> io::Result<()> {
        let published = manifest(source);
        let mut changed = differing(base, &published);
        // A file may have to make way for a folder of its name, or a folder for a file.
        changed.sort_by_key(|path| published.contains_key(path));
        for path in &changed {
            let is_untouched = || Ok(self.is_plain(path)? && self.has(path, base)?);
            match source.files().get(path) {
                _ if !is_untouched()? => {}
                Some(file) => self.replace(path, file, is_untouched)?,
                None => self.remove(path)?,
            }
        }
        self.agree(base, &published)
    }

    /// Notes in `base` each file that the folder has as `published` does.
    pub(super) fn agree(&self, base: &mut Manifest, published: &Manifest) -> io::Result<()> {
        for path in differing(base, published) {
            match published.get(&path) {
                _ if !self.has(&path, published)? => {}
                Some(hash) => _ = base.insert(path, *hash),
                None => _ = base.remove(&path),
            }
        }
        Ok(())
    }

    /// The paths at which the folder differs from `published`. Files that were added are found only
    /// while the whole folder can be read.
    pub(crate) fn edits(&self, published: &Manifest) -> io::Result<BTreeSet<String>> {
        let local = Source::read(self.root).unwrap_or_default();
        let mut edits = BTreeSet::new();
        for path in published.keys().chain(local.files().keys()) {
            if !self.has(path, published)? {
                edits.insert(path.clone());
            }
        }
        Ok(edits)
    }

    /// Moves what is at `path`, or in the way of it, below `aside`, so that a merge fills its place.
    pub(crate) fn clear(&self, base: &mut Manifest, path: &str, aside: &Path) -> io::Result<()> {
        let gone = self.obstacle(path)?.unwrap_or(path.into());
        let (from, to) = (self.root.join(&gone), aside.join(&gone));
        if from.symlink_metadata().is_ok() {
            files::create_dir(to.parent().unwrap_or(aside))?;
            fs_err::rename(&from, &to)?;
            files::sync_parent(&to)?;
        }
        base.retain(|path, _| !Path::new(path).starts_with(&gone));
        Ok(())
    }

    /// Whether the file at `path`, or its absence, is as in `manifest`.
    fn has(&self, path: &str, manifest: &Manifest) -> io::Result<bool> {
        let (file, expected) = (self.root.join(path), manifest.get(path));
        // A link that leads nowhere, or a file in place of a folder, is no file either.
        let Some(found) = file.metadata().ok().filter(|it| it.is_file()) else {
            return Ok(expected.is_none());
        };
        if expected.is_none() || found.len() > Source::MAX_BYTES as u64 {
            return Ok(false);
        }
        let executable = found.permissions().mode() & 0o100 != 0;
        Ok(expected == Some(&hash(&File { bytes: fs_err::read(file)?, executable })))
    }

    fn is_plain(&self, path: &str) -> io::Result<bool> {
        Ok(self.obstacle(path)?.is_none())
    }

    /// The first part of `path` that is there, and is no plain folder or, at its end, no plain file.
    fn obstacle(&self, path: &str) -> io::Result<Option<PathBuf>> {
        let mut part = PathBuf::new();
        for name in Path::new(path) {
            part.push(name);
            let Some(found) =
                files::absent_is_fine(fs_err::symlink_metadata(self.root.join(&part)))?
            else {
                break;
            };
            if !(if part == Path::new(path) { found.is_file() } else { found.is_dir() }) {
                return Ok(Some(part));
            }
        }
        Ok(None)
    }

    /// Asks `is_untouched` once more at the last moment, since syncing takes long enough for a save.
    fn replace(
        &self,
        path: &str,
        file: &File,
        is_untouched: impl Fn() -> io::Result<bool>,
    ) -> io::Result<()> {
        let target = self.root.join(path);
        let incoming = target.with_file_name(INCOMING);
        files::create_dir(target.parent().unwrap_or(self.root))?;
        files::absent_is_fine(fs_err::remove_file(&incoming))?;
        let mode = if file.executable { 0o700 } else { 0o600 };
        let mut new =
            fs_err::OpenOptions::new().write(true).create_new(true).mode(mode).open(&incoming)?;
        new.write_all(&file.bytes).and_then(|()| new.sync_all())?;
        match is_untouched()? {
            true => fs_err::rename(&incoming, &target).and_then(|()| files::sync_parent(&target)),
            false => fs_err::remove_file(&incoming),
        }
    }

    /// The folders that this leaves empty go too.
    fn remove(&self, path: &str) -> io::Result<()> {
        let mut removed = self.root.join(path);
        fs_err::remove_file(&removed)?;
        while let Some(folder) = removed.parent().filter(|folder| *folder != self.root) {
            match fs_err::remove_dir(folder) {
                Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => break,
                other => other?,
            }
            removed.pop();
        }
        files::sync_parent(&removed)
    }
}

pub(super) fn manifest(source: &Source) -> Manifest {
    source.files().iter().map(|(path, file)| (path.clone(), hash(file))).collect()
}

/// The paths that the two do not have alike, in order.
pub(super) fn differing(one: &Manifest, other: &Manifest) -> Vec<String> {
    let paths: BTreeSet<_> = one.keys().chain(other.keys()).collect();
    paths.into_iter().filter(|path| one.get(*path) != other.get(*path)).cloned().collect()
}

fn hash(file: &File) -> Digest {
    Digest::derive("agents config file v1", &agents_shared::codec::encode(file))
}
