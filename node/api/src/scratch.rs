//! Private folders for what passes unsealed between a command and the daemon, such as a git bundle.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use agents_log::files;

use crate::Home;

/// Removed when dropped. It is locked until then, so that one that an interrupted command left can be told apart.
pub struct Scratch {
    dir: tempfile::TempDir,
    _lock: File,
}

impl Scratch {
    /// A new folder on the home's disk.
    pub fn new(home: &Home) -> io::Result<Self> {
        files::create_dir(&parent(home))?;
        let dir = tempfile::tempdir_in(parent(home))?;
        let lock = File::open(dir.path())?;
        lock.lock()?;
        Ok(Self { dir, _lock: lock })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.dir.path()
    }

    /// Removes the folders that no command is using.
    pub fn sweep(home: &Home) -> io::Result<()> {
        for dir in files::absent_is_fine(fs_err::read_dir(parent(home)))?.into_iter().flatten() {
            let dir = dir?.path();
            if File::open(&dir).is_ok_and(|dir| dir.try_lock().is_ok()) {
                files::absent_is_fine(fs_err::remove_dir_all(dir))?;
            }
        }
        Ok(())
    }
}

fn parent(home: &Home) -> PathBuf {
    home.data.join("tmp")
}
