use agents_api::{Result, roster::Read};
use agents_daemon::stored::Stored;
use agents_log::trust::{Action, Approver};
use agents_shared::{Identity, LockedKey, SecretKey, SigningKey};

use crate::{secrets::RecoveryArgs, shell::Shell};

/// Let this machine approve, with the recovery code and a new passphrase; replaces any key that it has
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    recovery: RecoveryArgs,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let root = self.recovery.root(Some(&shell.call(&Read {})?.root.key))?;
        let passphrase = shell.new_passphrase()?;
        add(shell, &root, &passphrase)?;
        let approver = shell.approver()?.key.to_string();
        shell.print(&serde_json::json!({ "approver": approver }), || {
            "This machine can approve, with the new passphrase.".into()
        })
    }
}

pub(crate) fn add(shell: &mut Shell, root: &Identity, passphrase: &str) -> Result<()> {
    let roster = shell.call(&Read {})?;
    let seed = SecretKey::generate(&mut rand::rng());
    let (locked, machine) =
        (LockedKey::lock(&mut rand::rng(), &seed, passphrase), Some(roster.node));
    shell.state(&root.signing, Action::AddApprover(Approver { key: locked.key, machine }))?;
    locked.save(&shell.home)?;
    let replaced: Vec<_> =
        roster.approvers.iter().filter(|old| old.machine == machine).map(|old| old.key).collect();
    if !replaced.is_empty() {
        shell.state(&SigningKey::from_seed(&seed), Action::Revoke(replaced))?;
    }
    shell.spread();
    Ok(())
}
