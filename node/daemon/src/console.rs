//! The console: a page and its operations, over HTTP on the loopback address.
//!
//! No port is open until someone asks for a link. From then on the daemon serves at the same address
//! after every start, so that a page that was left open finds it again. `docs/console.md` says who gets in.

mod assets;
mod door;
mod errands;
mod guard;
mod http;
mod setup;

use std::sync::Arc;

use agents_api::{Origin, Request, Result, console::Link, errand::Run};
use agents_log::files;
use serde_json::value::RawValue;
use tokio::{sync::Mutex, task::JoinSet};

pub(crate) use self::assets::BUNDLE;
pub use self::setup::Setup;
use self::{
    door::{Admissions, Door},
    http::{Backend, Site},
};
use crate::{node::Node, ops, post::Peer, stored::Stored};

pub(crate) struct Console {
    errands: Run,
    /// Dropping the set ends the server, with all of its connections.
    serving: Mutex<Option<(Arc<Door>, JoinSet<()>)>>,
}

impl Console {
    pub(crate) fn new(errands: Run) -> Self {
        Self { errands, serving: Mutex::default() }
    }

    /// Stops serving until the next start.
    pub(crate) async fn suspend(&self) {
        if let Some((_, mut server)) = self.serving.lock().await.take() {
            server.shutdown().await;
        }
    }
}

/// Serves again where the last daemon did, if that one did.
pub(crate) async fn resume(node: &Arc<Node>) {
    let Ok(Some(admissions)) = Admissions::load(&node.home) else { return };
    match serve(node, admissions).await {
        Ok(serving) => *node.console.serving.lock().await = Some(serving),
        // Whoever has the port may have been sent a cookie.
        Err(failure) => {
            tracing::warn!(error = failure.message, "the console is closed");
            let _ = close(node).await;
        }
    }
}

/// Makes a link. Another `port` than the present one signs every browser out.
pub(crate) async fn open(node: &Arc<Node>, port: Option<u16>) -> Result<Link> {
    let mut serving = node.console.serving.lock().await;
    let (door, _) = match &mut *serving {
        Some(it) if port.is_none_or(|port| port == it.0.port()) => it,
        other => other.insert(serve(node, Admissions::new(port.unwrap_or(0))).await?),
    };
    Ok(door.link())
}

pub(crate) async fn close(node: &Node) -> Result<()> {
    node.console.suspend().await;
    files::absent_is_fine(fs_err::remove_file(Admissions::path(&node.home)))?;
    Ok(())
}

async fn serve(node: &Arc<Node>, admissions: Admissions) -> Result<(Arc<Door>, JoinSet<()>)> {
    let (door, listener) = Door::open(admissions, Some(node.home.clone())).await?;
    let (home, errands) = (node.home.clone(), node.console.errands);
    let site = Site { door: door.clone(), home, errands, backend: node.clone() };
    Ok((door, JoinSet::from_iter([site.serve(listener)])))
}

impl Backend for Arc<Node> {
    async fn perform(&self, op: &str, args: &RawValue) -> Result<Vec<u8>> {
        let origin = Origin { caller: agents_api::Caller::Console, ..Origin::default() };
        let request = Request { op, args, origin: std::borrow::Cow::Owned(origin) };
        ops::dispatch(&Peer::new(self.clone(), None, None), request).await
    }
}
