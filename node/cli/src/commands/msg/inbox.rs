use agents_api::{Result, message::Take};
use agents_shared::Millis;

use crate::{commands::team::As, parse, shell::Shell};

/// Print your unread messages, from all your teams, and mark them as read
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    who: As,
    /// At most this many
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Leave them unread
    #[arg(long)]
    peek: bool,
    /// If there is none, wait this long for one
    #[arg(long, value_name = "TIME", value_parser = parse::duration)]
    wait: Option<Millis>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let Self { who, limit, peek, wait } = self;
        let messages =
            shell.call(&Take { who: who.into(), limit, peek, wait, ..Take::default() })?;
        shell.print(&messages, || super::all_in_full(&messages, "No new messages."))?;
        if peek { Ok(()) } else { super::acknowledge(shell, &messages) }
    }
}
