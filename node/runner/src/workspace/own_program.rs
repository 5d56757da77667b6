//! The program that this process runs, which jobs need too, even after an upgrade has replaced its file.

use std::{
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

const RUNNING: &str = "/proc/self/exe";

/// A path to it. A file that has lost its name cannot be mounted, so then it is copied to `spare`.
pub(super) fn locate(spare: PathBuf) -> PathBuf {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    let installed = std::env::current_exe().ok();
    installed.filter(|path| identity(path) == identity(RUNNING.as_ref())).unwrap_or_else(|| {
        if !spare.exists()
            && let Err(error) = copy_to(&spare)
        {
            tracing::warn!(%error, "cannot copy this program for a job");
        }
        spare
    })
}

fn copy_to(spare: &Path) -> io::Result<()> {
    let partial = spare.with_extension("partial");
    fs_err::copy(RUNNING, &partial)?;
    fs_err::rename(partial, spare)
}
