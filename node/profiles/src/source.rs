//! The part of the config folder that is published, in memory.
//!
//! Every path of a [`Source`] stays below a layer's folder, whether it was read from a disk or
//! decoded from the log.

use std::{collections::BTreeMap, os::unix::fs::PermissionsExt, path::Path};

use agents_shared::Digest;
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::{Mistake, mistake::line_at};

/// The layers' files, by their path below the config folder.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<String, File>", into = "BTreeMap<String, File>")]
pub struct Source(BTreeMap<String, File>);

/// One file's content.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    /// Its bytes, as they were saved.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// Whether it can be run.
    pub executable: bool,
}

impl Source {
    /// The folders that hold layers. Nothing else in the config folder is read or published.
    pub const FOLDERS: [&str; 3] = ["global", "profiles", "projects"];
    /// Files in all layers.
    pub const MAX_FILES: usize = 4096;
    /// Bytes in all of them.
    pub const MAX_BYTES: usize = 16 << 20;

    /// Reads the layers below `config`, without hidden files and editors' backups. A folder that is
    /// not there is empty.
    pub fn read(config: &Path) -> Result<Self, Mistake> {
        let (mut files, mut bytes) = (BTreeMap::new(), 0);
        let name = |path: &Path| path.strip_prefix(config).unwrap_or(path).display().to_string();
        for folder in Self::FOLDERS.map(|folder| config.join(folder)) {
            if folder.symlink_metadata().is_err_and(|it| it.kind() == std::io::ErrorKind::NotFound)
            {
                continue;
            }
            let is_wanted = |entry: &DirEntry| !is_litter(&entry.file_name().to_string_lossy());
            for entry in
                WalkDir::new(&folder).follow_links(true).into_iter().filter_entry(is_wanted)
            {
                let entry = entry.map_err(|error| {
                    Mistake::new(&name(error.path().unwrap_or(&folder)), &error)
                })?;
                let name = name(entry.path());
                if let Some(file) = read_entry(config, &entry, &name, Self::MAX_BYTES - bytes)? {
                    bytes += file.bytes.len();
                    files.insert(name.clone(), file);
                }
                if files.len() > Self::MAX_FILES {
                    return Err(too_large(&name));
                }
            }
        }
        files.try_into()
    }

    /// The files, in the order of their paths.
    pub fn files(&self) -> &BTreeMap<String, File> {
        &self.0
    }

    /// Whether there is no file at all.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A name for exactly these paths, bytes and modes.
    pub fn hash(&self) -> Digest {
        let mut hasher = blake3::Hasher::new_derive_key("agents config source 1");
        for (path, file) in &self.0 {
            for part in [path.as_bytes(), &file.bytes] {
                hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
            }
            hasher.update(&[file.executable.into()]);
        }
        Digest(hasher.finalize().into())
    }

    /// The files below `folder`, by their path from there.
    pub(crate) fn below(&self, folder: &str) -> impl Iterator<Item = (&str, &File)> + use<'_> {
        let prefix = format!("{folder}/");
        let files = self.0.range(prefix.clone()..);
        files.map_while(move |(path, file)| Some((path.strip_prefix(&prefix)?, file)))
    }

    /// A file's text, without a byte order mark and with Unix line ends.
    pub(crate) fn text(&self, path: &str) -> Result<Option<String>, Mistake> {
        let Some(file) = self.0.get(path) else { return Ok(None) };
        let text = String::from_utf8_lossy(&file.bytes);
        // UTF-16 without a byte order mark passes for UTF-8 with many NULs.
        let broken = str::from_utf8(&file.bytes).err().map(|error| error.valid_up_to());
        if let Some(offset) = broken.or(text.find('\0')) {
            let mistake =
                Mistake::new(path, "this is not UTF-8 text").on_line(line_at(&text, offset));
            return Err(mistake.with_hint("save the file as UTF-8"));
        }
        Ok(Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")))
    }
}

impl TryFrom<BTreeMap<String, File>> for Source {
    type Error = Mistake;

    fn try_from(files: BTreeMap<String, File>) -> Result<Self, Mistake> {
        let mut bytes = 0;
        for (count, (path, file)) in files.iter().enumerate() {
            check_path(path)?;
            if let Some((end, _)) =
                path.match_indices('/').find(|it| files.contains_key(&path[..it.0]))
            {
                return Err(Mistake::new(&path[..end], "this is both a file and a folder"));
            }
            bytes += file.bytes.len();
            if count >= Self::MAX_FILES || bytes > Self::MAX_BYTES {
                return Err(too_large(path));
            }
        }
        Ok(Self(files))
    }
}

impl From<Source> for BTreeMap<String, File> {
    fn from(source: Source) -> Self {
        source.0
    }
}

impl From<String> for File {
    fn from(text: String) -> Self {
        Self { bytes: text.into(), executable: false }
    }
}

/// `None` for a folder.
fn read_entry(
    config: &Path,
    entry: &DirEntry,
    name: &str,
    room: usize,
) -> Result<Option<File>, Mistake> {
    let failed = |error: std::io::Error| Mistake::new(name, error);
    let real = |path: &Path| path.canonicalize().map_err(failed);
    // A link in a downloaded skill could otherwise publish any file of the user's.
    if entry.path_is_symlink() {
        let target = real(entry.path())?;
        let root = real(config)?;
        if !Source::FOLDERS.iter().any(|folder| target.starts_with(root.join(folder))) {
            let hint = "copy its target here; the config folder as a whole may be a link";
            return Err(Mistake::new(name, "this link leads out of the layers").with_hint(hint));
        }
        let mut within = target.iter().skip(root.iter().count());
        if within.any(|part| is_litter(&part.to_string_lossy())) {
            let hint = "hidden files are never published; copy it here if this one should be";
            return Err(Mistake::new(name, "this link leads to a hidden file").with_hint(hint));
        }
    }
    if entry.file_type().is_dir() {
        return Ok(None);
    }
    if !entry.file_type().is_file() || entry.path().to_str().is_none() {
        return Err(Mistake::new(name, "this is not a plain file with a name in UTF-8"));
    }
    let metadata = entry.path().metadata().map_err(failed)?;
    if metadata.len() > room as u64 {
        return Err(too_large(name));
    }
    let executable = metadata.permissions().mode() & 0o100 != 0;
    Ok(Some(File { bytes: std::fs::read(entry.path()).map_err(failed)?, executable }))
}

fn check_path(path: &str) -> Result<(), Mistake> {
    let is_plain = |part: &str| {
        (1..=255).contains(&part.len()) && !is_litter(part) && !part.contains(char::is_control)
    };
    let is_in_layers = path.split_once('/').is_some_and(|(top, _)| Source::FOLDERS.contains(&top));
    if is_in_layers && path.len() <= 1024 && path.split('/').all(is_plain) {
        return Ok(());
    }
    Err(Mistake::new(path, "this is not a plain path in a layer").with_hint("rename or remove it"))
}

/// What editors, merges, Python and Windows leave beside a file.
fn is_litter(name: &str) -> bool {
    name.starts_with('.')
        || (name.starts_with('#') && name.ends_with('#'))
        || ["~", ".bak", ".orig", ":Zone.Identifier"].iter().any(|end| name.ends_with(end))
        || ["__pycache__", "Thumbs.db", "desktop.ini"].contains(&name)
}

fn too_large(path: &str) -> Mistake {
    let (files, mib) = (Source::MAX_FILES, Source::MAX_BYTES >> 20);
    Mistake::new(path, format!("the layers hold more than {files} files or {mib} MiB"))
        .with_hint("move what is large out of the config folder")
}
