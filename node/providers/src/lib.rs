//! One adapter for each coding agent: how it is started, how it is logged in, what its output
//! means, and how its own settings are connected to a node.
//!
//! Adapters for jobs start no process. They describe one, and then turn its lines into [`Cue`]s.

pub mod connect;
mod dialogue;
mod happening;
pub mod hook;
mod launch;
mod loan;
mod secrets;
pub mod session;
mod vendor;
pub mod wake;

pub use self::{
    dialogue::{Cue, Dialogue, Opening, Outcome, Prices, Protocol, Question, ToolUse},
    happening::Happening,
    launch::{Installed, Launch, NAMES, Settings, Unavailable, asks_about},
    loan::Loan,
    secrets::{Secrets, Sieve},
    vendor::Vendor,
};
