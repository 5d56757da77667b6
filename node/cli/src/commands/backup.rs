use std::path::PathBuf;

use agents_api::{Result, sync::Backup};

use crate::{commands::sync::export, shell::Shell, show};

/// Write everything to one file that only the recovery code opens
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file to write
    file: PathBuf,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let counts =
            shell.call_long("Backing up", &Backup { file: std::path::absolute(&self.file)? })?;
        if counts.missing_blobs > 0 {
            let missing = show::count(counts.missing_blobs, "blob", "blobs");
            shell.warn(format_args!("it lacks {missing} (a job's repository or result) that could not be fetched; back up again when online"));
        }
        shell.print(&counts, || {
            format!("Backed up {} to {}.", export::describe(&counts), self.file.display())
        })
    }
}
