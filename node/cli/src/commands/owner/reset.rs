use agents_api::{
    Result,
    node::{Find, List},
    roster::Read,
};
use agents_daemon::enrol;

use crate::{
    commands::vault::list::Aftermath,
    secrets::RecoveryArgs,
    shell::{Shell, runtime},
};

/// Start the roster over with the recovery code: only this machine and those you keep remain
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Keep this machine, with its approver; may be repeated
    #[arg(long, value_name = "NAME")]
    keep: Vec<String>,
    #[command(flatten)]
    recovery: RecoveryArgs,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let keep = self
            .keep
            .into_iter()
            .map(|name| Ok(shell.call(&Find { name })?.key))
            .collect::<Result<Vec<_>>>()?;
        let nodes = shell.call(&List {})?;
        let leaving =
            nodes.iter().filter(|node| !node.this && !node.revoked && !keep.contains(&node.key));
        let leaving: Vec<_> = leaving
            .map(|node| node.name.as_str())
            .chain(["any machine that this one has not heard of"])
            .collect();
        shell
            .confirm(&format!("Revoke {}, and stop the jobs that run here?", leaving.join(", ")))?;
        let root = self.recovery.root(Some(&shell.call(&Read {})?.root.key))?;
        let passphrase = shell.new_passphrase()?;

        let (_, lock) = shell.take_home()?;
        let untold = runtime()?.block_on(enrol::reset(&shell.home, &root, &passphrase, &keep))?;
        drop(lock);
        untold.iter().for_each(|problem| {
            shell.warn(format_args!("a relay has not heard of the reset ({problem})"))
        });
        shell.spread();
        let nodes = shell.call(&List {})?;
        let members: Vec<_> =
            nodes.iter().filter(|node| !node.revoked).map(|node| node.name.as_str()).collect();
        let advice = Aftermath::read(shell, |_| true)?.advice();
        shell.print(&nodes, || {
            format!("The roster is reset. Its machines are: {}.{advice}", members.join(", "))
        })
    }
}
