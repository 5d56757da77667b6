use agents_api::{Result, message::History};

use crate::shell::Shell;

/// Print a team's messages, oldest first, and mark none as read
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The team, if it is not clear
    #[arg(long)]
    team: Option<String>,
    /// Only those from or to this member
    #[arg(long, visible_alias = "as", value_name = "NAME")]
    with: Option<String>,
    /// Only the thread that this message is in
    #[arg(long, value_name = "ID")]
    thread: Option<String>,
    /// Only the last so many
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let Self { team, with, thread, limit } = self;
        let messages = shell.call(&History { team, with, thread, limit })?;
        shell.print(&messages, || super::all_in_full(&messages, "No messages yet."))
    }
}
