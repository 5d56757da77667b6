//! The last leg: from the node to a target, directly or through the proxy that the daemon's variables name.

use std::{io, net::SocketAddr, time::Duration};

use hyper::{
    Request, Response, Uri,
    body::Incoming,
    client::conn::http1,
    header::{HeaderValue, PROXY_AUTHORIZATION},
};
use hyper_util::{
    client::{
        legacy::connect::{HttpConnector, proxy::Tunnel},
        proxy::matcher::{Intercept, Matcher},
    },
    rt::TokioIo,
};
use tokio::{net::TcpStream, time::timeout};
use tower_service::Service;

use super::address::Target;

/// For each address, so that one that swallows packets does not keep the next from being tried.
const CONNECT_TIME: Duration = Duration::from_secs(10);

/// The way to a target that was let through.
pub(super) struct Route {
    pub(super) target: Target,
    /// What was judged. The name is not looked up a second time, when it could lead elsewhere.
    pub(super) addresses: Vec<SocketAddr>,
}

impl Route {
    /// A connection that carries bytes both ways.
    pub(super) async fn tunnel(&self) -> io::Result<TcpStream> {
        let Some((proxy, uri)) = self.upstream("https")? else { return self.connect().await };
        let mut tunnel = Tunnel::new(proxy.uri().clone(), connector());
        if let Some(login) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(login.clone());
        }
        Ok(tunnel.call(uri).await.map_err(upstream_failed)?.into_inner())
    }

    /// Passes a request on, over a connection of its own.
    pub(super) async fn send(
        &self,
        mut request: Request<Incoming>,
    ) -> io::Result<Response<Incoming>> {
        let path = request.uri().path_and_query().map_or("/", |path| path.as_str());
        let (stream, uri) = match self.upstream("http")? {
            None => (TokioIo::new(self.connect().await?), path.to_owned()),
            Some((proxy, _)) => {
                let uri = format!("http://{}{path}", self.target);
                let login: Option<HeaderValue> = proxy.basic_auth().cloned();
                request.headers_mut().extend(login.map(|login| (PROXY_AUTHORIZATION, login)));
                (connector().call(proxy.uri().clone()).await.map_err(upstream_failed)?, uri)
            }
        };
        *request.uri_mut() = uri.parse().map_err(io::Error::other)?;
        let (mut sender, connection) = http1::handshake(stream).await.map_err(io::Error::other)?;
        tokio::spawn(connection);
        sender.send_request(request).await.map_err(io::Error::other)
    }

    async fn connect(&self) -> io::Result<TcpStream> {
        let mut failure = io::Error::other("its name does not resolve");
        for address in &self.addresses {
            let connected = timeout(CONNECT_TIME, TcpStream::connect(address)).await;
            match connected.map_err(io::Error::from).flatten() {
                Ok(stream) => return stream.set_nodelay(true).map(|()| stream),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    fn upstream(&self, scheme: &str) -> io::Result<Option<(Intercept, Uri)>> {
        let uri = format!("{scheme}://{}", self.target).parse().map_err(io::Error::other)?;
        match Matcher::from_env().intercept(&uri).filter(|_| !self.target.is_loopback()) {
            Some(proxy) if proxy.uri().scheme_str() != Some("http") => {
                Err(upstream_failed("only an http:// proxy can be used"))
            }
            proxy => Ok(proxy.map(|proxy| (proxy, uri))),
        }
    }
}

fn connector() -> HttpConnector {
    let mut connector = HttpConnector::new();
    connector.set_connect_timeout(Some(CONNECT_TIME));
    connector.set_nodelay(true);
    connector
}

fn upstream_failed(why: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the proxy that the daemon's environment names failed: {why}"))
}
