//! Jobs' repositories: the bundles that a proposal can build on, and clearing up what runs have left.

use std::{collections::BTreeSet, sync::Arc};

use agents_api::{
    Failure, Hint, Result,
    job::{Chains, Clean, Cleaned, Packed},
};
use agents_crdt::job::{Bundle, Repository};
use agents_log::now;
use agents_shared::{BlobId, JobId, limits};
use tokio::task::block_in_place;

use super::{Perform, job, propose::store};
use crate::node::Node;

/// How many chains a proposal chooses from.
const CHAINS: usize = 200;

impl Perform for Chains {
    async fn perform(self, node: &Arc<Node>) -> Result<Vec<Vec<Bundle>>> {
        block_in_place(|| {
            // Packing takes a while, and they must still be here afterwards.
            let (held, mut chains) = (held(node, 60 * limits::MINUTE), Vec::new());
            node.read(|ledger, _| {
                for row in ledger.view.jobs() {
                    let Some(spec) = row?.1.spec else { continue };
                    let Some(Repository { head, bundles, .. }) = spec.repository else { continue };
                    let history = bundles.iter().position(|it| Some(&it.tip) == head.as_ref());
                    let history = bundles.into_iter().take(history.map_or(0, |last| last + 1));
                    let chain: Vec<_> =
                        history.take_while(|it| held.contains(&it.blob.id)).collect();
                    chains.push((spec.proposed_at, chain));
                }
                Ok(())
            })?;
            chains.sort_by_key(|(proposed_at, _)| *proposed_at);
            let (newest_first, mut ends) = (chains.into_iter().rev(), BTreeSet::new());
            let distinct = newest_first
                .map(|(_, chain)| chain)
                .filter(|chain| chain.last().is_some_and(|last| ends.insert(last.blob.id)));
            Ok(distinct.take(CHAINS).collect::<Vec<_>>().into_iter().rev().collect())
        })
    }
}

/// Stores what the caller has packed.
pub(super) fn repository(node: &Node, packed: Packed) -> Result<Repository> {
    let Packed { name, remote, policy, head, commit, reused: mut bundles, added } = packed;
    let held = held(node, 0);
    if !bundles.iter().all(|bundle| held.contains(&bundle.blob.id)) {
        return Err(Failure::new(
            "an earlier job that this one builds on was erased meanwhile",
            "propose it again",
        ));
    }
    for (tip, file) in added {
        bundles.push(Bundle { tip, blob: store(node, &file)? });
    }
    Ok(Repository { name, remote, policy, head, commit, bundles, progress: None })
}

/// The blobs that are here, and that the log keeps for at least `span` more.
fn held(node: &Node, span: u64) -> BTreeSet<BlobId> {
    let kept = node.space.replica().blobs(now() + span);
    kept.into_keys().filter(|blob| node.space.blobs().has(blob)).collect()
}

impl Perform for Clean {
    async fn perform(self, node: &Arc<Node>) -> Result<Cleaned> {
        block_in_place(|| {
            let wanted = self.id.as_deref().map(|id| attempts_named(node, id)).transpose()?;
            let (mut cleaned, mut clones) = (Cleaned::default(), node.places.clones()?);
            clones.retain(|id| wanted.as_ref().is_none_or(|wanted| wanted.contains(id)));
            let mut is_running = false;
            for id in clones {
                // A folder that the log does not account for is not ours to remove.
                let Ok((_, job)) = job::load(node, id) else { continue };
                match job.ending().map(|(_, ending)| &ending.left_behind) {
                    None => is_running = true,
                    Some(Some(dir)) if !self.force => cleaned.kept.push(dir.clone()),
                    Some(_) => {
                        cleaned.freed += node.places.remove_clone(&id).hint(PERMISSIONS)?;
                        cleaned.removed.push(id);
                    }
                }
            }
            match (wanted, cleaned.kept.first()) {
                (None, _) if is_running => cleaned.caches_in_use = true,
                (None, _) => cleaned.freed += node.places.remove_caches().hint(PERMISSIONS)?,
                (Some(_), Some(dir)) => {
                    return Err(Failure::new(
                        format!("{dir} holds work that was not sent back"),
                        "take what you need from it, then pass --force",
                    ));
                }
                (Some(_), None) if is_running => {
                    return Err(Failure::new("the job is running", "wait for it, or cancel it"));
                }
                (Some(_), None) => {}
            }
            Ok(cleaned)
        })
    }
}

const PERMISSIONS: &str = "check who owns the file";

/// One attempt if the name says which, and else all of a job's.
fn attempts_named(node: &Node, name: &str) -> Result<Vec<JobId>> {
    let id = job::find(node, name)?;
    Ok(match name.contains('-') {
        true => vec![id],
        false => job::attempts(node, id)?.all().iter().map(|(spec, _)| spec.id()).collect(),
    })
}
