//! Stays connected to one relay, and keeps it supplied with this node's blobs.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use agents_log::{
    net::{self, Link, NetError, RelayTicket},
    now,
};

use super::{Listener, RelayState, track, update};
use crate::node::Node;

const FIRST_RETRY: Duration = Duration::from_millis(100);
const SLOWEST_RETRY: Duration = Duration::from_secs(5);
/// A relay that said no, or was full, is unlikely to change its mind soon.
const RETRY_AFTER_REFUSAL: Duration = Duration::from_secs(30);

pub(super) async fn keep(node: Arc<Node>, ticket: RelayTicket) {
    let (url, mut pause) = (ticket.url.to_string(), FIRST_RETRY);
    let mut hurry = node.network.hurry.subscribe();
    loop {
        hurry.mark_unchanged();
        let began = Instant::now();
        let Err(error) = attend(&node, &ticket, &url).await;
        let mut is_news = false;
        update(&node, |links| {
            let before = links.relays.insert(
                url.clone(),
                RelayState { failure: Some((error.clone(), began)), ..RelayState::default() },
            );
            is_news = before
                .is_none_or(|before| before.failure.is_none_or(|(before, _)| before != error));
        });
        if is_news {
            tracing::info!(url, %error, "not connected to the relay");
        }
        pause = match error {
            NetError::Refused(_) => RETRY_AFTER_REFUSAL,
            _ if began.elapsed() > SLOWEST_RETRY => FIRST_RETRY,
            _ => SLOWEST_RETRY.min(pause * 2),
        };
        let _ = tokio::time::timeout(pause, hurry.changed()).await;
    }
}

async fn attend(node: &Arc<Node>, ticket: &RelayTicket, url: &str) -> Result<!, NetError> {
    let visit = net::Visit::start(
        ticket,
        node.network.settings.dialing_socket(),
        node.space.clone(),
        &node.identity.signing,
    )
    .await?;
    let link = visit.link.clone();
    update(node, |links| {
        _ = links.relays.insert(
            url.to_owned(),
            RelayState { link: Some(link.clone()), ..RelayState::default() },
        )
    });
    tracing::info!(url, "connected to the relay");
    Err(tokio::select! {
        error = visit.run(Arc::new(Listener { node: node.clone(), url: Some(url.to_owned()) })) => error,
        error = track(node, &link, Some(url)) => error,
        error = supply(node, url) => error,
        error = retry_when_full(&link) => error,
    })
}

/// A session in which either end has been full sends nothing more, so another has to take its place.
pub(super) async fn retry_when_full(link: &Link) -> NetError {
    let _ = link
        .progress()
        .wait_for(|progress| progress.full.is_some() || progress.peer_full.is_some())
        .await;
    tokio::time::sleep(RETRY_AFTER_REFUSAL).await;
    NetError::Unreachable("trying again to store what was refused".into())
}

async fn supply(node: &Node, url: &str) -> NetError {
    let (mut changes, mut named) = (node.space.changes(), None);
    loop {
        let now_named = Some(node.space.replica().named_blobs().len());
        if named != now_named && send_blobs(node, url).await.is_err() {
            tokio::time::sleep(RETRY_AFTER_REFUSAL).await;
            continue;
        }
        named = now_named;
        let _ = changes.changed().await;
    }
}

/// Returns once the relay holds every entry, and every blob that this node holds. A new link offers
/// them all again, which is what refills a relay that has lost some.
pub(super) async fn send_blobs(node: &Node, url: &str) -> Result<(), NetError> {
    let state = node.network.links(|links| {
        links
            .relays
            .get(url)
            .and_then(|relay| Some((relay.link.clone()?, relay.blobs_sent.clone())))
    });
    let (link, sent) = state.ok_or_else(|| NetError::Unreachable("not connected".into()))?;
    let mut sent = sent.lock().await;
    let end = node.space.replica().durable_end();
    link.level().await?;
    super::note_progress(node, &link, Some(url));

    let mut blobs: Vec<_> = node
        .space
        .replica()
        .blobs(now())
        .into_values()
        .filter(|(at, _)| (*sent..end).contains(at))
        .collect();
    // The newest are the ones that someone is waiting for.
    blobs.sort_by_key(|(at, _)| std::cmp::Reverse(*at));
    let (mut reached, mut refusal) = (end, None);
    for (at, blob) in blobs.into_iter().filter(|(_, blob)| node.space.blobs().has(&blob.id)) {
        match link.upload(blob.id).await {
            Ok(()) => {}
            Err(lost @ (NetError::Unreachable(_) | NetError::Repaired)) => return Err(lost),
            Err(refused) => (reached, refusal) = (at, Some(refused)),
        }
    }
    *sent = reached;
    node.network.contacts.lock().confirmed.entry(url.to_owned()).or_default().blobs = reached;
    node.network.links.send_if_modified(|links| {
        links.relays.get_mut(url).is_some_and(|relay| {
            std::mem::replace(&mut relay.blob_refusal, refusal.clone()) != refusal
        })
    });
    refusal.map_or(Ok(()), Err)
}
