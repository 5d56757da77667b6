//! `agents mcp`: a node's operations as tools for an agent.
//!
//! A tool takes an operation's request type, and answers with as little of its reply as will do, since
//! an agent pays for every byte. The daemon refuses every operation that is not meant for agents.
//!
//! Other people's servers reach an agent through the [`gateway`].

pub mod gateway;
mod handover;
mod parts;
mod registry;
mod reply;
mod schema;
mod server;
mod session;
mod tool;
mod tools;
mod transport;

use std::path::Path;

use agents_api::{Home, Result, job::Packed};
use rmcp::{ServiceExt, service::ServerInitializeError};

pub use crate::registry::Registry;
use crate::{server::Server, session::Session, transport::InTurn};

/// Bundles the repository in the first folder into the second.
pub type Pack = fn(&Home, &Path, &Path) -> Result<Packed>;

/// Serves one client until standard input ends. `with_context` adds the project's context to the
/// instructions, which is the only thing that needs the daemon before a tool is called.
pub fn serve(home: Home, pack: Pack, with_context: bool) -> Result<()> {
    let session = Session::new(home, pack);
    let (handover, server) = (session.handover.clone(), Server::new(session, with_context));
    block_on(async {
        match server.serve(InTurn::stdio(handover)).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    })
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A read of standard input cannot be cancelled, and would hold up an orderly shutdown.
    runtime.shutdown_background();
    outcome
}
