//! Wakes the agent that started this server. The server is its child and ends with it, so nothing is
//! left to wake a session that has gone.

use std::{thread::sleep, time::Duration};

use agents_api::{
    Caller, Client, Home, Result,
    delivery::{self, Alert, Watch},
    team::ActAs,
};
use agents_providers::wake;
use agents_shared::Millis;

/// Between looks for a first seat, or for a daemon that was stopped.
const PAUSE: Duration = Duration::from_millis(500);
/// Until a bell that went unheard is rung again. Codex takes up to ten seconds to hear one.
const PATIENCE: Millis = 20_000;

pub(super) fn take_role(home: &Home) -> Result<()> {
    let Some(role) = delivery::role()? else { return Ok(()) };
    as_server(Client::start(home)?).call(&ActAs(role)).map(drop)
}

/// Returns only if the agent cannot be woken.
pub(super) fn run(home: &Home) {
    while !home.seats().exists() {
        sleep(PAUSE);
    }
    // The daemon is started only once, or `agents node stop` would not hold.
    let mut client = Client::start(home).ok();
    let (mut watch, mut rings) = (Watch { after: None, patience: PATIENCE }, 0);
    loop {
        match client.take().or_else(|| Client::connect(home)).map(|it| as_server(it).call(&watch)) {
            Some(Ok(None)) => return,
            Some(Ok(Some(alert))) => {
                rings += 1;
                if let Err(failure) = ring(&alert, rings) {
                    eprintln!("cannot wake {}: {}", alert.agent, failure.message);
                }
                let is_repeat = watch.after.as_ref() == Some(&alert);
                let patience = if is_repeat { watch.patience.saturating_mul(3) } else { PATIENCE };
                watch = Watch { after: Some(alert), patience };
            }
            Some(Err(_)) | None => sleep(PAUSE),
        }
    }
}

fn ring(alert: &Alert, number: u64) -> Result<()> {
    let Alert { agent, pid, conversation, .. } = alert;
    Ok(wake::ring(agent.parse()?, *pid, conversation.as_deref(), number)?)
}

fn as_server(mut client: Client) -> Client {
    client.origin.caller = Caller::Mcp;
    client
}
