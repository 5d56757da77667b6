use agents_api::{
    Failure, Hint, Result,
    config::Heads,
    node::List,
    roster::{Introduce, Read},
    sync::Now,
};
use agents_daemon::{
    config::Config,
    pairing::{Application, Invitation},
};
use agents_log::trust::Action;
use agents_shared::text;
use serde_json::json;

use crate::{
    secrets::Signer,
    shell::{Shell, runtime},
    show::STRONG,
};

/// Print a ticket for a new machine, wait for it, and admit it
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        // A script learns of a wrong passphrase before it has a ticket to carry.
        let signer = Signer::new(shell)?;
        let (roster, introduction, runtime) =
            (shell.call(&Read {})?, shell.call(&Introduce {})?, runtime()?);
        let socket = Config::load(&shell.home)?.network.dialing_socket();
        let config = shell.call(&Heads {})?;
        let invitation =
            runtime.block_on(Invitation::open(&roster, config, &introduction.relays, socket))?;
        let ticket = invitation.ticket.to_string();
        shell.print(&json!({ "ticket": ticket }), || ticket.clone())?;
        // A window shows the whole command.
        if shell.screen.is_none() {
            shell.note("\nWithin ten minutes, on the new machine: agents node enable --name NAME --join TICKET");
        }
        shell.note("The new machine will be able to read everything in this space, past entries included.\n");

        let (application, mut meeting) =
            runtime.block_on(shell.while_watched(invitation.wait()))?;
        if let Err(failure) = admit(shell, &application, &signer) {
            runtime.block_on(meeting.part(Some(&failure.message)));
            return Err(failure);
        }
        // The newcomer fetches its admission from a relay, or failing that from this machine.
        let sync = Now { timeout: Some(30_000) };
        if !introduction.relays.is_empty() {
            shell.call_long("Syncing", &sync).ok();
        }
        let progress = shell.progress("Waiting for it to catch up");
        let arrived = runtime.block_on(meeting.admit(&introduction));
        if arrived.is_ok() {
            shell.call(&sync).ok();
        }
        runtime.block_on(meeting.part(None));
        drop(progress);
        let hint = format!(
            "if it does not show up in `agents nodes`, run `agents node revoke {}`",
            application.node.key.short()
        );
        arrived.explain(
            format!("{} was admitted, but left before it had finished", application.name),
            hint,
        )?;
        let (name, node) = (&application.name, application.node.key.to_string());
        shell.print(&json!({ "name": name, "node": node, "code": application.code() }), || {
            format!("Admitted {name}.")
        })
    }
}

fn admit(shell: &mut Shell, application: &Application, signer: &Signer) -> Result<()> {
    let name = text::line(&application.name);
    let taken =
        shell.call(&List {})?.iter().any(|node| !node.revoked && node.name == application.name);
    if taken || !agents_crdt::machine::is_name(&application.name) {
        let hint = "invite again and choose another name, or first cut the old machine off with `agents node revoke`";
        return Err(Failure::new(format!("the name `{name}` is taken, or is not one"), hint));
    }
    shell.note(format_args!(
        "{STRONG}{name}{STRONG:#} asks to join. Go on only if it shows {STRONG}{}{STRONG:#}.",
        application.code()
    ));
    let key = signer.consent(shell, &format!("Admit {name}?"))?;
    shell.state(key, Action::Admit(application.node))
}
