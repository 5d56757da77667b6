//! Starts and stops a relay.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use agents_log::net::{ALPN, Binding, Endpoint, NetError, Pass, RelayUrl};
use agents_shared::Digest;
use iroh_relay::server::http_server::RelayService;
use tokio::{
    net::TcpListener,
    task::{JoinSet, block_in_place},
};

use crate::{Data, DataError, Limits, http, mailbox::Mailbox};

const COLLECT_EVERY: Duration = Duration::from_secs(3600);

/// Why a relay did not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// Its folder cannot be used.
    #[error(transparent)]
    Data(#[from] DataError),
    /// Its port cannot.
    #[error("cannot listen on {0}: {1}; choose another address with --listen")]
    Listen(SocketAddr, io::Error),
    /// Tickets would name an address that no other machine can use.
    #[error(
        "{0} is not an address that machines can dial; say how they reach the relay with --url"
    )]
    NoUrl(SocketAddr),
    /// Its endpoint cannot be made.
    #[error("cannot start the mailbox: {0}")]
    Mailbox(#[from] NetError),
}

/// A running relay.
pub struct Relay {
    url: RelayUrl,
    endpoint: Endpoint,
    packets: RelayService,
    mailbox: Arc<Mailbox>,
    tasks: JoinSet<()>,
    _lock: std::fs::File,
}

impl Relay {
    /// Returns once nodes can connect. Tickets will name `url`, or else the listening address.
    pub async fn start(
        data: Data,
        listen: SocketAddr,
        url: Option<RelayUrl>,
        limits: Limits,
    ) -> Result<Self, StartError> {
        if url.is_none() && listen.ip().is_unspecified() {
            return Err(StartError::NoUrl(listen));
        }
        let cannot_listen = |error| StartError::Listen(listen, error);
        let (lock, data) = (data.claim()?, Arc::new(data));
        let listener = TcpListener::bind(listen).await.map_err(cannot_listen)?;
        let listen = listener.local_addr().map_err(cannot_listen)?;
        let own_pass = Pass(Digest::random(&mut rand::rng()));
        let packets = http::packet_relay(data.clone(), own_pass, limits.connections);
        let mut tasks = JoinSet::new();
        tasks.spawn(http::serve(listener, packets.clone()));

        let (key, relays) = (Some(data.key()?), vec![(local_url(listen), own_pass)]);
        let binding = |socket| Binding {
            key: key.clone(),
            socket: Some(socket),
            relays: relays.clone(),
            accepts: Some(ALPN),
        };
        // UDP is a bonus: the same port is easiest to open in a firewall, and any other will do.
        let endpoint = match binding(listen).bind().await {
            Ok(endpoint) => endpoint,
            Err(_) => binding(SocketAddr::new(listen.ip(), 0)).bind().await?,
        };
        endpoint.online().await;

        let url = url.unwrap_or_else(|| local_url(listen));
        data.publish_url(&url).map_err(DataError::from)?;
        let mailbox = Arc::new(Mailbox::new(data, limits));
        tasks.spawn(mailbox.clone().serve(endpoint.clone()));
        tasks.spawn(collect(mailbox.clone()));
        Ok(Self { url, endpoint, packets, mailbox, tasks, _lock: lock })
    }

    /// What tickets name.
    pub fn url(&self) -> &RelayUrl {
        &self.url
    }

    /// Tells every node that it is going, and saves what makes the next start quick.
    pub async fn stop(mut self) {
        let _ = tokio::time::timeout(Duration::from_secs(2), self.endpoint.close()).await;
        self.packets.shutdown().await;
        self.tasks.shutdown().await;
        block_in_place(|| self.mailbox.close());
    }
}

async fn collect(mailbox: Arc<Mailbox>) {
    loop {
        let _ = block_in_place(|| mailbox.collect())
            .inspect_err(|error| tracing::error!(%error, "cannot collect blobs"));
        tokio::time::sleep(COLLECT_EVERY).await;
    }
}

fn local_url(mut listen: SocketAddr) -> RelayUrl {
    match listen.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => listen.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => listen.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    format!("http://{}", SocketAddr::new(listen.ip(), listen.port()))
        .parse()
        .expect("a socket address makes a URL")
}
