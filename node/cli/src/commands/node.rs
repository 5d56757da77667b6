//! `agents node`.

mod disable;
pub(super) mod enable;
mod invite;
mod probe;
mod relay;
mod revoke;
mod run;
mod start;
mod status;
mod stop;

pub(super) use self::Command as Args;

commands! {
    Enable => enable,
    Invite => invite,
    Status => status,
    Probe => probe,
    Start => start,
    Stop => stop,
    Run => run,
    Disable => disable,
    /// Add or remove a relay
    #[command(subcommand)]
    Relay => relay,
    Revoke => revoke,
}
