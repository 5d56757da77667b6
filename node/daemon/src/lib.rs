//! The one process that owns a node's log and view. It answers the socket, syncs, and runs jobs.
//!
//! It never holds a root or an approver key. What needs one, such as [`enrol`], runs in the process
//! that the person typed into.

pub mod backup;
mod checkout;
pub mod config;
pub mod console;
mod daemon;
pub mod enrol;
mod jobs;
mod network;
mod node;
mod notify;
mod ops;
pub mod pairing;
mod post;
mod presence;
mod providers;
mod reminders;
mod resumer;
mod search;
mod server;
mod signals;
mod snapshots;
pub mod stored;
mod upkeep;

pub use daemon::{lock, run};
pub use post::Process;
pub use signals::{Question, Reply, Signal};
pub use snapshots::Applied;
