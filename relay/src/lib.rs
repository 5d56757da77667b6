//! The relay: a replica of each invited space, which holds no space key and so can read nothing.
//!
//! One TCP port serves iroh's packet relay and a few plain routes. The *mailbox*, which stores and
//! forwards entries, is an iroh endpoint on that packet relay like any node, so it is reachable even
//! where UDP is not.

mod cli;
mod data;
mod http;
mod limits;
mod mailbox;
mod server;
mod tenant;

pub use cli::{definition, main};
pub use data::{Data, DataError};
pub use limits::Limits;
pub use server::{Relay, StartError};
