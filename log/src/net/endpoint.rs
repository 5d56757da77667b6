//! Makes iroh endpoints that contact nothing but what they are given.
//!
//! iroh's presets would use public relays, public name servers, a captive portal check and UPnP.

use std::{net::SocketAddr, time::Duration};

use agents_shared::{Digest, SecretKey};
use iroh::{
    Endpoint, EndpointAddr, EndpointId, NetReportConfig, RelayConfig, RelayMap, RelayMode,
    RelayUrl, TransportAddr,
    dns::DnsResolver,
    endpoint::{Connection, PortmapperConfig, QuicTransportConfig, VarInt, presets},
    tls::CaTlsConfig,
};
use serde::{Deserialize, Serialize};

use super::{NetError, Pass};

/// A link that is silent for this long is dead. iroh sends a keep-alive every five seconds.
const SILENCE: Duration = Duration::from_secs(15);
const PROBE_TIMEOUT: Duration = Duration::from_secs(8);
const DIAL_TIMEOUT: Duration = Duration::from_secs(15);

/// How to reach a node without a relay.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PeerAddress {
    /// The key that its endpoint must prove to have.
    pub endpoint: Digest,
    /// Where it listens.
    pub sockets: Vec<SocketAddr>,
}

impl PeerAddress {
    /// Where `endpoint` listens now.
    pub fn of(endpoint: &Endpoint) -> Self {
        Self {
            endpoint: Digest(*endpoint.id().as_bytes()),
            sockets: endpoint.addr().ip_addrs().copied().collect(),
        }
    }
}

/// What an endpoint is made from.
#[derive(Default)]
pub struct Binding<'a> {
    /// Its key. Without one it gets a new key, which is right for an endpoint that only dials.
    pub key: Option<SecretKey>,
    /// Its UDP socket. Without one it takes a free port on every interface.
    pub socket: Option<SocketAddr>,
    /// The relays through which it can be reached.
    pub relays: Vec<(RelayUrl, Pass)>,
    /// The protocol that it answers. Without one it accepts no connection.
    pub accepts: Option<&'a [u8]>,
}

impl Binding<'_> {
    /// Makes the endpoint.
    pub async fn bind(self) -> Result<Endpoint, NetError> {
        let relays = self
            .relays
            .into_iter()
            .map(|(url, pass)| RelayConfig::new(url, None).with_auth_token(pass.0.to_string()));
        let relays = RelayMap::from_iter(relays);
        let mut reports = NetReportConfig::default();
        reports.captive_portal_check = false;
        let transport = QuicTransportConfig::builder()
            .max_idle_timeout(SILENCE.try_into().ok())
            .max_concurrent_bidi_streams(VarInt::from_u32(16))
            .max_concurrent_uni_streams(VarInt::from_u32(0))
            .datagram_receive_buffer_size(None)
            .build();
        let mut builder = Endpoint::builder(presets::Minimal)
            .relay_mode(if relays.is_empty() {
                RelayMode::Disabled
            } else {
                RelayMode::Custom(relays)
            })
            .dns_resolver(DnsResolver::builder().with_system_defaults().disable_fallback().build())
            .ca_tls_config(CaTlsConfig::embedded())
            .portmapper_config(PortmapperConfig::Disabled)
            .net_report_config(reports)
            .transport_config(transport)
            .alpns(self.accepts.into_iter().map(Vec::from).collect());
        if let Some(key) = self.key {
            builder = builder.secret_key(iroh::SecretKey::from_bytes(key.expose()));
        }
        if let Some(socket) = self.socket {
            builder = builder.clear_ip_transports().bind_addr(socket).map_err(NetError::lost)?;
        }
        builder.bind().await.map_err(|error| NetError::Unreachable(format!("{error:#}")))
    }
}

/// Connects to an endpoint at its sockets, or through those of `relays` that it is on.
///
/// iroh dials any relay that an address names, so `relays` must be ones that the user gave.
pub async fn dial(
    from: &Endpoint,
    to: &PeerAddress,
    relays: &[RelayUrl],
    alpn: &[u8],
) -> Result<Connection, NetError> {
    let id = EndpointId::from_bytes(&to.endpoint.0).map_err(NetError::lost)?;
    let sockets = to.sockets.iter().copied().map(TransportAddr::Ip);
    let address = EndpointAddr::from_parts(
        id,
        sockets.chain(relays.iter().cloned().map(TransportAddr::Relay)),
    );
    let connecting = tokio::time::timeout(DIAL_TIMEOUT, from.connect(address, alpn));
    connecting.await.map_err(|_| NetError::lost("no answer"))?.map_err(NetError::lost)
}

/// Tells at once whether a relay is down, which iroh would take many seconds over.
pub async fn probe(url: &RelayUrl) -> Result<(), NetError> {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let connecting =
        tokio::net::TcpStream::connect((host, url.port_or_known_default().unwrap_or(443)));
    let connected = tokio::time::timeout(PROBE_TIMEOUT, connecting)
        .await
        .map_err(|_| NetError::lost("no answer"))?;
    connected.map(drop).map_err(NetError::lost)
}
