use std::path::PathBuf;

use agents_api::{
    Result,
    sync::{Counts, Export},
};

use crate::{shell::Shell, show};

/// Write all entries and blobs to a sealed file, to carry to another of your machines
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file to write
    file: PathBuf,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let counts =
            shell.call_long("Writing", &Export { file: std::path::absolute(&self.file)? })?;
        shell.print(&counts, || format!("Wrote {} to {}.", describe(&counts), self.file.display()))
    }
}

pub(crate) fn describe(counts: &Counts) -> String {
    format!(
        "{} and {}",
        show::count(counts.entries, "entry", "entries"),
        show::count(counts.blobs, "blob", "blobs")
    )
}
