//! What the log's bodies mean: events, how they merge, and the view that they fold into.
//!
//! Data flows one way: command, event, log, view, query. A [`Ledger`] is where a node enters that
//! flow, and nothing but its fold over the log writes the view. No sockets or processes are used here.

mod event;
pub mod job;
mod ledger;
pub mod machine;
pub mod record;
mod salvage;
pub mod task;
pub mod view;

pub use event::{Event, Unusable};
pub use ledger::{Error, Ledger};
