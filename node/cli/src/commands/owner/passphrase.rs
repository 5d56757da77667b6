use std::path::PathBuf;

use agents_api::Result;
use agents_daemon::stored::Stored;
use agents_shared::LockedKey;

use crate::{secrets, shell::Shell};

/// Change the passphrase of this machine's approver key
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Read the new passphrase from the first line of a file
    #[arg(long, value_name = "FILE")]
    new_passphrase_file: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let locked = shell.approver()?;
        let seed = shell.unlock_seed(&locked)?;
        let passphrase =
            secrets::new_passphrase(self.new_passphrase_file.as_deref(), "--new-passphrase-file")?;
        LockedKey::lock(&mut rand::rng(), &seed, &passphrase).save(&shell.home)?;
        shell.print(&serde_json::json!({ "approver": locked.key.to_string() }), || {
    "Changed. A copy of the old key file still opens with the old passphrase; if someone may have both, run `agents owner add-approver`.".into()
})
    }
}
