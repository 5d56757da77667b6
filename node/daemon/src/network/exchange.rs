//! What others wait on the network for: being level, delivering a job, fetching a blob.

use std::{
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
use crate::{
    node::{Node, name_of},
    upkeep,
};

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
    let peers = if refused { Vec::new() } else { peers(node).await };
    for (link, outcome) in peers.iter().zip(join_all(peers.iter().map(|link| link.level())).await) {
        let name = block_in_place(|| {
            node.read(|ledger, _| Ok(link.peer().key().map(|key| name_of(&ledger.view, &key))))
        })?
        .unwrap_or_default();
        match outcome {
            Ok(()) if !synced.with.contains(&name) => {
                super::note_confirmed(node, None, link.progress().borrow().confirmed);
                synced.with.push(name);
            }
            Ok(()) => {}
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
    let direct = hand_over(node.network.links(|links| links.direct_to(target))).await;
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
    let mut why = NetError::Unreachable("no relay or other machine answers".into());
    for link in node.network.links(Links::all) {
        match link.download(blob.id, blob.size).await {
            Ok(()) => return Ok(()),
            Err(error) => why = error,
        }
    }
    Err(Failure::new(
        format!("the data is not on this machine, and could not be fetched: {why}"),
        "try again once the machine that made it has synced",
    ))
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

/// The direct links, after giving the peers a moment to answer.
async fn peers(node: &Node) -> Vec<Arc<Link>> {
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
    node.network.links(|links| links.direct.clone())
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
