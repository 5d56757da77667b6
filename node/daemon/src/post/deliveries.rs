//! Tells senders that their messages have reached a machine on which the recipient has joined.

use std::{sync::Arc, time::Duration};

use agents_api::Result;
use agents_crdt::message::Progress;
use agents_log::now;
use tokio::task::block_in_place;

use crate::node::Node;

/// A message that is read within this time needs no receipt but that one.
const PAUSE: Duration = Duration::from_millis(250);
/// Messages of one member in one round, so that the ledger is never held for long.
const ROUND: usize = 2000;

pub(crate) async fn run(node: Arc<Node>) {
    let (mut changes, mut seats) = (node.space.changes(), node.post.stir.subscribe());
    loop {
        changes.mark_unchanged();
        if let Err(failure) = block_in_place(|| confirm(&node)) {
            tracing::debug!(error = failure.message, "cannot confirm deliveries");
        }
        tokio::select! {
            _ = changes.changed() => {}
            _ = seats.changed() => {}
        }
        tokio::time::sleep(PAUSE).await;
    }
}

fn confirm(node: &Node) -> Result<()> {
    let members: Vec<_> = node.post.seats.lock().0.iter().map(|seat| seat.member).collect();
    for member in members {
        let arrived = node.read(|ledger, replica| {
            let members = [member];
            let awaited = ledger.reader(replica, now()).awaiting(&members, Progress::Delivered);
            awaited
                .take(ROUND)
                .map(|row| Ok(row?.1.id()))
                .collect::<std::result::Result<Vec<_>, _>>()
        })?;
        if !arrived.is_empty() {
            node.write(|ledger, replica| {
                ledger.perform(replica, &mut rand::rng(), now(), None, |desk| {
                    desk.acknowledge(member, Progress::Delivered, &arrived);
                    Ok(())
                })
            })?;
        }
    }
    Ok(())
}
