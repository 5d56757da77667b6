use std::sync::Arc;

use agents_api::{
    Hint, Result,
    log::{Rebuild, Verdict, Verify},
};
use agents_log::{LogError, Position, now};
use tokio::task::block_in_place;

use super::Perform;
use crate::{network, node::Node};

impl Perform for Verify {
    async fn perform(self, node: &Arc<Node>) -> Result<Verdict> {
        let mut verdict = block_in_place(|| verify(node))?;
        if !problems(node).is_empty() {
            // A relay or a peer can usually supply what is missing.
            let _ = network::sync(node).await;
        }
        verdict.problems = problems(node);
        Ok(verdict)
    }
}

impl Perform for Rebuild {
    async fn perform(self, node: &Arc<Node>) -> Result<()> {
        block_in_place(|| {
            node.write(|ledger, _| Ok(ledger.view.clear()?))?;
            node.read(|_, _| Ok(()))
        })
    }
}

fn verify(node: &Node) -> Result<Verdict> {
    let mut verdict = Verdict::default();
    let checked = check_entries(node).or_else(|error| {
        verdict.repaired.push(format!(
            "the log was read anew, because {}",
            if matches!(error, LogError::Damaged) {
                "a record was damaged".into()
            } else {
                error.to_string()
            }
        ));
        node.space.replica().distrust();
        node.space.commit();
        check_entries(node)
    });
    verdict.entries = checked
        .hint("check the disk; a machine that has synced can join again from a new home")?
        as usize;

    let blobs = node.space.replica().blobs(now());
    for id in blobs.keys().filter(|id| node.space.blobs().has(id)) {
        verdict.blobs += 1;
        if !node.space.blobs().check(id)? {
            verdict.repaired.push(format!(
                "blob {id:?} was damaged and removed; it is fetched again when needed"
            ));
        }
    }
    let replica = node.space.replica();
    verdict.erased = (0..replica.graph().end()).filter(|&at| replica.is_erased(at)).count();
    Ok(verdict)
}

fn problems(node: &Node) -> Vec<String> {
    let replica = node.space.replica();
    let problems = [
        (replica.missing_bodies().len(), "entries have no body although nothing erased them"),
        (replica.stranded().len(), "entries wait for one that was lost to damage"),
    ];
    problems
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .collect()
}

/// Holds the replica only while it reads a batch, so that the node goes on working.
fn check_entries(node: &Node) -> std::result::Result<Position, LogError> {
    let (mut checked, end) = (0, node.space.replica().graph().end());
    loop {
        let batch = node.space.replica().audit(checked..end)?;
        match batch.run()? {
            0 => return Ok(checked),
            count => checked += count,
        }
    }
}
