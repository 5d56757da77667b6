//! Asking machines how they are placed, and choosing among them.

use std::{sync::Arc, time::Duration};

use agents_api::{
    Failure, Result,
    job::AUTO,
    node::{self as api, Choose, Presence, Probe, Survey, Surveyed},
};
use agents_shared::PublicKey;
use futures_util::future::join_all;
use tokio::{task::block_in_place, time::timeout};

use super::Perform;
use crate::{
    network,
    node::Node,
    signals::{self, Question, Reply},
};

/// How long a list waits for a machine that seems to be online.
const GLANCE: Duration = Duration::from_secs(1);

impl Perform for Probe {
    async fn perform(self, node: &Arc<Node>) -> Result<Option<Presence>> {
        let named = self.name.map(|name| block_in_place(|| super::node::find(node, &name)));
        Ok(presence(node, named.transpose()?.map_or(node.here.node, |machine| machine.key)).await)
    }
}

impl Perform for Survey {
    async fn perform(self, node: &Arc<Node>) -> Result<Vec<Surveyed>> {
        let survey = async |machine: api::Node| Surveyed {
            presence: timeout(GLANCE, presence(node, machine.key)).await.ok().flatten(),
            node: machine,
        };
        Ok(join_all(block_in_place(|| super::node::list(node))?.into_iter().map(survey)).await)
    }
}

impl Perform for Choose {
    async fn perform(self, node: &Arc<Node>) -> Result<api::Node> {
        match block_in_place(|| super::node::find(node, &self.name)) {
            Err(_) if self.name == AUTO => {
                // A daemon that has just started has yet to see who is there.
                network::catch_up(node).await;
                best_placed(node, self.provider.as_deref(), self.sandboxed, self.except.as_deref())
                    .await
            }
            named => named,
        }
    }
}

/// Among the owner's machines that could run the job: one with room, then one that the owner is not
/// at, then the least loaded.
pub(crate) async fn best_placed(
    node: &Node,
    provider: Option<&str>,
    sandboxed: bool,
    except: Option<&str>,
) -> Result<api::Node> {
    let (mut machines, own) = (block_in_place(|| super::node::list(node))?, node.own_machines());
    machines.retain(|machine| own.contains(&machine.key) && Some(machine.name.as_str()) != except);
    let presences = join_all(machines.iter().map(|machine| presence(node, machine.key))).await;
    let (mut able, mut obstacles) = (Vec::new(), Vec::new());
    for (machine, presence) in machines.into_iter().zip(presences) {
        match presence.map(|presence| (presence.obstacle(provider, sandboxed), presence)) {
            Some((None, presence)) if presence.slots > 0 => able.push((rank(&presence), machine)),
            Some((why, _)) => obstacles.push(format!(
                "{}: {}",
                machine.name,
                why.unwrap_or("its config.toml cannot be read".into())
            )),
            None => obstacles.push(format!("{} cannot be reached", machine.name)),
        }
    }
    let best = able.into_iter().min_by_key(|(rank, _)| *rank).map(|(_, machine)| machine);
    best.ok_or_else(|| {
        let why =
            if obstacles.is_empty() { "there is no other".into() } else { obstacles.join("; ") };
        Failure::new(
            format!("no machine can run the job now: {why}"),
            "name one, and the job waits for it",
        )
    })
}

pub(super) async fn presence(node: &Node, machine: PublicKey) -> Option<Presence> {
    match signals::ask(node, machine, Question::Presence).await? {
        Reply::Presence(presence) => Some(presence),
        _ => None,
    }
}

/// The lowest is best. Load counts in steps, or noise would outweigh free slots.
fn rank(presence: &Presence) -> impl Ord + Copy + use<> {
    let (busy, slots) = (presence.running + presence.queued, presence.slots);
    let ahead_in_queue = (busy + 1).saturating_sub(slots);
    (
        ahead_in_queue,
        presence.attended,
        (presence.load * 2.0) as u32,
        std::cmp::Reverse(slots.saturating_sub(busy)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn room_goes_before_the_owners_peace_and_that_before_load() {
        let placed = |running, attended, load| {
            rank(&Presence {
                load,
                slots: 2,
                running,
                queued: 0,
                attended,
                sandbox_problem: None,
                providers: Vec::new(),
            })
        };
        assert!(
            [
                placed(0, false, 0.1),
                placed(1, false, 0.1),
                placed(0, false, 3.0),
                placed(0, true, 0.1),
                placed(2, false, 0.1)
            ]
            .is_sorted_by(|a, b| a < b)
        );
    }
}
