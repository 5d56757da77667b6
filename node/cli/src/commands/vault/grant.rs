use agents_api::{Failure, Result, vault};
use agents_daemon::stored::Membership;
use agents_shared::Identity;
use agents_vault::Holder;

use super::{change::Change, list::opens_on};
use crate::{secrets::RecoveryArgs, shell::Shell};

/// Let more machines open a secret; only a new value takes that back
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The secret
    name: String,
    /// The machines, by name or by the start of their keys
    #[arg(required = true, value_name = "NODE")]
    nodes: Vec<String>,
    /// Open it with the recovery code, on a machine that does not have it
    #[arg(long)]
    recover: bool,
    #[command(flatten)]
    recovery: RecoveryArgs,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let change = Change::begin(shell, self.name)?;
        let name = &change.name;
        change.present().ok_or_else(|| vault::unknown(name))?;
        let nodes = change.machines(shell, &self.nodes)?;
        let holder = match self.recover {
            true => Holder::Root(self.recovery.root(Some(&change.roster.root.key))?),
            false => Holder::Node(Identity::from_seed(&Membership::of(&shell.home)?.seed)),
        };
        let version = change.draft().grant(&mut rand::rng(), &holder, &nodes).ok_or_else(|| {
            Failure::new(
                format!("this machine cannot open `{name}`, so it cannot pass it on"),
                format!("add --recover to use the recovery code, or run `agents vault set {name} --node NAME`"),
            )
        })?;
        let secret = change.sign(shell, version, "Grant this secret?")?;
        shell.print(&secret, || format!("Granted {}. {}", secret.name, opens_on(&secret)))
    }
}
