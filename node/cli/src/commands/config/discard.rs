use agents_api::{Result, config::Discard};

use crate::{shell::Shell, show};

/// Move local edits aside, and take the published files in their place
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files or folders, as `agents config status` lists them [default: all]
    paths: Vec<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let discarded = shell.call(&Discard { paths: self.paths })?;
        shell.print(&discarded, || {
            let files = show::count(discarded.paths.len(), "file", "files");
            let kept =
                discarded.kept_in.as_ref().map(|dir| format!(" Yours are in {}.", dir.display()));
            format!("Discarded the edits to {files}.{}", show::optional(kept))
        })
    }
}
