//! Who has been let in: one-use links, and the sessions that they become.

use std::{
    collections::BTreeMap,
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    sync::Arc,
};

use agents_api::{Hint, Home, Result, console::Link};
use agents_log::now;
use agents_shared::{Digest, Millis, RecordId, limits};
use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use tokio::net::TcpListener;

use crate::stored::Stored;

/// What outlasts the daemon.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Admissions {
    port: u16,
    /// The first part of every path. A browser sends a cookie to all ports of a host, so it is only its
    /// secret path that keeps ours from any other server on this machine.
    folder: RecordId,
    sessions: Passes,
}

/// Secrets by their hashes, each with its expiry.
#[derive(Default, Clone, Serialize, Deserialize)]
struct Passes(BTreeMap<Digest, Millis>);

pub(super) struct Door {
    admissions: Mutex<Admissions>,
    links: Mutex<Passes>,
    /// Where the admissions are kept, unless they end with this process.
    home: Option<Home>,
}

impl Admissions {
    /// For nobody yet. Port 0 stands for any.
    pub(super) fn new(port: u16) -> Self {
        Self { port, folder: RecordId::random(&mut rand::rng()), sessions: Passes::default() }
    }
}

impl Stored for Admissions {
    const KIND: &'static str = "console";
    const REMEDY: &'static str = "run `agents console` again";

    fn path(home: &Home) -> PathBuf {
        home.console()
    }
}

impl Door {
    pub(super) async fn open(
        mut admissions: Admissions,
        home: Option<Home>,
    ) -> Result<(Arc<Self>, TcpListener)> {
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, admissions.port));
        let listener = TcpListener::bind(address)
            .await
            .explain(format!("cannot listen on {address}"), "choose another --port, or none")?;
        admissions.port = listener.local_addr()?.port();
        let door = Self { admissions: Mutex::new(admissions), links: Mutex::default(), home };
        door.keep(&door.admissions.lock());
        Ok((Arc::new(door), listener))
    }

    pub(super) fn port(&self) -> u16 {
        self.admissions.lock().port
    }

    /// The one `Host` that it answers to.
    pub(super) fn host(&self) -> String {
        format!("{}:{}", Ipv4Addr::LOCALHOST, self.port())
    }

    /// The page's path.
    pub(super) fn root(&self) -> String {
        format!("/{}/", self.admissions.lock().folder)
    }

    pub(super) fn link(&self) -> Link {
        let code = self.links.lock().issue(now(), limits::CONSOLE_LINK);
        Link { url: format!("http://{}{}enter/{code}", self.host(), self.root()) }
    }

    /// Uses a link's code up, and returns the token of a new session.
    pub(super) fn enter(&self, code: &str) -> Option<Digest> {
        self.links.lock().0.remove(&hash(code)).filter(|expiry| now() < *expiry)?;
        let mut admissions = self.admissions.lock();
        let token = admissions.sessions.issue(now(), limits::CONSOLE_SESSION);
        self.keep(&admissions);
        Some(token)
    }

    pub(super) fn admits(&self, token: &str) -> bool {
        self.admissions.lock().sessions.holds(token, now())
    }

    /// Shows a page that this is still the server that knows its path, before it sends its cookie again.
    pub(super) fn prove(&self, nonce: &str) -> Digest {
        let mac =
            Hmac::<Sha256>::new_from_slice(self.root().as_bytes()).expect("HMAC takes any key");
        Digest(mac.chain_update(nonce).finalize().into_bytes().into())
    }

    /// With a full disk the console is all the more useful, if only until the daemon stops.
    fn keep(&self, admissions: &Admissions) {
        if let Some(Err(failure)) = self.home.as_ref().map(|home| admissions.save(home)) {
            tracing::warn!(error = failure.message, "the console's sessions cannot be kept");
        }
    }
}

impl Passes {
    fn issue(&mut self, now: Millis, life: Millis) -> Digest {
        self.0.retain(|_, expiry| now < *expiry);
        let secret = Digest::random(&mut rand::rng());
        self.0.insert(hash(&secret.to_string()), now + life);
        secret
    }

    fn holds(&self, secret: &str, now: Millis) -> bool {
        self.0.get(&hash(secret)).is_some_and(|expiry| now < *expiry)
    }
}

fn hash(secret: &str) -> Digest {
    Digest::derive("agents console pass v1", secret.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_holds_until_it_expires_and_is_then_forgotten() {
        let mut passes = Passes::default();
        let secret = passes.issue(1000, 500).to_string();
        assert!(passes.holds(&secret, 1499));
        assert!(!passes.holds(&secret, 1500) && !passes.holds("", 1000));
        passes.issue(1500, 500);
        assert_eq!(passes.0.len(), 1);
    }
}
