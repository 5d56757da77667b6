use agents_api::{
    Result,
    node::Inspect,
    sync::{AddRelay, RemoveRelay},
};
use agents_log::net::RelayTicket;

use crate::{parse, shell::Shell};

#[derive(clap::Subcommand)]
pub(crate) enum Args {
    /// Add a relay, or replace the one at the same address; use the same ticket on each machine
    Add {
        /// What `agents-relay invite` printed
        ticket: String,
    },
    /// Stop using a relay on this machine
    Remove {
        /// Its address, as `agents node status` shows it
        url: String,
    },
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let done = match self {
            Self::Add { ticket } => {
                let ticket: RelayTicket = parse::ticket(ticket, "agents-relay invite")?;
                shell.call_long("Connecting", &AddRelay { ticket: ticket.clone() })?;
                format!("Added {}. Add the same ticket on each of your other machines.", ticket.url)
            }
            Self::Remove { url } => {
                shell.call(&RemoveRelay { url: url.clone() })?;
                format!("Removed {url}.")
            }
        };
        let relays = shell.call(&Inspect {})?.relays;
        shell.print(&relays, || agents_shared::text::line(&done))
    }
}
