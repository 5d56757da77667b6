//! The TCP port: iroh's packet relay at `/relay`, and axum for the rest.

use std::{sync::Arc, time::Duration};

use agents_log::net::Pass;
use axum::{Router, body::Body, routing::get};
use hyper::{HeaderMap, Request, body::Incoming, server::conn::http1, service::Service};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use iroh_relay::{
    KeyCache,
    http::RELAY_RELATIVE_PATH,
    server::{
        Access, AccessControl, ClientRequest, ConnectionId, Metrics,
        http_server::{Handlers, RelayService, RelayServiceWithNotify},
        streams::MaybeTlsStream,
    },
};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::Semaphore,
};

use crate::Data;

/// How long a connection may take to make its request.
const PATIENCE: Duration = Duration::from_secs(10);

/// Lets only holders of a pass use the packet relay.
#[derive(Debug)]
struct Doorman {
    data: Arc<Data>,
    /// The mailbox's pass, which is never written down.
    own: Pass,
    room: Semaphore,
}

impl AccessControl for Doorman {
    async fn on_connect(&self, request: &ClientRequest) -> Access {
        let deny = |reason: &str| Access::Deny { reason: Some(reason.into()) };
        let pass = request.auth_token().and_then(|token| token.parse().ok()).map(Pass);
        if !pass.is_some_and(|pass| pass.hash() == self.own.hash() || self.data.knows(&pass)) {
            return deny(
                "the relay does not know this ticket; get a new one with `agents-relay invite`",
            );
        }
        match self.room.try_acquire() {
            Ok(place) => place.forget(),
            Err(_) => return deny("the relay has all the connections that it allows"),
        }
        Access::Allow
    }

    fn on_disconnect(&self, _: iroh::EndpointId, _: ConnectionId) {
        self.room.add_permits(1);
    }
}

pub(crate) fn packet_relay(data: Arc<Data>, own: Pass, connections: usize) -> RelayService {
    let doorman = Doorman { data, own, room: Semaphore::new(connections + 1) };
    RelayService::new(
        Handlers::default(),
        HeaderMap::new(),
        None,
        KeyCache::new(1024),
        Arc::new(doorman),
        Arc::new(Metrics::default()),
    )
}

pub(crate) async fn serve(listener: TcpListener, packets: RelayService) {
    // iroh picks its relay by timing `/ping`.
    let routes = Router::new()
        .route("/ping", get(|| async {}))
        .route("/", get(|| async { "This is an agents relay.\n" }));
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                _ = tokio::spawn(tokio::time::timeout(
                    PATIENCE,
                    answer(stream, packets.clone(), routes.clone()),
                ))
            }
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

/// Returns once the connection is closed or handed over to the packet relay.
async fn answer(stream: TcpStream, packets: RelayService, routes: Router) {
    let _ = stream.set_nodelay(true);
    let (packets, routes) =
        (RelayServiceWithNotify::new(packets, Arc::default()), TowerToHyperService::new(routes));
    let service = hyper::service::service_fn(move |request: Request<Incoming>| {
        let (packets, routes) = (packets.clone(), routes.clone());
        async move {
            match request.uri().path().strip_prefix('/') {
                Some(RELAY_RELATIVE_PATH) => packets
                    .call(request)
                    .await
                    .map(|response| response.map(Body::new))
                    .map_err(std::io::Error::other),
                _ => routes.call(request).await.map_err(std::io::Error::other),
            }
        }
    });
    // iroh takes the upgraded connection back only if it has exactly this type.
    let stream = TokioIo::new(MaybeTlsStream::Plain(stream));
    let _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .serve_connection(stream, service)
        .with_upgrades()
        .await;
}
