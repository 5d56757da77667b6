use agents_api::{Result, job::Clean};
use bytesize::ByteSize;

use crate::{shell::Shell, show};

/// Remove this machine's caches, and the clones that jobs have left on it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Remove only the clone of this job, or of this attempt
    id: Option<String>,
    /// Remove clones even though they hold work that was not sent back
    #[arg(long)]
    force: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let cleaned = shell.call_long("Cleaning", &Clean { id: self.id, force: self.force })?;
        for dir in &cleaned.kept {
            shell.warn(format_args!("{dir} holds work that was not sent back; --force removes it"));
        }
        if cleaned.caches_in_use {
            shell.warn("the caches stay, since jobs are running");
        }
        shell.print(&cleaned, || {
            let clones = show::count(cleaned.removed.len(), "clone", "clones");
            format!("Removed {clones}, and freed {} in all.", ByteSize(cleaned.freed))
        })
    }
}
