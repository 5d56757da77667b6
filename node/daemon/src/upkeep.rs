//! What a node does unasked as its log changes: fold, pass keys on, describe itself, and clear up.
//! On a node where nothing changes, none of it writes.

use std::{sync::Arc, time::Duration};

use agents_api::{Result, Scratch};
use agents_crdt::{Event, machine::Machine, task::Change};
use agents_log::{Entry, ErasureSecret, now, trust::Control};
use tokio::task::block_in_place;

use crate::node::Node;

const COLLECT_EVERY: Duration = Duration::from_secs(3600);
/// How long after a failure, such as a full disk, to try again.
const RETRY: Duration = Duration::from_secs(2);

/// What has been done already in this run.
#[derive(Default)]
pub(crate) struct Upkeep {
    /// The description last written, and whether the node had caught up by then.
    described: Option<(Machine, bool)>,
    /// The generation of the log that was salvaged.
    salvaged: Option<u32>,
    /// The retractions after which the jobs' folders were last checked for erasures.
    cleared: Option<u32>,
}

pub(crate) async fn run(node: Arc<Node>) {
    let (mut changes, mut links) = (node.space.changes(), node.network.changes());
    let mut collection = tokio::time::interval(COLLECT_EVERY);
    loop {
        if let Err(failure) = block_in_place(|| once(&node)) {
            tracing::warn!(error = failure.message, "upkeep failed");
            tokio::time::sleep(RETRY).await;
            continue;
        }
        tokio::select! {
            _ = changes.changed() => {}
            _ = links.changed() => {}
            _ = collection.tick() => {
                let _ = block_in_place(|| node.space.collect_blobs()).inspect_err(|error| tracing::warn!(%error, "cannot collect blobs"));
            }
        }
    }
}

pub(crate) fn once(node: &Node) -> Result<()> {
    let mut done = node.upkeep.lock();
    let (is_member, stranded, versions, alone) = node.read(|_, replica| {
        let roster = replica.roster();
        let alone = roster.ever_admitted().len() == 1;
        Ok((
            roster.standing().is_node(&node.here.node),
            replica.stranded().len(),
            replica.versions(),
            alone,
        ))
    })?;
    if done.cleared != Some(versions.retractions) {
        let erasures = node.space.replica().roster().standing().erasures().clone();
        node.places.remove_erased(|job| erasures.contains(&ErasureSecret::of(&job.0)))?;
        Scratch::sweep(&node.home)?;
        done.cleared = Some(versions.retractions);
    }
    if is_member {
        let caught_up = node.network.has_caught_up(versions.generation);
        if stranded > 0
            && done.salvaged != Some(versions.generation)
            && (caught_up || (alone && node.network.knows_nobody()))
        {
            let saved = salvage(node)?;
            tracing::warn!(saved, stranded, "wrote again what was stranded behind a lost entry");
            done.salvaged = Some(versions.generation);
        }
        node.write(|ledger, replica| Ok(ledger.writer.share_keys(replica, &mut rand::rng())?))?;
        describe(node, &mut done, caught_up)?;
    }
    match node.space.replica().needs_tending() {
        true => Err(std::io::Error::other("the log could not be rewritten").into()),
        false => Ok(()),
    }
}

/// Only an approver can make a statement again, so the loss of one becomes a task for the owner.
fn salvage(node: &Node) -> Result<usize> {
    node.write(|ledger, replica| {
        let is_statement = |entry: Entry| matches!(Control::of(&entry), Ok(Some(Control::Statement(_))));
        let had_statement = replica.stranded().flatten().any(is_statement);
        let saved = ledger.salvage(replica, &mut rand::rng())?;
        if had_statement && replica.stranded().len() == 0 {
            let name = &node.membership.name;
            let title = format!("Disk damage on {name} took a recent revocation, admission or erasure: sign it again");
            let task = Change { title: Some(title), ..Change::default() };
            ledger.perform(replica, &mut rand::rng(), now(), None, |desk| desk.add_task(&task))?;
        }
        Ok(saved)
    })
}

/// A restored home must outrank descriptions that it has yet to see, so it speaks again once it has
/// caught up. After that it keeps quiet, or two copies of one home would take turns for ever.
fn describe(node: &Node, done: &mut Upkeep, caught_up: bool) -> Result<()> {
    let address = node.network.address();
    let description = Machine {
        serial: 0,
        name: node.membership.name.clone(),
        incarnation: node.here.incarnation,
        endpoint: address.as_ref().map(|address| address.endpoint),
        sockets: address
            .into_iter()
            .flat_map(|address| address.sockets)
            .take(Machine::SOCKETS)
            .collect(),
    };
    let described = Some((description.clone(), caught_up));
    if done.described != described {
        node.write(|ledger, replica| {
            ledger.catch_up(replica)?;
            let known = ledger.view.machine(&node.here.node);
            let serial = known.map_or(0, |known| known.serial);
            if known != Some(&Machine { serial, ..description.clone() }) {
                let event =
                    Event::Machine(Machine { serial: serial.saturating_add(1), ..description });
                ledger.write(replica, &mut rand::rng(), now(), &event)?;
            }
            Ok(())
        })?;
        done.described = described;
    }
    Ok(())
}
