//! One connection to a relay's mailbox.
//!
//! Each has an endpoint made for it alone. So it carries over no back-off or dead path from before a
//! suspend, and two copies of a home never take each other's place on the packet relay.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use agents_shared::{Digest, SigningKey};
use iroh::{Endpoint, Watcher};

use super::{
    ALPN, Binding, Channel, Hello, Host, Link, NetError, PeerAddress, RelayTicket, dial, probe,
};
use crate::{Space, sync::Peer};

const TRIES: usize = 5;
const REACH_TIMEOUT: Duration = Duration::from_secs(15);

/// A connection that the relay has let in.
pub struct Visit {
    /// Its session, which gets going with [`Self::run`].
    pub link: Arc<Link>,
    channel: Channel,
    endpoint: Closing,
}

/// Closes the endpoint in good order, so that the relay need not wait for a time-out.
struct Closing(Endpoint);

impl Drop for Closing {
    fn drop(&mut self) {
        let endpoint = self.0.clone();
        tokio::spawn(async move { endpoint.close().await });
    }
}

impl Visit {
    /// Connects from `socket`, as the member with `key`.
    pub async fn start(
        ticket: &RelayTicket,
        socket: Option<SocketAddr>,
        space: Arc<Space>,
        key: &SigningKey,
    ) -> Result<Self, NetError> {
        let endpoint = reach(ticket, socket).await?;
        let enter = async {
            let mailbox =
                PeerAddress { endpoint: Digest(*ticket.mailbox.as_bytes()), sockets: Vec::new() };
            let connection =
                dial(&endpoint.0, &mailbox, std::slice::from_ref(&ticket.url), ALPN).await?;
            let hello =
                Hello::new(space.id(), key, Some(ticket.pass), endpoint.0.id(), ticket.mailbox);
            Ok((hello.say(&connection).await?, connection))
        };
        let (channel, connection) = tokio::select! {
            entered = enter => entered,
            error = relay_failure(&endpoint.0) => Err(error),
        }?;
        Ok(Self { link: Link::new(space, Peer::Mailbox, connection), channel, endpoint })
    }

    /// Runs the session until it ends, and returns why it did.
    pub async fn run(self, host: Arc<dyn Host>) -> NetError {
        let watch = async {
            self.link.end(relay_loss(&self.endpoint.0).await);
            std::future::pending().await
        };
        tokio::select! {
            error = self.link.clone().run(self.channel, host) => error,
            never = watch => never,
        }
    }
}

/// An endpoint that is on the packet relay. iroh gives up on a TCP connection after a second and a
/// half, which is two lost packets, so a relay that answers the probe gets several tries.
async fn reach(ticket: &RelayTicket, socket: Option<SocketAddr>) -> Result<Closing, NetError> {
    let mut tries = 0;
    loop {
        probe(&ticket.url).await?;
        let relays = vec![(ticket.url.clone(), ticket.pass)];
        let endpoint = Closing(Binding { socket, relays, ..Binding::default() }.bind().await?);
        let error = tokio::select! {
            () = endpoint.0.online() => return Ok(endpoint),
            error = relay_failure(&endpoint.0) => error,
            () = tokio::time::sleep(REACH_TIMEOUT) => return Err(NetError::lost("no answer")),
        };
        tries += 1;
        if tries == TRIES || matches!(error, NetError::Refused(_)) {
            return Err(error);
        }
    }
}

/// Returns when an endpoint is no longer on the packet relay, which QUIC would be slow to notice.
/// iroh reconnects at once, so the error may be gone by the time that anyone looks.
async fn relay_loss(endpoint: &Endpoint) -> NetError {
    let mut statuses = endpoint.home_relay_status();
    while statuses.get().iter().any(|status| status.is_connected()) {
        if statuses.updated().await.is_err() {
            break;
        }
    }
    NetError::lost("the connection to the relay was lost")
}

/// Returns when the packet relay turns the endpoint away or cannot be reached.
async fn relay_failure(endpoint: &Endpoint) -> NetError {
    let mut statuses = endpoint.home_relay_status();
    loop {
        for status in statuses.get() {
            if let Some(reason) = status.auth_denied_reason() {
                return NetError::Refused(agents_shared::text::line(reason));
            }
            if let Some(error) = status.last_error() {
                return NetError::lost(error);
            }
        }
        if statuses.updated().await.is_err() {
            return NetError::lost("the endpoint was closed");
        }
    }
}
