use agents_api::{Result, config::Inspect};
use agents_shared::{Digest, text};

use crate::{shell::Shell, show};

/// Show which snapshot this machine has, and what was edited here since
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let status = shell.call(&Inspect {})?;
        shell.print(&status, || {
            let others =
                status.heads.iter().filter(|_| status.heads[..] != *status.applied.as_slice());
            let fields = [
                ("Folder", shell.home.config.display().to_string()),
                ("State", status.state.to_string()),
                ("Snapshot", show::optional(status.applied.map(|id| id.short()))),
                ("Latest", Vec::from_iter(others.map(Digest::short)).join(", ")),
            ];
            let edited = status.edited.iter().map(|path| ("Edited", path.clone()));
            let conflicts = status.conflicts.iter().map(|path| ("Conflict", path.clone()));
            let problem = status.problem.as_ref().map(|problem| {
                let hint = show::optional(problem.hint.as_ref());
                text::block(&format!("\n{}\n{hint}", problem.message))
            });
            show::fields(fields.into_iter().chain(edited).chain(conflicts))
                + &show::optional(problem)
        })
    }
}
