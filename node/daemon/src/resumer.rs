//! Proposes to resume the jobs of a machine that has gone silent. A proposal starts nothing: that
//! machine may well be working on behind a broken link, so the owner decides.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use agents_api::Result;
use agents_crdt::{
    Event,
    job::{JobEvent, Sandbox, Spec, Step},
};
use agents_shared::{JobId, PublicKey};
use tokio::task::block_in_place;

use crate::{config::Config, node::Node, ops};

/// The least time between two looks at the jobs.
const REST: Duration = Duration::from_millis(500);

pub(crate) async fn run(node: Arc<Node>) {
    let (mut links, mut absent_since) = (node.network.changes(), BTreeMap::new());
    let mut proposed = Vec::new();
    loop {
        let (present, absent) = roll_call(&node);
        for (_, attempt) in proposed.extract_if(.., |(machine, _)| present.contains(machine)) {
            let _ = block_in_place(|| take_back(&node, attempt));
        }
        absent_since.retain(|machine, _| absent.contains(machine));
        absent
            .iter()
            .for_each(|machine| _ = absent_since.entry(*machine).or_insert_with(Instant::now));
        let mut next_look = None;
        if !absent.is_empty() {
            let patience =
                block_in_place(|| Config::load(&node.home)).unwrap_or_default().jobs.resume_after;
            let patience = Duration::try_from(patience).unwrap_or_default().max(REST);
            let waits = absent_since
                .iter()
                .map(|(machine, since)| (*machine, patience.checked_sub(since.elapsed())));
            let waits: Vec<_> = waits.collect();
            let silent: Vec<_> =
                waits.iter().filter(|(_, wait)| wait.is_none()).map(|(it, _)| *it).collect();
            // Of the machines that see each other, one speaks for all.
            if !silent.is_empty()
                && present.iter().all(|other| *other >= node.here.node)
                && let Err(failure) = propose(&node, &silent, &mut proposed).await
            {
                tracing::debug!(error = failure.message, "cannot propose to resume a job yet");
            }
            next_look = waits.iter().map(|(_, wait)| wait.unwrap_or(patience)).min();
        }
        tokio::select! {
            _ = links.changed() => {}
            () = tokio::time::sleep(next_look.unwrap_or_default()), if next_look.is_some() => {}
        }
    }
}

/// The owner's other machines that can be reached, and those that cannot. A node that is itself cut
/// off knows of none.
fn roll_call(node: &Node) -> (Vec<PublicKey>, Vec<PublicKey>) {
    let contacts = node.network.contacts();
    if contacts.paused
        || (!contacts.relays.is_empty() && node.network.links(|links| links.all().is_empty()))
    {
        return Default::default();
    }
    let others = node.own_machines().into_iter().filter(|machine| *machine != node.here.node);
    others.partition(|machine| node.network.links(|links| links.route_to(machine).is_some()))
}

/// Adds each proposal to `proposed`, with the machine whose silence caused it.
async fn propose(
    node: &Node,
    silent: &[PublicKey],
    proposed: &mut Vec<(PublicKey, JobId)>,
) -> Result<()> {
    for spec in block_in_place(|| stranded(node, silent))? {
        ops::secure(node, spec.id()).await?;
        let target = ops::best_placed(
            node,
            spec.action.provider(),
            spec.terms.sandbox != Sandbox::Waived,
            None,
        )
        .await?;
        proposed.push((
            spec.target,
            block_in_place(|| ops::propose_next(node, spec.id(), &target, None))?.spec,
        ));
    }
    Ok(())
}

/// Withdraws a proposal whose machine is back, unless someone has acted on it.
fn take_back(node: &Node, attempt: JobId) -> Result<()> {
    if node.read(|ledger, _| Ok(ledger.view.job(attempt)?))?.is_some_and(|job| job.facts.is_empty())
    {
        node.record(&Event::Job(JobEvent::Noted(attempt, Step::Cancelled)))?;
    }
    Ok(())
}

/// The running jobs of these machines that nobody has called off, and for which no later attempt was
/// proposed or declined.
fn stranded(node: &Node, silent: &[PublicKey]) -> Result<Vec<Spec>> {
    node.read(|ledger, _| {
        let mut stranded = Vec::new();
        for row in ledger.view.jobs() {
            let (id, job) = row?;
            let is_running =
                job.start().is_some() && job.ending().is_none() && job.withdrawal().is_none();
            if let Some(spec) = job.spec.filter(|spec| is_running && silent.contains(&spec.target))
                && ledger.view.attempts(id)?.is_some_and(|all| {
                    let mut later =
                        all.all().iter().filter(|(later, _)| later.rank() > spec.rank());
                    later.all(|(_, later)| {
                        later.approvals().next().is_none()
                            && later.withdrawal().is_some_and(|it| it.step == Step::Cancelled)
                    })
                })
            {
                stranded.push(spec);
            }
        }
        Ok(stranded)
    })
}
