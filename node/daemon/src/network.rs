//! A node's connections: to each of its relays, and straight to its peers while no relay answers.

mod direct;
mod exchange;
mod relay;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use agents_api::Result;
use agents_log::{
    Position, Replica,
    net::{Endpoint, Frame, Host, Link, NetError, PeerAddress},
    now,
    sync::{Peer, Progress, SyncError},
};
use agents_shared::PublicKey;
use parking_lot::Mutex;
use tokio::{sync::watch, task::JoinSet};

pub(crate) use self::exchange::{catch_up, deliver, download, fetch, save, sync};
use crate::{
    config,
    node::Node,
    signals,
    stored::{Confirmed, Contacts, Stored},
};

/// The key in [`Contacts::confirmed`] for peers.
const PEERS: &str = "";
/// How long a stopping node waits for its last entries to be confirmed.
const FAREWELL: Duration = Duration::from_secs(1);

pub(crate) struct Network {
    settings: config::Network,
    contacts: Mutex<Contacts>,
    links: watch::Sender<Links>,
    /// A relay or a peer has said how much it holds.
    pub(crate) confirmations: watch::Sender<()>,
    /// The relays or the pause have changed, so all connections start over.
    restart: watch::Sender<()>,
    /// Someone is waiting, so whoever is backing off tries again at once.
    hurry: watch::Sender<()>,
}

/// The connections as they are now.
#[derive(Default)]
pub(crate) struct Links {
    /// By address. One that has not been tried yet is absent.
    pub(crate) relays: BTreeMap<String, RelayState>,
    pub(crate) direct: Vec<Arc<Link>>,
    /// For peers, unless syncing is paused.
    endpoint: Option<Endpoint>,
    /// Where peers can reach this node. It stays as it is during a pause.
    address: Option<PeerAddress>,
    /// The latest generation of the log in which a link has caught up.
    caught_up: Option<u32>,
}

#[derive(Default)]
pub(crate) struct RelayState {
    pub(crate) link: Option<Arc<Link>>,
    /// Why the last attempt ended, and when it had begun.
    pub(crate) failure: Option<(NetError, std::time::Instant)>,
    /// Why it would not take a blob.
    pub(crate) blob_refusal: Option<NetError>,
    online: Vec<PublicKey>,
    /// Held while blobs are sent. It holds the position up to which this link has been given them.
    blobs_sent: Arc<tokio::sync::Mutex<Position>>,
}

impl Links {
    /// The links to those who may read.
    pub(crate) fn all(&self) -> Vec<Arc<Link>> {
        self.relays
            .values()
            .filter_map(|relay| relay.link.clone())
            .chain(self.direct.iter().cloned())
            .collect()
    }

    /// The newest link to `node`. An older one may be left from before that machine crashed or slept.
    pub(crate) fn direct_to(&self, node: &PublicKey) -> Option<Arc<Link>> {
        self.direct.iter().rfind(|link| link.peer() == Peer::Key(*node)).cloned()
    }

    /// A link over which `node` can be reached at this moment.
    pub(crate) fn route_to(&self, node: &PublicKey) -> Option<Arc<Link>> {
        let relayed =
            || self.relays.values().find(|relay| relay.online.contains(node))?.link.clone();
        relayed().or_else(|| self.direct_to(node))
    }

    fn online(&self) -> Vec<PublicKey> {
        let direct = self.direct.iter().filter_map(|link| link.peer().key());
        self.relays.values().flat_map(|relay| relay.online.iter().copied()).chain(direct).collect()
    }
}

impl Network {
    pub(crate) fn new(settings: config::Network, contacts: Contacts) -> Self {
        let (links, confirmations, restart, hurry) = Default::default();
        Self { settings, contacts: Mutex::new(contacts), links, confirmations, restart, hurry }
    }

    pub(crate) fn settings(&self) -> config::Network {
        self.settings
    }

    pub(crate) fn contacts(&self) -> Contacts {
        self.contacts.lock().clone()
    }

    /// Reads the links. `read` must lock nothing else.
    pub(crate) fn links<T>(&self, read: impl FnOnce(&Links) -> T) -> T {
        read(&self.links.borrow())
    }

    pub(crate) fn changes(&self) -> watch::Receiver<Links> {
        self.links.subscribe()
    }

    pub(crate) fn address(&self) -> Option<PeerAddress> {
        self.links(|links| links.address.clone())
    }

    /// Whether any link has caught up since the log was last read from the disk.
    pub(crate) fn has_caught_up(&self, generation: u32) -> bool {
        self.links(|links| links.caught_up == Some(generation))
    }

    /// Whether this node has no relay and has never met another machine.
    pub(crate) fn knows_nobody(&self) -> bool {
        let contacts = self.contacts.lock();
        contacts.relays.is_empty() && contacts.inviter.is_none() && contacts.last_seen.is_empty()
    }

    /// Whether a relay says that this node is revoked. Such a one is sent nothing, not even its revocation.
    pub(crate) fn is_turned_away(&self) -> bool {
        let revoked = SyncError::Revoked.to_string();
        self.links(|links| {
            let mut failures = links.relays.values().flat_map(|relay| &relay.failure);
            failures.any(|(error, _)| error.to_string() == revoked)
        })
    }

    /// How much the relay that is furthest is known to hold; without one, the best peer.
    pub(crate) fn best_confirmed(&self, replica: &Replica) -> Confirmed {
        let urls = Vec::from_iter(self.contacts.lock().relays.iter().map(|it| it.url.to_string()));
        let held = urls.iter().map(|url| self.confirmed(Some(url), replica));
        held.max_by_key(|it| (it.entries, it.blobs))
            .unwrap_or_else(|| self.confirmed(None, replica))
    }

    /// How much the relay at `url`, or without one the best peer, is known to hold.
    pub(crate) fn confirmed(&self, url: Option<&str>, replica: &Replica) -> Confirmed {
        let graph = replica.graph();
        let saved = self.contacts.lock().confirmed.get(url.unwrap_or(PEERS)).copied();
        saved
            .filter(|saved| graph.position(&saved.last).map(|at| at + 1) == Some(saved.entries))
            .unwrap_or_default()
    }
}

/// Changes the relays or the pause, durably. Returns once the old connections are closed.
pub(crate) async fn reconfigure(node: &Node, change: impl FnOnce(&mut Contacts)) -> Result<()> {
    let network = &node.network;
    let mut links = network.changes();
    let old = network.links(Links::all);
    {
        let mut contacts = network.contacts.lock();
        let mut changed = contacts.clone();
        change(&mut changed);
        if changed == *contacts {
            return Ok(());
        }
        changed.save(&node.home)?;
        *contacts = changed;
    }
    network.restart.send_replace(());
    let _ = links
        .wait_for(|links| {
            !links.all().iter().any(|link| old.iter().any(|old| Arc::ptr_eq(old, link)))
        })
        .await;
    Ok(())
}

/// Binds the endpoint for peers, so that the node's first description has its address.
pub(crate) async fn prepare(node: &Node) {
    if !node.network.contacts.lock().paused {
        return direct::bind(node).await;
    }
    let known = node
        .read(|ledger, _| Ok(ledger.view.machine(&node.here.node).and_then(direct::address_of)));
    node.network.links.send_modify(|links| links.address = known.ok().flatten());
}

pub(crate) async fn run(node: Arc<Node>) {
    let mut restart = node.network.restart.subscribe();
    loop {
        let (contacts, mut tasks) = (node.network.contacts(), JoinSet::new());
        if !contacts.paused {
            contacts
                .relays
                .into_iter()
                .for_each(|ticket| _ = tasks.spawn(relay::keep(node.clone(), ticket)));
            tasks.spawn(direct::run(node.clone()));
        }
        let _ = restart.changed().await;
        tasks.shutdown().await;
        disconnect(&node, node.network.contacts().paused).await;
    }
}

/// Gives the last entries a moment to leave, then says goodbye, so that nobody waits for a time-out.
pub(crate) async fn leave(node: &Node) {
    let links = node.network.links(Links::all);
    let _ = tokio::time::timeout(
        FAREWELL,
        futures_util::future::join_all(links.iter().map(|link| link.level())),
    )
    .await;
    let _ = tokio::time::timeout(FAREWELL, exchange::send_all_blobs(node)).await;
    node.network.contacts.lock().clone().save(&node.home).ok();
    disconnect(node, true).await;
}

async fn disconnect(node: &Node, unbind: bool) {
    let (mut ended, mut endpoint) = (Vec::new(), None);
    update(node, |links| {
        ended = links.all();
        (links.relays, links.direct) = Default::default();
        endpoint = links.endpoint.take_if(|_| unbind);
    });
    ended.iter().for_each(|link| {
        link.end(NetError::Unreachable("this machine closed the connection".into()))
    });
    // A close is a packet too, and needs a moment in which to be sent.
    if !ended.is_empty() {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    if let Some(endpoint) = endpoint {
        let _ = tokio::time::timeout(Duration::from_millis(200), endpoint.close()).await;
    }
}

/// Changes the links, and notes that whoever was or is online has just been seen.
fn update(node: &Node, change: impl FnOnce(&mut Links)) {
    let (mut before, mut after) = Default::default();
    node.network.links.send_modify(|links| {
        before = links.online();
        change(links);
        after = links.online();
    });
    if before != after {
        let mut contacts = node.network.contacts.lock();
        contacts
            .last_seen
            .extend(before.into_iter().chain::<Vec<_>>(after).map(|peer| (peer, now())));
        let _ = contacts.save(&node.home);
    }
}

/// Follows a link's progress for as long as it is polled. `url` is absent for a peer.
async fn track(node: &Node, link: &Link, url: Option<&str>) -> NetError {
    let mut progress = link.progress();
    loop {
        progress.mark_unchanged();
        note_progress(node, link, url);
        if progress.changed().await.is_err() {
            return link.ended().await;
        }
    }
}

fn note_progress(node: &Node, link: &Link, url: Option<&str>) {
    let Progress { checked, confirmed, full, .. } = link.progress().borrow().clone();
    let (replica, generation) = (node.space.replica(), link.generation());
    // After a repair, what an older link knows is about a log that is no more.
    if checked == 0 || generation != replica.versions().generation {
        return;
    }
    // A peer that was full from the start has said nothing of what it holds.
    if confirmed > 0 {
        note_confirmed(node, &replica, url, confirmed);
    }
    drop(replica);
    if full.is_none() {
        let note = |links: &mut Links| links.caught_up.replace(generation) != Some(generation);
        node.network.links.send_if_modified(note);
    }
}

fn note_confirmed(node: &Node, replica: &Replica, url: Option<&str>, entries: Position) {
    let known = node.network.confirmed(url, replica);
    // A relay's word stands even if it is less than before: it may have been rolled back.
    if entries <= replica.graph().end() && (url.is_some() || entries > known.entries) {
        let last = entries.checked_sub(1).map(|at| replica.graph().id(at)).unwrap_or_default();
        let blobs = if url.is_some() { known.blobs.min(entries) } else { entries };
        node.network
            .contacts
            .lock()
            .confirmed
            .insert(url.unwrap_or(PEERS).to_owned(), Confirmed { entries, last, blobs });
        node.network.confirmations.send_replace(());
    }
}

/// Takes the frames of one link that are not sync.
struct Listener {
    node: Arc<Node>,
    /// The relay's address, if the link is to one.
    url: Option<String>,
}

impl Host for Listener {
    fn hear(&self, link: &Arc<Link>, frame: Frame) {
        match (frame, &self.url) {
            (Frame::Online(online), Some(url)) => {
                update(&self.node, |links| {
                    links.relays.entry(url.clone()).or_default().online = online
                });
            }
            (Frame::Signal { peer, sealed }, _) => {
                signals::hear(&self.node, link, link.peer().key().unwrap_or(peer), &sealed)
            }
            _ => {}
        }
    }
}
