//! One connection out of the sandbox: HTTP and CONNECT on the proxy's socket, or whatever is spoken
//! to a port of this machine's loopback.

use std::{cell::Cell, time::Duration};

use http_body_util::Either;
use hyper::{
    HeaderMap, Method, Request, Response, StatusCode,
    body::Incoming,
    header::{self, HeaderName, HeaderValue},
    server::conn::http1,
    service::service_fn,
    upgrade::{self, OnUpgrade},
};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::copy_bidirectional,
    net::{TcpStream, UnixStream},
};

use super::{Fence, Refused, Warden, address::Target, allowance::Grant};

/// Bytes in a request's line and headers.
const HEAD: usize = 64 << 10;
/// How long a connection may wait between requests.
const IDLE: Duration = Duration::from_secs(60);
/// Headers that are about one connection, and so are not passed on. hyper sees to the body's framing.
const HOP_BY_HOP: [&str; 6] =
    ["connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "upgrade"];

type Reply = Response<Either<Incoming, String>>;
/// The two ends of a CONNECT that was granted.
type Tunnel = Cell<Option<(OnUpgrade, TcpStream)>>;

impl<W: Warden> Fence<'_, W> {
    /// `door` is where the socket leads, unless it is the proxy's.
    pub(super) async fn attend(&self, mut inside: UnixStream, door: Option<&Target>) {
        match door {
            Some(target) if self.allowance.grant(target) == Some(Grant::Named) => {
                if let Ok(mut outside) = self.tunnel(target).await {
                    let _ = copy_bidirectional(&mut inside, &mut outside).await;
                }
            }
            _ => self.speak_http(inside, door).await,
        }
    }

    async fn speak_http(&self, inside: UnixStream, door: Option<&Target>) {
        let tunnel = &Tunnel::default();
        let service = service_fn(|request| async move {
            Ok::<_, !>(self.answer(request, door, tunnel).await.unwrap_or_else(Reply::from))
        });
        let served = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(IDLE)
            .max_header_size(HEAD)
            // A question stays open when its client gives up, and serves the client's next try.
            .half_close(true)
            .serve_connection(TokioIo::new(inside), service)
            .with_upgrades()
            .await;
        if let (Ok(()), Some((inside, mut outside))) = (served, tunnel.take())
            && let Ok(inside) = inside.await
        {
            let _ = copy_bidirectional(&mut TokioIo::new(inside), &mut outside).await;
        }
    }

    async fn answer(
        &self,
        mut request: Request<Incoming>,
        door: Option<&Target>,
        tunnel: &Tunnel,
    ) -> Result<Reply, Refused> {
        let target = door.cloned().or_else(|| target_of(&request)).ok_or_else(|| Refused {
            status: StatusCode::BAD_REQUEST,
            words: "this proxy takes CONNECT HOST:PORT, and requests for http:// addresses".into(),
        })?;
        if request.method() == Method::CONNECT {
            tunnel.set(Some((upgrade::on(&mut request), self.tunnel(&target).await?)));
            return Ok(Response::new(Either::Right(String::new())));
        }
        let route =
            self.admit(&target, matches!(*request.method(), Method::GET | Method::HEAD)).await?;
        strip(request.headers_mut());
        // Otherwise a server with many names could be asked for one that was not judged.
        if door.is_none() {
            let host = target.to_string();
            let host = HeaderValue::from_str(host.strip_suffix(":80").unwrap_or(&host));
            request.headers_mut().insert(header::HOST, host.expect("a target is printable ASCII"));
        }
        let mut reply = route.send(request).await.map_err(|why| self.unreachable(&target, why))?;
        strip(reply.headers_mut());
        Ok(reply.map(Either::Left))
    }

    async fn tunnel(&self, target: &Target) -> Result<TcpStream, Refused> {
        self.admit(target, false).await?.tunnel().await.map_err(|why| self.unreachable(target, why))
    }
}

impl From<Refused> for Reply {
    fn from(Refused { status, words }: Refused) -> Self {
        let mut reply = Response::new(Either::Right(words + "\n"));
        *reply.status_mut() = status;
        reply
    }
}

fn target_of(request: &Request<Incoming>) -> Option<Target> {
    let uri = request.uri();
    let port = match (request.method() == Method::CONNECT, uri.scheme_str()) {
        (true, None) => uri.port_u16()?,
        (false, Some("http")) => uri.port_u16().unwrap_or(80),
        _ => return None,
    };
    Target::new(uri.host()?, port)
}

fn strip(headers: &mut HeaderMap) {
    HOP_BY_HOP.iter().for_each(|name| drop(headers.remove(HeaderName::from_static(name))));
}
