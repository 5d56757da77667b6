use std::sync::Arc;

use agents_api::{
    Failure, Result, job,
    roster::{FindSubject, Introduce, Introduction, Knows, Read, Roster, Subject, Submit},
};
use agents_crdt::{record::Kind, view::Lookup};
use agents_log::{Entry, ErasureSecret, now};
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

/// The task, note, message or job whose id starts with `prefix`.
pub(super) fn subject(node: &Node, prefix: &str) -> Result<Subject> {
    let find = |kind| node.read(|ledger, _| Ok((kind, ledger.view.find_record(kind, prefix)?)));
    let mut records = vec![find(Kind::Task)?, find(Kind::Knowledge)?, find(Kind::Message)?];
    records.retain(|(_, found)| *found != Lookup::Nothing);
    let jobs = node.read(|ledger, _| Ok(ledger.view.find_job(prefix)?))?;
    let (kind, id, title, secrets) = match (records.pop(), records.is_empty(), jobs) {
        (None, _, jobs) => {
            let listing = "task list --all`, `agents knowledge list --all` and `agents job list";
            let id = the_one(jobs, "task, note, message or job", prefix, listing)?;
            let title = job::describe(&super::job::load(node, id)?.0.action);
            let attempts = super::job::attempts(node, id)?;
            let secrets = attempts.all().iter().map(|(spec, _)| ErasureSecret::of(&spec.id().0));
            ("job", attempts.all()[0].0.job().to_string(), title, secrets.rev().collect())
        }
        (Some((kind, found)), true, Lookup::Nothing) => {
            let id = the_one(found, kind.noun(), prefix, &format!("{kind} list --all"))?;
            let record = node.read(|ledger, replica| {
                ledger.reader(replica, now()).mention(kind, &id.to_string())
            })?;
            (kind.noun(), id.to_string(), record.title, vec![ErasureSecret::of(&id.0)])
        }
        _ => {
            let message = format!(
                "more than one task, note, message or job has an id that starts with `{prefix}`"
            );
            return Err(Failure::new(message, "type more of it"));
        }
    };
    Ok(Subject { kind: kind.into(), id, title, secrets })
}
