use std::path::PathBuf;

use agents_api::{Result, sync::Import};

use crate::shell::Shell;

/// Take in a file that `sync export` wrote
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file to read
    file: PathBuf,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let counts =
            shell.call_long("Reading", &Import { file: std::path::absolute(self.file)? })?;
        shell.print(&counts, || {
            format!("Took in {} that were new.", super::export::describe(&counts))
        })
    }
}
