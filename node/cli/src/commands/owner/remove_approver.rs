use agents_api::{Failure, Result};
use agents_log::trust::Action;

use crate::{secrets::Signer, shell::Shell};

/// Take the right to approve from a machine, which stays a member
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The machine's name, or the start of the approver's key
    name: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let is_meant = |approver: &super::approvers::Approver| {
            approver.node.as_ref() == Some(&self.name)
                || (self.name.len() >= 6 && approver.approver.starts_with(&self.name))
        };
        let removed: Vec<_> = super::approvers::list(shell)?.into_iter().filter(is_meant).collect();
        if removed.is_empty() {
            return Err(Failure::new(
                format!("there is no approver `{}`", self.name),
                "see `agents owner approvers`",
            ));
        }
        let signer = Signer::new(shell)?;
        let key = signer.consent(shell, &format!("Remove the approver on {}?", self.name))?;
        shell.state(key, Action::Revoke(removed.iter().map(|approver| approver.key).collect()))?;
        shell.spread();
        shell.print(&removed, || format!("Removed the approver on {}. Jobs that it approved and that have not started will not.", self.name))
    }
}
