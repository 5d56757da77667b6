use std::net::SocketAddr;

use agents_api::{
    Failure, Result,
    node::{Inspect, Status},
    roster::Knows,
    sync::Now,
};
use agents_daemon::{
    config::Network,
    enrol::Enrolment,
    pairing::{Application, Meeting, Ticket},
};
use agents_log::net::RelayTicket;
use agents_shared::RecoveryCode;
use serde_json::json;

use crate::{
    commands::owner::add_approver,
    parse,
    secrets::RecoveryArgs,
    shell::{Shell, runtime},
    show::STRONG,
};

/// Set this machine up: as your first, by joining another, or from the recovery code
#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to call this machine
    #[arg(long)]
    name: String,
    /// Sync through the relay that printed this ticket
    #[arg(long, value_name = "TICKET", conflicts_with = "join")]
    relay: Option<String>,
    /// Join the machine on which `agents node invite` printed this ticket
    #[arg(long, value_name = "TICKET")]
    join: Option<String>,
    /// Also let this machine approve; asks for the recovery code and a new passphrase
    #[arg(long, requires = "join")]
    approver: bool,
    /// Get everything back from the relay after losing every machine, and cut those machines off
    #[arg(long, requires = "relay")]
    recover: bool,
    #[command(flatten)]
    recovery: RecoveryArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        Enrolment::check(&shell.home, &self.name)?;
        let relay: Option<RelayTicket> = self
            .relay
            .clone()
            .map(|ticket| parse::ticket(ticket, "agents-relay invite"))
            .transpose()?;
        match (self.join.clone(), relay) {
            (Some(ticket), _) => self.join(shell, &parse::ticket(ticket, "agents node invite")?),
            (None, Some(relay)) if self.recover => self.recover(shell, relay),
            (None, relay) => self.found(shell, relay),
        }
    }

    fn found(self, shell: &mut Shell, relay: Option<RelayTicket>) -> Result<()> {
        let (code, passphrase) =
            (RecoveryCode::generate(&mut rand::rng()), shell.new_passphrase()?);
        let enrolment = self.network.begin(shell, &self.name)?;
        let (node, has_relay) = (enrolment.node().key, relay.is_some());
        runtime()?.block_on(enrolment.found(&code.root(), &passphrase, relay))?;
        // Before anything else can fail: this is the only time that the code exists.
        shell.print(&json!({ "node": node.to_string(), "name": self.name, "recovery_code": code.to_string() }), || {
        format!(
            "Enabled {}. This is your recovery code:\n\n    {STRONG}{code}{STRONG:#}\n\n\
             Write it down and keep it away from your machines. It is shown only now. With it, anyone can\n\
             read all your data and take over your machines; without it, a forgotten passphrase is final.\n\n\
             To add another machine: agents node invite",
            self.name
        )
    })?;
        shell.call(&Inspect {})?;
        if has_relay {
            shell.spread();
        }
        Ok(())
    }

    fn join(self, shell: &mut Shell, ticket: &Ticket) -> Result<()> {
        let secrets = self
            .approver
            .then(|| Result::Ok((self.recovery.root(Some(&ticket.root))?, shell.new_passphrase()?)))
            .transpose()?;
        let (enrolment, runtime) = (self.network.begin(shell, &self.name)?, runtime()?);
        let application =
            Application { secret: ticket.secret, name: self.name.clone(), node: enrolment.node() };
        let mut meeting = runtime.block_on(Meeting::apply(
            ticket,
            &application,
            enrolment.network().dialing_socket(),
        ))?;
        shell.note(format_args!(
            "Check that the inviting machine shows {STRONG}{}{STRONG:#}, and approve there.",
            application.code()
        ));
        enrolment.join(ticket, runtime.block_on(shell.while_watched(meeting.admitted()))?)?;

        let caught_up = shell.call_long("Catching up", &Now::default()).and_then(|_| {
            match shell.call(&Knows { heads: ticket.heads.clone() })? {
                true => Ok(()),
                false => Err(Failure::new(
                    "the roster that arrived is not the one that the ticket names",
                    "run `agents sync` on both machines",
                )),
            }
        });
        let outcome = caught_up.and_then(|()| {
            secrets
                .map_or(Ok(()), |(root, passphrase)| add_approver::add(shell, &root, &passphrase))
        });
        runtime.block_on(meeting.settle_in());
        outcome.map_err(|failure| Failure {
            message: format!("this machine has joined, but is not ready: {}", failure.message),
            ..failure
        })?;
        enabled(shell, "It has joined, and has caught up.")
    }

    fn recover(self, shell: &mut Shell, relay: RelayTicket) -> Result<()> {
        let (root, passphrase) = (self.recovery.root(None)?, shell.new_passphrase()?);
        let (enrolment, progress) =
            (self.network.begin(shell, &self.name)?, shell.progress("Recovering"));
        runtime()?.block_on(enrolment.recover(&root, &passphrase, relay))?;
        drop(progress);
        shell.spread();
        enabled(shell, "Everything on the relay is back, and all earlier machines are revoked.")
    }
}

/// Reports a machine that was set up with an existing recovery code.
pub(crate) fn enabled(shell: &mut Shell, how: &str) -> Result<()> {
    let Status { node, name, .. } = shell.call(&Inspect {})?;
    shell.print(&json!({ "node": node, "name": name }), || format!("Enabled {name}. {how}"))
}

/// Kept in the `[network]` table of config.toml.
#[derive(clap::Args)]
pub(crate) struct NetworkArgs {
    /// The UDP address for other machines to reach this one at [default: a fixed free port on all IPv4 interfaces]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    /// Accept no connections; only make them
    #[arg(long)]
    outbound_only: bool,
    /// Find your other machines on the local network by mDNS
    #[arg(long)]
    lan: bool,
}

impl NetworkArgs {
    pub(crate) fn begin(&self, shell: &Shell, name: &str) -> Result<Enrolment> {
        Enrolment::begin(
            shell.home.clone(),
            name,
            Network { listen: self.listen, outbound_only: self.outbound_only, lan: self.lan },
        )
    }
}
