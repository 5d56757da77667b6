//! The gateway: what stands between an agent and each MCP server of the registry.
//!
//! ```text
//! agent --stdio-- front --+
//! agent --stdio-- front --+--socket-- host: switchboard -- upstream -- process or remote
//! ```
//!
//! A *front* runs in each session, and never holds a secret. A *host* is started by the first
//! session that needs the server, since the daemon starts nothing unsigned. Its *upstream* opens the
//! secrets, runs the server and masks all that it says.

mod catalog;
mod check;
mod conversation;
mod definition;
mod events;
mod front;
mod host;
mod lines;
mod link;
mod log;
mod message;
mod process;
mod remote;
mod secrets;
mod switchboard;
mod upstream;

use std::{
    os::{fd::AsFd, unix::net::UnixListener},
    path::Path,
};

use agents_api::{Hint, Home, Result};

pub use self::{
    check::{Finding, check},
    definition::Definition,
};
use crate::block_on;

/// Serves one client on standard input and output, until that input ends.
pub fn serve(home: Home, definition: Definition) -> Result<()> {
    block_on(front::serve(home, definition))
}

/// Shares one server among the sessions that connect to `socket`, whose listener is standard input.
pub fn host(home: Home, socket: &Path) -> Result<()> {
    let listener = UnixListener::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    listener.local_addr().hint("only `agents mcp gateway` runs this command")?;
    listener.set_nonblocking(true)?;
    block_on(async { host::serve(home, listener.try_into()?, socket).await })
}
