use agents_api::{Result, vault};

use super::change::Change;
use crate::shell::Shell;

/// Delete a secret, so that no job, server or command gets it any more
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The secret
    name: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let change = Change::begin(shell, self.name)?;
        if change.standing.heads.iter().all(|version| version.value.is_none()) {
            return Err(vault::unknown(&change.name));
        }
        let version = change.draft().delete(&mut rand::rng());
        let secret = change.sign(shell, version, "Delete this secret?")?;
        shell.print(&secret, || {
            format!(
                "Deleted {}. Machines that had it can still find it in their logs, so withdraw it where it was issued.",
                secret.name
            )
        })
    }
}
