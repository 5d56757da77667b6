//! What jobs leave on their machine's disk, and removing it.

use std::{io, os::unix::fs::MetadataExt, path::Path};

use agents_log::files;
use agents_shared::JobId;

use crate::{Places, clone::HISTORY, workspace::remove_tree};

impl Places {
    /// The attempts whose working folder is here.
    pub fn clones(&self) -> io::Result<Vec<JobId>> {
        let folders = files::absent_is_fine(fs_err::read_dir(&self.jobs))?.into_iter().flatten();
        let ids = folders.filter_map(|folder| folder.ok()?.file_name().to_str()?.parse().ok());
        Ok(ids.filter(|id| self.job(id).join("work").exists()).collect())
    }

    /// Removes all of an attempt's folder but what it printed. Returns the bytes freed.
    pub fn remove_clone(&self, id: &JobId) -> io::Result<u64> {
        ["home", HISTORY, "work"].iter().map(|name| remove(&self.job(id).join(name))).sum()
    }

    /// Removes the projects' caches and the unpacked repositories. Returns the bytes freed.
    pub fn remove_caches(&self) -> io::Result<u64> {
        remove(&self.caches)
    }
}

fn remove(dir: &Path) -> io::Result<u64> {
    let entries = walkdir::WalkDir::new(dir).follow_root_links(false).into_iter().flatten();
    let files =
        entries.filter_map(|entry| entry.path().symlink_metadata().ok()).filter(|it| it.is_file());
    let freed = files.filter(|file| file.nlink() == 1).map(|file| file.len()).sum();
    files::absent_is_fine(remove_tree(dir)).map(|_| freed)
}
