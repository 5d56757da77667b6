//! Connections straight between machines. A node always answers, and calls while no relay does.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use agents_crdt::machine::Machine;
use agents_log::{
    net::{
        self, ALPN, Binding, Channel, Connection, Endpoint, Greeted, Hello, Link, NetError,
        PeerAddress,
    },
    sync::{Peer, SyncError},
};
use agents_shared::PublicKey;
use iroh::Watcher;
use iroh_mdns_address_lookup::MdnsAddressLookup;
use tokio::{
    sync::watch,
    task::{JoinSet, block_in_place},
};

use super::{Listener, track, update};
use crate::{node::Node, stored::Stored};

const RETRY: Duration = Duration::from_secs(3);
/// Connections that other machines may have open to this one.
const CALLERS: usize = 256;

/// Binds the endpoint, on the same port as before if that is free, since peers remember it.
pub(super) async fn bind(node: &Node) {
    let (settings, known_port) = (node.network.settings, node.network.contacts.lock().port);
    let listen = settings.listen.unwrap_or((Ipv4Addr::UNSPECIFIED, 0).into());
    // Two copies of one home must not answer to one key.
    let key = node.membership.seed.derive("agents endpoint key v1", &node.here.incarnation.0);
    let accepts = (!settings.outbound_only).then_some(ALPN);
    let on = |socket| {
        Binding { key: Some(key.clone()), socket: Some(socket), relays: Vec::new(), accepts }.bind()
    };
    let bound = match on(SocketAddr::new(
        listen.ip(),
        if listen.port() == 0 { known_port } else { listen.port() },
    ))
    .await
    {
        Err(_) if listen.port() == 0 => on(listen).await,
        bound => bound,
    };
    let Ok(endpoint) = bound
        .inspect_err(|error| tracing::error!(%error, %listen, "cannot listen for other machines"))
    else {
        return;
    };
    if settings.lan {
        match (
            MdnsAddressLookup::builder()
                .service_name("agents")
                .advertise(accepts.is_some())
                .build(endpoint.id()),
            endpoint.address_lookup(),
        ) {
            (Ok(mdns), Ok(lookups)) => lookups.add(mdns),
            _ => tracing::error!("cannot use mDNS on this network"),
        }
    }
    if let Some(port) =
        endpoint.bound_sockets().first().map(SocketAddr::port).filter(|port| *port != known_port)
    {
        let mut contacts = node.network.contacts.lock();
        contacts.port = port;
        let _ = contacts.save(&node.home);
    }
    update(node, |links| {
        (links.address, links.endpoint) =
            (accepts.map(|_| PeerAddress::of(&endpoint)), Some(endpoint))
    });
}

pub(super) fn address_of(machine: &Machine) -> Option<PeerAddress> {
    Some(PeerAddress { endpoint: machine.endpoint?, sockets: machine.sockets.clone() })
}

/// The other members that accept calls.
pub(super) fn addresses(node: &Node) -> BTreeMap<PublicKey, PeerAddress> {
    let inviter = node.network.contacts.lock().inviter.clone();
    let known = block_in_place(|| {
        node.read(|ledger, replica| {
            let (roster, view) = (replica.roster(), &ledger.view);
            let inviter = inviter
                .clone()
                .filter(|(key, _)| view.machine(key).is_none() && !roster.is_revoked(key));
            let members = roster
                .ever_admitted()
                .iter()
                .filter(|key| **key != node.here.node && !roster.is_revoked(key));
            Ok(members
                .filter_map(|key| Some((*key, address_of(view.machine(key)?)?)))
                .chain(inviter)
                .collect())
        })
    });
    known.unwrap_or_default()
}

pub(super) async fn run(node: Arc<Node>) {
    if node.network.links(|links| links.endpoint.is_none()) {
        bind(&node).await;
    }
    if let Some(endpoint) = node.network.links(|links| links.endpoint.clone()) {
        tokio::join!(
            answer(&node, &endpoint),
            call(&node, &endpoint),
            follow_address(&node, &endpoint)
        );
    }
}

async fn follow_address(node: &Node, endpoint: &Endpoint) {
    let mut addresses = endpoint.watch_addr();
    while !node.network.settings.outbound_only && addresses.updated().await.is_ok() {
        update(node, |links| links.address = Some(PeerAddress::of(endpoint)));
    }
}

async fn answer(node: &Arc<Node>, endpoint: &Endpoint) {
    let mut callers = JoinSet::new();
    while let Some(incoming) = endpoint.accept().await {
        while callers.try_join_next().is_some() {}
        if node.network.settings.outbound_only || callers.len() >= CALLERS {
            incoming.refuse();
            continue;
        }
        let (node, own_id) = (node.clone(), endpoint.id());
        callers.spawn(async move {
            let connection = incoming.await.ok()?;
            let greeted = Greeted::by(&connection, own_id).await.ok()?;
            let (space, peer) = (greeted.hello.space, greeted.hello.key);
            if space != node.space.id() {
                Channel::refuse(&connection, &SyncError::NotAMember.to_string());
                return None;
            }
            Some(converse(&node, peer, connection, greeted.welcome().await.ok()?).await)
        });
    }
}

async fn call(node: &Arc<Node>, endpoint: &Endpoint) {
    let (mut links, mut hurry) = (node.network.changes(), node.network.hurry.subscribe());
    let (mut calls, mut calling) = (JoinSet::new(), BTreeSet::new());
    let relays = node.network.contacts.lock().relays.len();
    loop {
        let failed = links
            .borrow_and_update()
            .relays
            .values()
            .filter(|relay| relay.failure.is_some())
            .count();
        let needed = failed >= relays;
        for (peer, address) in if needed { addresses(node) } else { BTreeMap::new() } {
            if node.network.links(|links| links.direct_to(&peer).is_none()) && calling.insert(peer)
            {
                let (node, endpoint, mut hurry) = (node.clone(), endpoint.clone(), hurry.clone());
                calls.spawn(async move {
                    let Err(error) = visit(&node, &endpoint, peer, &address, &mut hurry).await;
                    tracing::debug!(?peer, %error, "not connected to a peer");
                    let _ = tokio::time::timeout(RETRY, hurry.changed()).await;
                    peer
                });
            }
        }
        tokio::select! {
            Some(Ok(peer)) = calls.join_next() => { calling.remove(&peer); }
            _ = links.changed() => {}
            _ = hurry.changed() => {}
            // The log may have brought a new machine, or a new address.
            () = tokio::time::sleep(RETRY), if needed => {}
        }
    }
}

async fn visit(
    node: &Arc<Node>,
    endpoint: &Endpoint,
    peer: PublicKey,
    address: &PeerAddress,
    hurry: &mut watch::Receiver<()>,
) -> Result<!, NetError> {
    hurry.mark_unchanged();
    // QUIC retries ever more slowly, so an old attempt is no use to someone who is waiting.
    let connection = loop {
        tokio::select! {
            connection = net::dial(endpoint, address, &[], ALPN) => break connection?,
            _ = hurry.changed() => {}
        }
    };
    let channel = Hello::new(
        node.space.id(),
        &node.identity.signing,
        None,
        endpoint.id(),
        connection.remote_id(),
    )
    .say(&connection)
    .await?;
    Err(converse(node, peer, connection, channel).await)
}

async fn converse(
    node: &Arc<Node>,
    peer: PublicKey,
    connection: Connection,
    channel: Channel,
) -> NetError {
    let link = Link::new(node.space.clone(), Peer::Key(peer), connection);
    let list_and_track = async {
        // A stranger is not online, and nothing waits for it.
        link.until_reader().await;
        update(node, |links| links.direct.push(link.clone()));
        track(node, &link, None).await
    };
    let error = tokio::select! {
        error = link.clone().run(channel, Arc::new(Listener { node: node.clone(), url: None })) => error,
        error = list_and_track => error,
        error = super::relay::retry_when_full(&link) => error,
    };
    update(node, |links| links.direct.retain(|other| !Arc::ptr_eq(other, &link)));
    error
}
