//! Which project a folder belongs to, by clues that are the same in every clone and never by its path.
//!
//! Nearly every command asks. Files are looked at each time, which costs microseconds. What git said
//! is kept until one of the files that it read has changed.

mod manifests;
mod remote;
mod repository;
mod setting;
#[cfg(test)]
mod tests;

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::Arc,
};

use agents_api::{Failure, Hint, Result};
use agents_crdt::project::Clues;
use parking_lot::Mutex;

use self::repository::Repository;

const REMEMBERED: usize = 256;

/// The repositories that were asked about, the latest last.
#[derive(Default)]
pub(crate) struct Checkouts(Mutex<Vec<Arc<Repository>>>);

/// A folder's checkout.
pub(crate) struct Found {
    /// The top of the work tree, or outside git the folder that has the setting.
    pub(crate) top: PathBuf,
    pub(crate) clues: Clues,
}

impl Checkouts {
    /// The checkout that `dir` is in, if anything there tells one project from another.
    /// Where git is missing or refuses the repository, only `.agents/project` does.
    pub(crate) fn find(&self, dir: &Path) -> Result<Option<Found>> {
        if dir.is_relative() {
            return Err(Failure::new("the folder's path is relative", "give its whole path"));
        }
        let dir = match fs_err::canonicalize(dir) {
            // As after `su`, which leaves a user in a folder that is not theirs.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Ok(None),
            dir => dir.hint("run this in a folder that exists")?,
        };
        let work_tree = dir.ancestors().find(|dir| repository::is_top(dir));
        let mut clues = work_tree.map(|top| self.repository(top).clues.clone()).unwrap_or_default();
        let mut top = work_tree;
        if clues.setting.is_none()
            && let Some((folder, name)) = setting::nearest(&dir)?
        {
            clues.setting = Some(name);
            top = top.or(Some(folder));
        }
        let telling = [&clues.setting, &clues.remote, &clues.first_commit];
        let Some(top) = top.filter(|_| telling.iter().any(|clue| clue.is_some())) else {
            return Ok(None);
        };
        if clues.name.is_empty() {
            clues.name = folder_name(top);
        }
        (clues.languages, clues.checks) = manifests::guess(top);
        Ok(Some(Found { top: top.to_owned(), clues }))
    }

    fn repository(&self, top: &Path) -> Arc<Repository> {
        let known = self.0.lock().iter().rfind(|known| known.top == top).cloned();
        // No lock is held here, so that a slow repository holds up no other.
        let current = match known {
            Some(known) if known.is_current() => known,
            outdated => Arc::new(Repository::ask(top, outdated.as_deref())),
        };
        let mut remembered = self.0.lock();
        remembered.retain(|other| other.top.as_os_str() != top.as_os_str());
        if remembered.len() == REMEMBERED {
            remembered.remove(0);
        }
        remembered.push(current.clone());
        current
    }
}

fn folder_name(dir: &Path) -> String {
    dir.file_name().unwrap_or(dir.as_os_str()).to_string_lossy().into_owned()
}
