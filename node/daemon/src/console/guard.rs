//! Turns away other users, other sites and other hosts, and binds the page by its headers.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use cookie::Cookie;

use super::door::Door;

pub(super) const COOKIE: &str = "agents-console";
pub(super) const SIGNED_OUT: (StatusCode, &str) =
    (StatusCode::UNAUTHORIZED, "Run `agents console` for a new link.\n");

/// The `ipc` sources are how the desktop app hears the page. A browser has nothing there.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    font-src 'self'; connect-src 'self' ipc:; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'";
const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

/// Whether the other end of a connection is a process of this user, or of root. Any user can read a
/// link in a browser's arguments, and can listen for the cookie on our port while the daemon is down.
pub(super) fn is_own(here: SocketAddr, peer: SocketAddr) -> bool {
    let same =
        |a: SocketAddr, b: SocketAddr| (a.ip().to_canonical(), a.port()) == (b.ip(), b.port());
    // The kernel's table can skip a row while sockets come and go, so a miss is worth a second look.
    let tables = [procfs::net::tcp, procfs::net::tcp6].into_iter().cycle().take(4);
    let mut sockets = tables.flat_map(|table| table().unwrap_or_default());
    // One that is closed already is listed as root's, with no inode.
    let socket = sockets
        .find(|it| it.inode != 0 && same(it.local_address, peer) && same(it.remote_address, here));
    socket.is_some_and(|it| [0, rustix::process::geteuid().as_raw()].contains(&it.uid))
}

/// For every request.
pub(super) async fn provenance(
    State(door): State<Arc<Door>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match is_from_our_page(request.method(), request.headers(), &door.host()) {
        true => next.run(request).await,
        false => StatusCode::FORBIDDEN.into_response(),
    };
    let headers = response.headers_mut();
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    for (name, value) in HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response
}

/// For all but a link.
pub(super) async fn session(
    State(door): State<Arc<Door>>,
    request: Request,
    next: Next,
) -> Response {
    let lines = request.headers().get_all(header::COOKIE);
    let is_admitted = lines
        .iter()
        .flat_map(HeaderValue::to_str)
        .flat_map(|line| Cookie::split_parse(line).flatten())
        .any(|cookie| cookie.name() == COOKIE && door.admits(cookie.value()));
    if is_admitted { next.run(request).await } else { SIGNED_OUT.into_response() }
}

fn is_from_our_page(method: &Method, headers: &HeaderMap, host: &str) -> bool {
    let header = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let is_own_origin = match header("origin") {
        Some(origin) => origin.strip_prefix("http://") == Some(host),
        None => method == Method::GET,
    };
    let is_own_site = match header("sec-fetch-site") {
        None | Some("none" | "same-origin") => true,
        // The first-run page, which has another port, sends the browser here.
        Some("same-site") => method == Method::GET && header("sec-fetch-dest") == Some("document"),
        Some(_) => false,
    };
    header("host") == Some(host) && is_own_origin && is_own_site
}
