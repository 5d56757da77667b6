use agents_api::{Failure, Result, node::Find};
use agents_log::trust::Action;

use crate::{commands::vault::list::Aftermath, secrets::Signer, shell::Shell};

/// Cut a machine off for good: it can read nothing written afterwards, and approves nothing
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The machine, by name or by the start of its key
    name: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let (mut node, signer) = (shell.call(&Find { name: self.name })?, Signer::new(shell)?);
        if node.this {
            return Err(Failure::new(
                "a machine cannot revoke itself",
                "do this on another machine that approves",
            ));
        }
        shell.note("The machine keeps what it has, but can read nothing written afterwards, and approves nothing. This cannot be undone.");
        let key =
            signer.consent(shell, &format!("Revoke {} ({})?", node.name, node.key.short()))?;
        // Its entries count only as far as the revocation has seen them, so see all that there are.
        shell.call_long("Syncing", &agents_api::sync::Now { timeout: Some(10_000) }).ok();
        shell.state(key, Action::Revoke(vec![node.key]))?;
        shell.spread();
        (node.revoked, node.online, node.approver) = (true, false, false);
        let aftermath = Aftermath::read(shell, |machine| machine.is(&node.key))?;
        let mut json = serde_json::to_value(&node)?;
        json["rotate"] = aftermath.rotate.clone().into();
        json["check"] = aftermath.check.clone().into();
        shell.print(&json, || {
            format!(
                "Revoked {}. New entries are sealed under a key that it does not have.{}",
                node.name,
                aftermath.advice()
            )
        })
    }
}
