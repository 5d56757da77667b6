use std::path::PathBuf;

use agents_api::Result;
use agents_daemon::enrol::Enrolment;

use crate::{
    commands::node::enable::{self, NetworkArgs},
    secrets::RecoveryArgs,
    shell::{Shell, runtime},
};

/// Set this machine up from a backup and the recovery code
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file that `agents backup` wrote
    file: PathBuf,
    /// What to call this machine; a machine of the same name is revoked, and all others stay
    #[arg(long)]
    name: String,
    #[command(flatten)]
    recovery: RecoveryArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        Enrolment::check(&shell.home, &self.name)?;
        let (root, passphrase) = (self.recovery.root(None)?, shell.new_passphrase()?);
        let (enrolment, progress) =
            (self.network.begin(shell, &self.name)?, shell.progress("Restoring"));
        let replaced = runtime()?.block_on(enrolment.restore(&root, &passphrase, &self.file))?;
        drop(progress);
        shell.spread();
        enable::enabled(
            shell,
            if replaced {
                "It has the backup's data, and replaces the machine of that name."
            } else {
                "It has the backup's data."
            },
        )
    }
}
