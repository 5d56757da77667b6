//! The routes, and the connections that they are served on.

use std::{sync::Arc, time::Duration};

use agents_api::{
    Home, REQUEST_LIMIT, Result,
    errand::{Order, Run},
};
use agents_shared::limits;
use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Path, State},
    http::header,
    middleware::from_fn_with_state,
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use cookie::{Cookie, SameSite};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use serde_json::value::RawValue;
use tokio::{
    net::{TcpListener, TcpStream},
    task::{JoinSet, block_in_place},
};

use super::{assets, door::Door, errands, guard};
use crate::ops;

/// What stands behind the page: a node, or a machine that is being set up.
pub(super) trait Backend: Send + Sync + 'static {
    /// The reply as the socket would have it.
    fn perform(&self, op: &str, args: &RawValue) -> impl Future<Output = Result<Vec<u8>>> + Send;
}

pub(super) struct Site<B> {
    pub(super) door: Arc<Door>,
    pub(super) home: Home,
    pub(super) errands: Run,
    pub(super) backend: B,
}

impl<B: Backend> Site<B> {
    /// Every connection ends when this is dropped.
    pub(super) async fn serve(self, listener: TcpListener) {
        let (router, mut connections) = (self.router(), JoinSet::new());
        loop {
            match listener.accept().await {
                Ok((stream, _)) => _ = connections.spawn(attend(stream, router.clone())),
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            }
            while connections.try_join_next().is_some() {}
        }
    }

    fn router(self) -> Router {
        let (door, root) = (self.door.clone(), self.door.root());
        Router::new()
            .route(&root, get(assets::get))
            .route(&format!("{root}{{*file}}"), get(assets::get))
            .route(&format!("{root}api/{{op}}"), post(Self::perform))
            .route(&format!("{root}errand"), post(Self::errand))
            .route_layer(from_fn_with_state(door.clone(), guard::session))
            .route(&format!("{root}enter/{{code}}"), get(Self::enter))
            .route("/proof/{nonce}", get(Self::prove))
            .layer(DefaultBodyLimit::max(REQUEST_LIMIT as usize))
            .layer(from_fn_with_state(door, guard::provenance))
            .with_state(Arc::new(self))
    }

    async fn enter(State(site): State<Arc<Self>>, Path(code): Path<String>) -> Response {
        let Some(token) = block_in_place(|| site.door.enter(&code)) else {
            return guard::SIGNED_OUT.into_response();
        };
        let cookie = Cookie::build((guard::COOKIE, token.to_string()))
            .path(site.door.root())
            .http_only(true)
            .same_site(SameSite::Strict)
            .max_age(cookie::time::Duration::milliseconds(limits::CONSOLE_SESSION as i64));
        ([(header::SET_COOKIE, cookie.to_string())], Redirect::to(&site.door.root()))
            .into_response()
    }

    async fn prove(State(site): State<Arc<Self>>, Path(nonce): Path<String>) -> String {
        site.door.prove(&nonce).to_string()
    }

    async fn perform(
        State(site): State<Arc<Self>>,
        Path(op): Path<String>,
        Json(args): Json<Box<RawValue>>,
    ) -> impl IntoResponse {
        let reply = site.backend.perform(&op, &args).await.unwrap_or_else(ops::refusal);
        ([(header::CONTENT_TYPE, "application/json")], reply)
    }

    async fn errand(State(site): State<Arc<Self>>, Json(order): Json<Order>) -> impl IntoResponse {
        let updates = errands::start(site.errands, site.home.clone(), order);
        ([(header::CONTENT_TYPE, "application/x-ndjson")], updates)
    }
}

async fn attend(stream: TcpStream, router: Router) {
    let (Ok(here), Ok(peer)) = (stream.local_addr(), stream.peer_addr()) else { return };
    if !block_in_place(|| guard::is_own(here, peer)) {
        return;
    }
    let _ = stream.set_nodelay(true);
    let _ = hyper::server::conn::http1::Builder::new()
        .timer(TokioTimer::new())
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
        .await;
}
