//! Opening the console, and the pulse that keeps it current.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use agents_api::{
    Result,
    console::{AwaitPulse, Close, Greet, Greeting, Link, Open, Pulse, SyncState},
};
use agents_log::now;
use agents_shared::{Digest, codec};
use tokio::{
    task::block_in_place,
    time::{Instant, sleep},
};

use super::{Perform, history, waiting};
use crate::{console, node::Node};

const PATIENCE: Duration = Duration::from_secs(30);
/// The least time between two looks, so that a burst of entries costs one.
const REST: Duration = Duration::from_millis(20);
/// The unconfirmed entries whose subjects are named.
const NAMED: usize = 200;

impl Perform for Open {
    async fn perform(self, node: &Arc<Node>) -> Result<Link> {
        console::open(node, self.port).await
    }
}

impl Perform for Close {
    async fn perform(self, node: &Arc<Node>) -> Result<()> {
        console::close(node).await
    }
}

impl Perform for Greet {
    async fn perform(self, _: &Arc<Node>) -> Result<Greeting> {
        Ok(Greeting::Ready)
    }
}

impl Perform for AwaitPulse {
    async fn perform(self, node: &Arc<Node>) -> Result<Pulse> {
        let (mut entries, mut links) = (node.space.changes(), node.network.changes());
        let mut confirmations = node.network.confirmations.subscribe();
        let deadline = Instant::now() + PATIENCE;
        loop {
            let pulse = block_in_place(|| pulse(node))?;
            let left = deadline.saturating_duration_since(Instant::now());
            if self.seen.as_ref() != Some(&pulse.beat) || left.is_zero() {
                return Ok(pulse);
            }
            sleep(REST).await;
            tokio::select! {
                _ = entries.changed() => {}
                _ = links.changed() => {}
                _ = confirmations.changed() => {}
                () = sleep(left) => {}
            }
        }
    }
}

fn pulse(node: &Node) -> Result<Pulse> {
    let (machines, network) = (super::node::list(node)?, &node.network);
    let this = machines.iter().find(|machine| machine.this);
    let others = machines.iter().filter(|machine| machine.online && !machine.this);
    let hindrance = [
        (this.is_some_and(|it| it.revoked) || network.is_turned_away(), SyncState::Revoked),
        (network.contacts().paused, SyncState::Paused),
        (network.knows_nobody(), SyncState::Alone),
        (network.links(|links| links.all().is_empty()), SyncState::Offline),
    ];
    let hindrance = hindrance.into_iter().find_map(|(holds, state)| holds.then_some(state));
    node.read(|ledger, replica| {
        let (graph, reader) = (replica.graph(), ledger.reader(replica, now()));
        let confirmed = match hindrance {
            Some(SyncState::Alone) => graph.end(),
            _ => network.best_confirmed(replica).entries,
        };
        let (unsynced, mut subjects) = (graph.counted_from(confirmed), BTreeSet::new());
        for at in (confirmed..graph.end()).rev().take(NAMED) {
            subjects.extend(history::line(ledger, replica, at, &replica.read(at)?).subject);
        }
        let members = reader.teams()?.into_iter().flat_map(|team| team.members);
        let mut pulse = Pulse {
            beat: String::new(),
            bundle: console::BUNDLE.clone(),
            prefix: node.home.prefix(),
            name: node.membership.name.clone(),
            approves: this.is_some_and(|it| it.approver),
            state: hindrance.unwrap_or(if unsynced > 0 {
                SyncState::Syncing
            } else {
                SyncState::Synced
            }),
            unsynced,
            unsynced_subjects: subjects.into_iter().collect(),
            online: others.clone().map(|machine| machine.name.clone()).collect(),
            waiting: waiting::list(&ledger.view, replica)?.len() + reader.disputes()?.len(),
            unread: members.filter(|it| it.agent.is_none()).map(|it| it.unread).sum(),
        };
        let all = (&pulse, graph.end(), ledger.view.digest(), std::process::id());
        pulse.beat = Digest::derive("agents pulse v1", &codec::encode(&all)).short();
        Ok(pulse)
    })
}
