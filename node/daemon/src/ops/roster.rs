use std::sync::Arc;

use agents_api::{
    Failure, Result, job,
    roster::{FindSubject, Introduce, Introduction, Knows, Read, Roster, Subject, Submit},
};
use agents_crdt::view::Lookup;
use agents_log::{Entry, ErasureSecret};
use agents_shared::Verifier;
use tokio::task::block_in_place;

use super::{Perform, the_one};
use crate::{node::Node, upkeep};

impl Perform for Read {
    async fn perform(self, node: &Arc<Node>) -> Result<Roster> {
        roster(node)
    }
}

pub(super) fn roster(node: &Node) -> Result<Roster> {
    let (replica, owner) = (node.space.replica(), node.here.owner);
    let household = replica.roster().standing().household(&owner);
    let household = household.ok_or_else(|| {
        Failure::new("this machine does not have the roster yet", "run `agents sync`")
    })?;
    let approvers = household.approvers.values().copied().collect();
    Ok(Roster {
        context: replica.context(),
        owner,
        root: household.root,
        node: node.here.node,
        approvers,
    })
}

impl Perform for Submit {
    async fn perform(self, node: &Arc<Node>) -> Result<()> {
        let entry = Entry::parse(self.entry)?.verify(&mut Verifier::default())?;
        block_in_place(|| {
            // In one commit, so that no other node sees a newcomer without keys and seals them too.
            node.write(|ledger, replica| {
                replica.insert(entry)?;
                Ok(ledger.writer.share_keys(replica, &mut rand::rng())?)
            })?;
            upkeep::once(node)
        })
    }
}

impl Perform for Knows {
    async fn perform(self, node: &Arc<Node>) -> Result<bool> {
        let replica = node.space.replica();
        let household = replica.roster().standing().household(&node.here.owner);
        let is_member =
            household.is_some_and(|household| household.nodes.contains_key(&node.here.node));
        Ok(is_member && self.heads.iter().all(|head| replica.roster().contains(head)))
    }
}

impl Perform for Introduce {
    async fn perform(self, node: &Arc<Node>) -> Result<Introduction> {
        let contacts = node.network.contacts();
        let inviter = node.network.address().map(|address| (node.here.node, address));
        if contacts.paused {
            return Err(Failure::new(
                "syncing is paused, so a new machine could not catch up",
                "run `agents sync resume`",
            ));
        }
        if contacts.relays.is_empty()
            && (inviter.is_none() || node.network.settings().outbound_only)
        {
            let hint = "add a relay with `agents node relay add TICKET`, or invite from a machine that accepts connections";
            return Err(Failure::new("a new machine would have no way to reach this one", hint));
        }
        Ok(Introduction { relays: contacts.relays, inviter })
    }
}

impl Perform for FindSubject {
    async fn perform(self, node: &Arc<Node>) -> Result<Subject> {
        block_in_place(|| subject(node, &self.id))
    }
}

pub(super) fn subject(node: &Node, prefix: &str) -> Result<Subject> {
    match node
        .read(|ledger, _| Ok((ledger.view.find_task(prefix)?, ledger.view.find_job(prefix)?)))?
    {
        (Lookup::Nothing, jobs) => {
            let id = the_one(jobs, "task or job", prefix, "task list --all` and `agents job list")?;
            let title = job::describe(&super::job::load(node, id)?.0.action);
            Ok(Subject {
                kind: "job".into(),
                id: id.to_string(),
                title,
                secret: ErasureSecret::of(&id.0),
            })
        }
        (tasks, Lookup::Nothing) => {
            let id = the_one(tasks, "task", prefix, "task list --all")?;
            let title = super::task::show(node, id)?.title;
            Ok(Subject {
                kind: "task".into(),
                id: id.to_string(),
                title,
                secret: ErasureSecret::of(&id.0),
            })
        }
        _ => Err(Failure::new(
            format!("both a task and a job have an id that starts with `{prefix}`"),
            "type more of it",
        )),
    }
}
