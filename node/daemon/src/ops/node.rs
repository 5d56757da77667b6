use std::{collections::BTreeMap, sync::Arc};

use agents_api::{
    Failure, Result,
    node::{self as api, Check, Count, Find, Inspect, List, Relay, Status, Stop, TestSandbox},
};
use agents_log::{Replica, now};
use agents_runner::probe::{self, Finding};
use agents_shared::text;
use tokio::task::block_in_place;

use super::Perform;
use crate::{config::Config, network::RelayState, node::Node, stored::Confirmed};

/// Fewer digits of a key could be a mistyped name.
const KEY_PREFIX: usize = 6;

impl Perform for Inspect {
    async fn perform(self, node: &Arc<Node>) -> Result<Status> {
        let contacts = node.network.contacts();
        let urls: Vec<_> = contacts.relays.iter().map(|ticket| ticket.url.to_string()).collect();
        let states: Vec<_> = node.network.links(|links| {
            urls.iter().map(|url| links.relays.get(url).map(health).unwrap_or_default()).collect()
        });
        let turned_away = node.network.is_turned_away();
        let peers: Vec<_> = node
            .network
            .links(|links| links.direct.iter().filter_map(|link| link.peer().key()).collect());
        block_in_place(|| {
            node.read(|ledger, replica| {
                let (view, graph) = (&ledger.view, replica.graph());
                let confirmed: Vec<_> =
                    urls.iter().map(|url| node.network.confirmed(Some(url), replica)).collect();
                let best = node.network.best_confirmed(replica);
                let relays = urls.iter().zip(&states).zip(&confirmed).map(
                    |((url, (connected, problem)), held)| Relay {
                        url: url.clone(),
                        connected: *connected,
                        unsynced: graph.counted_from(held.entries),
                        problem: problem.clone(),
                    },
                );
                let mut set_aside = BTreeMap::new();
                view.set_aside()
                    .values()
                    .for_each(|why| *set_aside.entry(why.to_string()).or_default() += 1);
                let peers: std::collections::BTreeSet<_> =
                    peers.iter().map(|peer| view.name_of(peer)).collect();
                Ok(Status {
                    name: node.membership.name.clone(),
                    node: node.here.node.to_string(),
                    space: node.here.space,
                    pid: std::process::id(),
                    entries: graph.counted_from(0),
                    unsynced: graph.counted_from(best.entries),
                    unsynced_blobs: unsynced_blobs(node, replica, best),
                    digest: view.digest(),
                    paused: contacts.paused,
                    revoked: turned_away || replica.roster().is_revoked(&node.here.node),
                    relays: relays.collect(),
                    peers: peers.into_iter().collect(),
                    forks: graph
                        .forks()
                        .map(|(author, count)| Count { what: view.name_of(author), count })
                        .collect(),
                    set_aside: set_aside
                        .into_iter()
                        .map(|(what, count)| Count { what, count })
                        .collect(),
                    stranded: replica.stranded().len(),
                    jobs_blocked: node.board.blocked().map(|why| why.to_string()),
                })
            })
        })
    }
}

/// Whether it is connected, and what is wrong.
fn health(relay: &RelayState) -> (bool, Option<String>) {
    let full = relay.link.as_ref().and_then(|link| {
        let progress = link.progress().borrow().clone();
        progress.peer_full.or(progress.full).map(|reason| text::line(&reason))
    });
    let error = relay.failure.as_ref().map(|(error, _)| error).or(relay.blob_refusal.as_ref());
    (relay.link.is_some(), full.or(error.map(ToString::to_string)))
}

fn unsynced_blobs(node: &Node, replica: &Replica, confirmed: Confirmed) -> usize {
    replica
        .blobs(now())
        .values()
        .filter(|(at, blob)| *at >= confirmed.blobs && node.space.blobs().has(&blob.id))
        .count()
}

impl Perform for List {
    async fn perform(self, node: &Arc<Node>) -> Result<Vec<api::Node>> {
        block_in_place(|| list(node))
    }
}

impl Perform for Find {
    async fn perform(self, node: &Arc<Node>) -> Result<api::Node> {
        block_in_place(|| find(node, &self.name))
    }
}

impl Perform for TestSandbox {
    async fn perform(self, node: &Arc<Node>) -> Result<Vec<Check>> {
        let (places, policy) = (node.places.clone(), Config::load(&node.home)?.jobs);
        let findings = tokio::task::spawn_blocking(move || probe::run(&places, &policy)).await?;
        let check = |Finding { check, detail, fix, optional }| Check {
            check: check.into(),
            ok: fix.is_none(),
            optional,
            detail,
            fix: fix.map(Into::into),
        };
        Ok(findings.into_iter().map(check).collect())
    }
}

impl Perform for Stop {
    async fn perform(self, node: &Arc<Node>) -> Result<()> {
        node.stop.notify_one();
        Ok(())
    }
}

pub(super) fn list(node: &Node) -> Result<Vec<api::Node>> {
    let last_seen = node.network.contacts().last_seen;
    node.read(|ledger, replica| {
        let roster = replica.roster();
        let approvers: Vec<_> = roster
            .standing()
            .people()
            .flat_map(|(_, household)| household.approvers.values())
            .collect();
        let nodes = roster.ever_admitted().iter().map(|key| {
            let (this, revoked) = (*key == node.here.node, roster.is_revoked(key));
            let online =
                this || (!revoked && node.network.links(|links| links.route_to(key).is_some()));
            let seen = last_seen
                .get(key)
                .copied()
                .max(ledger.view.last_write(key).filter(|at| *at <= now()));
            api::Node {
                name: ledger.view.name_of(key),
                node: key.to_string(),
                key: *key,
                this,
                online,
                last_seen: if online { Some(now()) } else { seen },
                approver: approvers.iter().any(|approver| approver.machine == Some(*key)),
                revoked,
            }
        });
        let mut nodes: Vec<_> = nodes.collect();
        nodes.sort_by(|a, b| (a.revoked, &a.name).cmp(&(b.revoked, &b.name)));
        Ok(nodes)
    })
}

pub(super) fn find(node: &Node, name: &str) -> Result<api::Node> {
    let nodes = list(node)?;
    let is_meant = |other: &&api::Node| {
        other.name == name || (name.len() >= KEY_PREFIX && other.node.starts_with(name))
    };
    let (revoked, members): (Vec<_>, Vec<_>) =
        nodes.iter().filter(is_meant).partition(|other| other.revoked);
    let names: Vec<_> =
        nodes.iter().filter(|other| !other.revoked).map(|other| other.name.as_str()).collect();
    let choices = format!("the machines are: {}", names.join(", "));
    match members[..] {
        [one] => Ok(one.clone()),
        [] if revoked.is_empty() => Err(Failure::new(
            format!("there is no machine `{name}`"),
            format!("{choices}; if it has just joined, run `agents sync`"),
        )),
        [] => Err(Failure::new(format!("the machine `{name}` was revoked"), choices)),
        _ => Err(Failure::new(
            format!("more than one machine is called `{name}`"),
            "name it by the start of its key, from `agents nodes`",
        )),
    }
}
