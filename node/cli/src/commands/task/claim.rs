use agents_api::{Result, task::Claim};
use agents_shared::Millis;

use crate::{commands::record::headline, parse, shell::Shell, show};

/// Take a task, so that nobody else does; claiming it again renews the claim
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The task, by its ref or any unambiguous start of its id
    id: String,
    /// Who takes it; each agent needs a name of its own
    #[arg(long = "as", value_name = "NAME")]
    by: String,
    /// How long until it is free again [default: 1h]
    #[arg(long = "for", visible_alias = "expires", value_name = "TIME", value_parser = parse::duration)]
    length: Option<Millis>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let task = shell.call(&Claim { id: self.id, by: self.by, length: self.length })?;
        let until =
            task.claim.as_ref().map(|claim| format!(" (until {})", show::time(claim.until)));
        if task.blocked {
            shell.warn("it still waits for another task");
        }
        shell
            .print(&task, || headline("Claimed", task.id, &task.title) + &until.unwrap_or_default())
    }
}
