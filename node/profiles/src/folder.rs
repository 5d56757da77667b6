//! Brings a folder in line with a rendering, and loses nothing that someone else has written there.
//!
//! A ledger in the folder has what was rendered last. A file that matches it is ours to replace; any
//! other is moved aside first. Settings are merged instead.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{File, Rendering, merge};

const LEDGER: &str = ".agents-rendered.json";
const SET_ASIDE: &str = "set-aside";

/// A folder, and what should be in it.
#[derive(Debug)]
pub struct Folder {
    /// Where it is.
    pub path: PathBuf,
    pub(crate) rendering: Rendering,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Ledger {
    hashes: BTreeMap<String, String>,
    settings: Value,
}

struct Change {
    name: String,
    /// `None` removes it.
    new: Option<File>,
    is_foreign: bool,
}

impl Folder {
    /// Whether it has ever been rendered.
    pub fn exists(&self) -> bool {
        self.path.join(LEDGER).exists()
    }

    /// The files that [`Self::update`] would change.
    pub fn stale(&self) -> io::Result<Vec<PathBuf>> {
        Ok(self
            .changes(&self.ledger()?)?
            .iter()
            .map(|change| self.path.join(&change.name))
            .collect())
    }

    /// The names of the settings that it has, and no layer does.
    pub fn adopted(&self) -> io::Result<Vec<String>> {
        let Some(settings) = &self.rendering.settings else { return Ok(Vec::new()) };
        let found = self.read_settings(settings.path)?.unwrap_or_default();
        Ok(merge::leaves(&merge::beyond(&self.ledger()?.settings, &found)))
    }

    /// Writes what differs, and returns where files that were in the way have gone.
    pub fn update(&self) -> io::Result<Vec<PathBuf>> {
        let (old, new) = (self.ledger()?, self.new_ledger());
        if old == new && self.changes(&old)?.is_empty() {
            return Ok(Vec::new());
        }
        create_dir(&self.path)?;
        // Ten sessions may start at once.
        let lock = std::fs::File::open(&self.path)?;
        lock.lock()?;
        let mut set_aside = Vec::new();
        for change in self.changes(&self.ledger()?)? {
            set_aside.extend(self.apply(change)?);
        }
        write(&self.path.join(LEDGER), &serde_json::to_string(&new)?.into())?;
        Ok(set_aside)
    }

    fn changes(&self, ledger: &Ledger) -> io::Result<Vec<Change>> {
        let (files, mut changes) = (&self.rendering.files, Vec::new());
        for name in BTreeSet::from_iter(ledger.hashes.keys().chain(files.keys())) {
            let (found, new) = (read(&self.path.join(name))?, files.get(name));
            if found.as_ref() != new {
                let is_foreign =
                    found.is_some_and(|it| ledger.hashes.get(name) != Some(&hash(&it)));
                changes.push(Change { name: name.clone(), new: new.cloned(), is_foreign });
            }
        }
        // A file may be giving way to a folder of its name.
        changes.sort_by_key(|change| change.new.is_some());
        if let Some(settings) = &self.rendering.settings {
            let found = self.read_settings(settings.path)?;
            let old = &ledger.settings;
            let mut merged = merge::adopt(old, found.as_ref().unwrap_or(old), &settings.whole());
            merge::unite(&mut merged, &settings.fixed);
            if found.as_ref() != Some(&merged) {
                refuse_link(&self.path.join(settings.path), "a file")?;
                let new = Some(merge::print(settings.path, &merged).into());
                let is_foreign = found.is_some_and(|it| merge::displaces_server(old, &it, &merged));
                changes.push(Change { name: settings.path.into(), new, is_foreign });
            }
        }
        Ok(changes)
    }

    fn apply(&self, change: Change) -> io::Result<Option<PathBuf>> {
        let path = self.path.join(&change.name);
        let folders = || path.ancestors().skip(1).take_while(|folder| *folder != self.path);
        folders().try_for_each(|folder| refuse_link(folder, "a folder"))?;
        let set_aside = change.is_foreign.then(|| self.set_aside(&change.name)).transpose()?;
        match change.new {
            Some(file) => write(&path, &file)?,
            None => {
                if set_aside.is_none() {
                    fs_err::remove_file(&path)?;
                }
                // One that holds anything else stays.
                folders().for_each(|folder| _ = std::fs::remove_dir(folder));
            }
        }
        Ok(set_aside)
    }

    fn set_aside(&self, name: &str) -> io::Result<PathBuf> {
        let moment = jiff::Timestamp::now().strftime("%Y-%m-%dT%H.%M.%S%.6fZ").to_string();
        let place = self.path.join(SET_ASIDE).join(moment).join(name);
        create_dir(place.parent().unwrap_or(&self.path))?;
        fs_err::rename(self.path.join(name), &place)?;
        Ok(place)
    }

    fn read_settings(&self, name: &str) -> io::Result<Option<Value>> {
        let path = self.path.join(name);
        let parsed = read(&path)?.map(|file| match str::from_utf8(&file.bytes) {
            Ok(text) => merge::parse(name, text),
            Err(_) => Err("it is not UTF-8 text".into()),
        });
        parsed.transpose().map_err(|why| io::Error::other(format!("{}: {why}", path.display())))
    }

    /// One that is damaged claims nothing, so nothing is lost by it.
    fn ledger(&self) -> io::Result<Ledger> {
        let file = read(&self.path.join(LEDGER))?;
        let mut ledger: Ledger =
            file.and_then(|it| serde_json::from_slice(&it.bytes).ok()).unwrap_or_default();
        ledger.hashes.retain(|name, _| name.split('/').all(|part| !["", ".."].contains(&part)));
        Ok(ledger)
    }

    fn new_ledger(&self) -> Ledger {
        let Rendering { files, settings, .. } = &self.rendering;
        Ledger {
            hashes: files.iter().map(|(name, file)| (name.clone(), hash(file))).collect(),
            settings: settings.as_ref().map(|settings| settings.whole()).unwrap_or_default(),
        }
    }
}

/// Closed to other users, since a login will be in it.
pub(crate) fn create_dir(path: &Path) -> io::Result<()> {
    let created = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(path);
    created.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
}

/// It may lead into the user's own home, or another profile's.
fn refuse_link(path: &Path, kind: &str) -> io::Result<()> {
    if path.is_symlink() {
        return Err(io::Error::other(format!("{} is a link, and must be {kind}", path.display())));
    }
    Ok(())
}

fn hash(file: &File) -> String {
    blake3::hash(&file.bytes).to_string()
}

fn read(path: &Path) -> io::Result<Option<File>> {
    use io::ErrorKind::{IsADirectory, NotADirectory, NotFound};
    match fs_err::read(path) {
        Ok(bytes) => {
            let executable = fs_err::metadata(path)?.permissions().mode() & 0o100 != 0;
            Ok(Some(File { bytes, executable }))
        }
        Err(error) if matches!(error.kind(), IsADirectory | NotADirectory | NotFound) => Ok(None),
        Err(error) => Err(error),
    }
}

/// A running session sees the old file or the new one, never a part.
fn write(path: &Path, file: &File) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    create_dir(folder)?;
    let mode = PermissionsExt::from_mode(if file.executable { 0o700 } else { 0o600 });
    let mut new = tempfile::Builder::new().permissions(mode).tempfile_in(folder)?;
    new.write_all(&file.bytes)?;
    new.as_file().sync_data()?;
    fs_err::rename(new.into_temp_path().keep()?, path)
}
