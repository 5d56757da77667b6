//! `agents sync`.

pub(super) mod export;
mod import;
mod pause;
mod resume;

use agents_api::{Result, sync::Now};
use agents_shared::Millis;

use crate::{parse, shell::Shell};

commands! {
    Pause => pause,
    Resume => resume,
    Export => export,
    Import => import,
}

/// Return once this machine and its relay (without one, its peers) hold the same entries
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Give up after this many seconds, or a time such as `2m`
    #[arg(long, value_name = "TIME", value_parser = parse::duration)]
    timeout: Option<Millis>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        if let Some(command) = self.command {
            return command.run(shell);
        }
        let synced = shell.call_long("Syncing", &Now { timeout: self.timeout })?;
        synced
            .problems
            .iter()
            .for_each(|problem| shell.warn(format_args!("not synced with {problem}")));
        super::task::warn_of_lost_claims(shell)?;
        shell.print(&synced, || match &synced.with[..] {
            [] => "There is no relay and no other machine to sync with.".into(),
            with => format!("Synced with {}.", with.join(", ")),
        })
    }
}
