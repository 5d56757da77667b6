//! What others wait on the network for: being level, delivering a job, fetching a blob.

use std::{
    collections::BTreeSet,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use agents_api::{Failure, Result, sync::Synced};
use agents_log::{
    blob::Blob,
    net::{Link, NetError},
};
use agents_shared::{BlobId, PublicKey};
use futures_util::future::join_all;
use tokio::{task::block_in_place, time::timeout};

use super::{Links, direct, relay};
use crate::{node::Node, upkeep};

/// How long to wait for any peer to answer, and for the rest once one has.
const FIRST_PEER: Duration = Duration::from_secs(4);
const OTHER_PEERS: Duration = Duration::from_millis(500);
/// What one replica brings must reach the others, and may make this node write. More rounds than this
/// are only needed while someone keeps writing.
const ROUNDS: usize = 3;

/// Returns once this node is level with its relays or, if none answers, with its peers.
pub(crate) async fn sync(node: &Node) -> Result<Synced> {
    let mut synced = Synced::default();
    for _ in 0..ROUNDS {
        let before = node.space.replica().graph().end();
        synced = round(node).await?;
        block_in_place(|| upkeep::once(node))?;
        if node.space.replica().graph().end() == before {
            break;
        }
    }
    Ok(synced)
}

async fn round(node: &Node) -> Result<Synced> {
    let urls = relay_urls(node)?;
    let (mut synced, mut refused) = (Synced::default(), false);
    for (url, outcome) in urls.iter().zip(
        join_all(urls.iter().map(|url| with_relay(node, url, || relay::send_blobs(node, url))))
            .await,
    ) {
        refused |= !matches!(outcome, Ok(()) | Err(NetError::Unreachable(_)));
        match outcome {
            Ok(()) => synced.with.push(url.clone()),
            Err(error) => synced.problems.push(format!("{url}: {error}")),
        }
    }
    if !synced.with.is_empty() {
        return Ok(synced);
    }
    let peers = if refused { BTreeSet::new() } else { peers(node).await };
    let outcomes = join_all(peers.iter().map(|peer| level_with(node, peer))).await;
    for (peer, outcome) in peers.iter().zip(outcomes) {
        let name = block_in_place(|| node.read(|ledger, _| Ok(ledger.view.name_of(peer))))?;
        match outcome {
            Ok(_) => synced.with.push(name),
            Err(error) => synced.problems.push(format!("{name}: {error}")),
        }
    }
    if !synced.with.is_empty() || is_alone(node) {
        return Ok(synced);
    }
    let why = if synced.problems.is_empty() {
        "no other machine answers".into()
    } else {
        synced.problems.join("; ")
    };
    Err(Failure::new(
        format!("not synced: {why}"),
        "nothing is lost, and the daemon keeps trying; `agents node status` shows how it stands",
    ))
}

/// Whether this node has heard all that it can. It has not if it is cut off from those it syncs with.
pub(crate) async fn catch_up(node: &Node) -> bool {
    let Ok(urls) = relay_urls(node) else { return false };
    let _ = node
        .network
        .changes()
        .wait_for(|links| urls.iter().all(|url| links.relays.contains_key(url)))
        .await;
    let links = node.network.links(Links::all);
    join_all(links.iter().map(|link| link.catch_up())).await.iter().any(|outcome| outcome.is_ok())
        || is_alone(node)
}

/// Hands all entries and `blobs` to a relay, or failing that to `target`. Returns who has them, or why nobody does.
pub(crate) async fn deliver(
    node: &Node,
    target: &PublicKey,
    blobs: &[BlobId],
) -> std::result::Result<Option<String>, String> {
    let hand_over = async |link: Option<Arc<Link>>| {
        let link = link.ok_or_else(|| NetError::Unreachable("not connected".into()))?;
        link.level().await?;
        for blob in blobs {
            link.upload(*blob).await?;
        }
        Ok(())
    };
    let mut problems = Vec::new();
    for url in relay_urls(node).map_err(|failure| failure.message)? {
        match with_relay(node, &url, || {
            hand_over(node.network.links(|links| links.relays.get(&url)?.link.clone()))
        })
        .await
        {
            Ok(()) => return Ok(Some(url)),
            Err(error) => problems.push(format!("{url}: {error}")),
        }
    }
    peers(node).await;
    let direct = hand_over(level_with(node, target).await.ok()).await;
    direct.map(|()| None).map_err(|_| {
        if problems.is_empty() {
            "there is no relay, and its machine does not answer".into()
        } else {
            problems.join("; ")
        }
    })
}

/// Makes sure that a blob is here and intact.
pub(crate) async fn fetch(node: &Node, blob: &Blob) -> Result<()> {
    let blobs = node.space.blobs();
    if blobs.has(&blob.id) && block_in_place(|| blobs.check(&blob.id))? {
        return Ok(());
    }
    let urls = relay_urls(node)?;
    let connected = join_all(urls.iter().map(|url| with_relay(node, url, async || Ok(())))).await;
    if !connected.iter().any(|outcome| outcome.is_ok()) {
        peers(node).await;
    }
    download(node, blob.id, blob.size).await.map_err(|why| {
        Failure::new(
            format!("the data is not on this machine, and could not be fetched: {why}"),
            "run `agents sync` on the machine that made it, which says why if a relay will not take it",
        )
    })
}

/// Writes a blob's plain bytes to a file, fetching it first if need be.
pub(crate) async fn save(node: &Node, blob: &Blob, file: &Path) -> Result<()> {
    fetch(node, blob).await?;
    block_in_place(|| {
        std::io::copy(&mut node.space.blobs().read(blob)?, &mut fs_err::File::create(file)?)
    })?;
    Ok(())
}

/// Asks each link that is there now for a blob, until one has it.
pub(crate) async fn download(
    node: &Node,
    id: BlobId,
    size: u64,
) -> std::result::Result<(), NetError> {
    let mut why = NetError::Unreachable("no relay or other machine answers".into());
    for link in node.network.links(Links::all) {
        match link.download(id, size).await {
            Ok(()) => return Ok(()),
            Err(error) => why = error,
        }
    }
    Err(why)
}

pub(super) async fn send_all_blobs(node: &Node) {
    let urls = relay_urls(node).unwrap_or_default();
    join_all(urls.iter().map(|url| relay::send_blobs(node, url))).await;
}

/// Does `work` once the relay is connected. It fails only if an attempt that began after this call
/// does: the link that is there now may be dead, or may have been refused before something was put right.
async fn with_relay<F: Future<Output = std::result::Result<(), NetError>>>(
    node: &Node,
    url: &str,
    work: impl Fn() -> F,
) -> std::result::Result<(), NetError> {
    match try_with_relay(node, url, &work).await {
        Err(NetError::Repaired) => try_with_relay(node, url, &work).await,
        outcome => outcome,
    }
}

async fn try_with_relay<F: Future<Output = std::result::Result<(), NetError>>>(
    node: &Node,
    url: &str,
    work: impl Fn() -> F,
) -> std::result::Result<(), NetError> {
    let (asked, mut changes) = (Instant::now(), node.network.changes());
    let stale = node.network.links(|links| links.relays.get(url)?.link.clone());
    if let Some(link) = &stale {
        match work().await {
            Ok(()) => return Ok(()),
            Err(_) if link.is_spent() => link.end(NetError::Unreachable("connecting again".into())),
            Err(error) => return Err(error),
        }
    }
    node.network.hurry.send_replace(());
    loop {
        let fresh = |link: &Arc<Link>| stale.as_ref().is_none_or(|stale| !Arc::ptr_eq(stale, link));
        let outcome = match changes.borrow_and_update().relays.get(url) {
            Some(state) if state.link.as_ref().is_some_and(fresh) => Some(Ok(())),
            Some(super::RelayState { failure: Some((error, began)), .. }) if *began >= asked => {
                Some(Err(error.clone()))
            }
            _ => None,
        };
        match outcome {
            Some(Ok(())) => return work().await,
            Some(Err(error)) => return Err(error),
            None if !relay_urls(node).is_ok_and(|urls| urls.iter().any(|known| known == url)) => {
                return Err(NetError::Unreachable("it was switched off meanwhile".into()));
            }
            None => _ = changes.changed().await,
        }
    }
}

/// Gets level with a peer that is connected, and returns the link that did it. The link that is there
/// now may be dead or spent, so a newer one takes its place, and one failure is forgiven.
async fn level_with(node: &Node, peer: &PublicKey) -> std::result::Result<Arc<Link>, NetError> {
    let link = node.network.links(|links| links.direct_to(peer));
    let mut link = link.ok_or_else(|| NetError::Unreachable("not connected".into()))?;
    let mut forgiven = false;
    loop {
        let outcome = tokio::select! {
            outcome = link.level() => outcome,
            other = another_link(node, peer, &link) => {
                link = other;
                continue;
            }
        };
        let Err(error) = outcome else {
            super::note_progress(node, &link, None);
            return Ok(link);
        };
        if std::mem::replace(&mut forgiven, true) {
            return Err(error);
        }
        // A peer may have two links, and is not called again while either is there.
        for spent in node.network.links(|links| links.direct.clone()) {
            if spent.peer() == link.peer() && spent.is_spent() {
                spent.end(NetError::Unreachable("connecting again".into()));
            }
        }
        node.network.hurry.send_replace(());
        link = timeout(FIRST_PEER, another_link(node, peer, &link)).await.map_err(|_| error)?;
    }
}

/// Waits until the newest link to `peer` is not `known`, and is of use.
async fn another_link(node: &Node, peer: &PublicKey, known: &Arc<Link>) -> Arc<Link> {
    let mut changes = node.network.changes();
    loop {
        let newest = changes.borrow_and_update().direct_to(peer);
        match newest.filter(|link| !Arc::ptr_eq(link, known) && !link.is_spent()) {
            Some(link) => return link,
            None => _ = changes.changed().await,
        }
    }
}

/// The peers that are connected, after giving them a moment to answer.
async fn peers(node: &Node) -> BTreeSet<PublicKey> {
    if !is_alone(node) {
        let (known, mut changes) = (direct::addresses(node), node.network.changes());
        node.network.hurry.send_replace(());
        if timeout(FIRST_PEER, changes.wait_for(|links| !links.direct.is_empty())).await.is_ok() {
            let _ = timeout(
                OTHER_PEERS,
                changes.wait_for(|links| known.keys().all(|peer| links.direct_to(peer).is_some())),
            )
            .await;
        }
    }
    node.network.links(|links| links.direct.iter().filter_map(|link| link.peer().key()).collect())
}

fn relay_urls(node: &Node) -> Result<Vec<String>> {
    let contacts = node.network.contacts.lock();
    if contacts.paused {
        return Err(Failure::new("syncing is paused", "run `agents sync resume`"));
    }
    Ok(contacts.relays.iter().map(|ticket| ticket.url.to_string()).collect())
}

/// Whether there is nobody to sync with.
fn is_alone(node: &Node) -> bool {
    let only_member = {
        let replica = node.space.replica();
        let nodes =
            replica.roster().standing().people().flat_map(|(_, household)| household.nodes.keys());
        nodes.eq([&node.here.node])
    };
    only_member && node.network.contacts.lock().relays.is_empty()
}
