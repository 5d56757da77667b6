//! The user's files: edited in memory, and then written all together.

use std::{
    fs,
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, MetadataExt},
    path::{Path, PathBuf},
};

use serde_json::Value;
use tempfile::NamedTempFile;

use super::{
    Action, Cause, Change, Result, about,
    syntax::{Syntax, not_a},
};

const BOM: &str = "\u{feff}";

/// The files that have been opened.
#[derive(Default, Clone)]
pub(super) struct Files(Vec<File>);

/// A file as it is, and as it is to be. `None` stands for no file.
#[derive(Clone)]
pub(super) struct File {
    /// With links resolved, so that writing leaves them in place.
    pub(super) path: PathBuf,
    pub(super) old: Option<String>,
    pub(super) new: Option<String>,
    syntax: Syntax,
    is_linked: bool,
    /// The part that it was last opened for, and those that have changed it.
    part: &'static str,
    changed_by: Vec<&'static str>,
}

/// New contents that lie beside their files, and only have to be renamed.
pub(super) struct Staged(Vec<(File, Option<NamedTempFile>)>);

impl Files {
    pub(super) fn open(
        &mut self,
        path: &Path,
        syntax: Syntax,
        part: &'static str,
    ) -> Result<&mut File> {
        let real = resolve(path).map_err(about(path))?;
        let at = self.0.iter().position(|file| file.path == real).unwrap_or(self.0.len());
        if at == self.0.len() {
            let old = read(&real)?;
            let (new, is_linked, changed_by) = (old.clone(), path.is_symlink(), Vec::new());
            self.0.push(File { path: real, old, new, syntax, is_linked, part, changed_by });
        }
        self.0[at].part = part;
        Ok(&mut self.0[at])
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &File> {
        self.0.iter()
    }

    pub(super) fn changed_mut(&mut self) -> impl Iterator<Item = &mut File> {
        self.0.iter_mut().filter(|file| file.has_changed())
    }

    pub(super) fn any_changed(&self) -> bool {
        self.iter().any(File::has_changed)
    }

    pub(super) fn has_changed(&self, path: &Path) -> bool {
        self.iter().any(|file| file.path == path && file.has_changed())
    }

    /// Does all that is likely to fail, without touching a file.
    pub(super) fn stage(self) -> Result<Staged> {
        let stage = |file: File| {
            let new = file.new.as_ref().map(|new| write_beside(&file.path, new)).transpose()?;
            Ok((file, new))
        };
        Ok(Staged(self.0.into_iter().filter(File::has_changed).map(stage).collect::<Result<_>>()?))
    }
}

impl Staged {
    pub(super) fn commit(self) -> Result<Vec<Change>> {
        // A running agent rewrites its files at any time.
        for (file, _) in &self.0 {
            if read(&file.path)? != file.old {
                return Err(about(&file.path)(Cause::Raced));
            }
        }
        let commit = |(file, new): (File, Option<NamedTempFile>)| {
            let done = match new {
                Some(new) if file.old.is_none() => put(new, &file.path).map(|()| Action::Created),
                Some(new) => put(new, &file.path).map(|()| Action::Edited),
                None => fs::remove_file(&file.path).map(|()| Action::Removed),
            };
            let action = done.map_err(about(&file.path))?;
            Ok(Change { file: file.path, action, parts: file.changed_by })
        };
        self.0.into_iter().map(commit).collect()
    }
}

impl File {
    pub(super) fn get(&self, path: &[&str]) -> Result<Option<Value>> {
        let document = self.syntax.parse(&self.text());
        document.and_then(|document| document.get(path)).map_err(about(&self.path))
    }

    pub(super) fn list(&self, path: &[&str]) -> Result<Vec<Value>> {
        match self.get(path)? {
            None => Ok(Vec::new()),
            Some(Value::Array(items)) => Ok(items),
            Some(_) => Err(about(&self.path)(not_a("a list", path))),
        }
    }

    pub(super) fn set(&mut self, path: &[&str], value: &Value) -> Result<()> {
        if self.get(path)?.as_ref() == Some(value) {
            return Ok(());
        }
        let syntax = self.syntax;
        self.edit(|text| {
            let mut document = syntax.parse(text)?;
            document.set(path, value);
            Ok(document.to_string())
        })
    }

    /// Adds an item to a list, and returns its number.
    pub(super) fn push(&mut self, path: &[&str], item: Value) -> Result<usize> {
        let at = self.list(path)?.len();
        match self.get(path)? {
            Some(_) => self.set(&[path, &[&at.to_string()]].concat(), &item)?,
            None => self.set(path, &vec![item].into())?,
        }
        Ok(at)
    }

    pub(super) fn remove(&mut self, path: &[&str]) -> Result<()> {
        if self.get(path)?.is_none() {
            return Ok(());
        }
        let syntax = self.syntax;
        self.edit(|text| {
            let mut document = syntax.parse(text)?;
            document.remove(path);
            Ok(document.to_string())
        })
    }

    /// Changes the text. `change` sees neither a byte order mark nor Windows' line ends.
    pub(super) fn edit(
        &mut self,
        change: impl FnOnce(&str) -> std::result::Result<String, Cause>,
    ) -> Result<()> {
        let before = self.text();
        let after = change(&before).map_err(about(&self.path))?;
        if after == before {
            return Ok(());
        }
        let bom = if self.raw().starts_with(BOM) { BOM } else { "" };
        let saved = if self.has_crlf() { after.replace('\n', "\r\n") } else { after.clone() };
        self.new =
            (self.is_linked || !self.syntax.is_blank(&after)).then(|| [bom, &saved].concat());
        if !self.changed_by.contains(&self.part) {
            self.changed_by.push(self.part);
        }
        Ok(())
    }

    fn has_changed(&self) -> bool {
        self.old != self.new
    }

    fn raw(&self) -> &str {
        self.new.as_deref().unwrap_or_default()
    }

    fn has_crlf(&self) -> bool {
        let lines = self.raw().matches('\n').count();
        lines > 0 && self.raw().matches("\r\n").count() == lines
    }

    fn text(&self) -> String {
        let text = self.raw().strip_prefix(BOM).unwrap_or(self.raw());
        if self.has_crlf() { text.replace("\r\n", "\n") } else { text.to_owned() }
    }
}

/// Resolves links in a path whose end may not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    match (path.canonicalize(), path.parent().zip(path.file_name())) {
        (Err(error), Some((folder, name))) if error.kind() == io::ErrorKind::NotFound => {
            match fs::read_link(path) {
                Ok(target) => Err(io::Error::other(format!(
                    "{} links to {}, which does not exist",
                    path.display(),
                    target.display()
                ))),
                Err(_) => Ok(resolve(folder)?.join(name)),
            }
        }
        (resolved, _) => resolved,
    }
}

pub(super) fn read(path: &Path) -> Result<Option<String>> {
    match fs::read(path).map(String::from_utf8) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(about(path)(error)),
        // UTF-16 without a byte order mark passes for UTF-8 with many NULs.
        Ok(Ok(text)) if !text.contains('\0') => Ok(Some(text)),
        Ok(_) => Err(about(path)(Cause::Malformed("it is not saved as UTF-8 text".into()))),
    }
}

/// A file for [`put`], with the owner and mode of the one at `path`, or else private.
pub(super) fn write_beside(path: &Path, text: &str) -> Result<NamedTempFile> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(about(path)(Cause::ReadOnly));
    }
    let write = || {
        let folder = path.parent().unwrap_or(path);
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let mut new = NamedTempFile::new_in(folder)?;
        if let Some(old) = old {
            // Only root may give a file away, and for anybody else it is rarely needed.
            let _ = std::os::unix::fs::fchown(&new, Some(old.uid()), Some(old.gid()));
            new.as_file().set_permissions(old.permissions())?;
        }
        new.write_all(text.as_bytes())?;
        new.as_file().sync_all()?;
        io::Result::Ok(new)
    };
    write().map_err(about(path))
}

pub(super) fn put(new: NamedTempFile, path: &Path) -> io::Result<()> {
    Ok(new.persist(path).map(drop)?)
}
