use agents_api::{Failure, Result, config::History};

use super::{changes, publish};
use crate::{secrets::Signer, shell::Shell};

/// Publish an earlier snapshot's files again, as a new snapshot; this also ends a fork
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The snapshot, by the start of its id [default: the one before the latest]
    id: Option<String>,
    /// Why, for `agents config history`
    #[arg(long, short, value_name = "TEXT", value_parser = publish::note)]
    message: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let signer = Signer::new(shell)?;
        let (status, history) = (publish::latest(shell)?, shell.call(&History {})?);
        let previous = || {
            let [latest] = status.heads[..] else { return None };
            let latest = history.iter().find(|it| it.id == latest && status.applied == Some(it.id));
            let [previous] = latest?.supersedes[..] else { return None };
            Some(previous.to_string())
        };
        let id = self.id.or_else(previous).ok_or_else(|| {
            Failure::new(
                "there is no one snapshot before the latest",
                "name one from `agents config history`",
            )
        })?;
        let (_, source) = changes::snapshot(shell, &id)?;
        let chosen = history.iter().find(|it| it.id.to_string().starts_with(&id));
        if let Some(why) = chosen.and_then(|it| it.ignored.as_ref()) {
            shell.warn(format_args!("that snapshot does not count, because {why}; read all of it"));
        }
        let short = chosen.map_or(id, |it| it.id.short());
        let note = self.message.unwrap_or_else(|| format!("Back to {short}"));
        publish::publish(shell, &signer, &status, &source, note)
    }
}
