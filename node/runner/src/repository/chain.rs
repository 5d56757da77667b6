//! Which of the bundles that earlier jobs were sent a new job builds on.

use std::collections::BTreeSet;

use agents_crdt::job::Bundle;

use super::{Git, RepositoryError, is_hash};

/// So many small bundles at a chain's end are sent again as one.
const MANY: usize = 7;
/// No chain is longer. An entry may name 64 blobs.
const LONGEST: usize = 40;
/// To keep a chain short, this share of it may be sent again, or this many bytes.
const SHARE: u64 = 16;
const TRIFLE: u64 = 256 << 10;

/// The start of one of the `earlier` chains, which are oldest first. It holds as much as any of the
/// history of `head`, and nothing else.
pub(super) fn reusable(
    git: &Git,
    head: &str,
    earlier: &[Vec<Bundle>],
) -> Result<Vec<Bundle>, RepositoryError> {
    let tips = earlier.iter().flatten().map(|bundle| bundle.tip.clone()).filter(|it| is_hash(it));
    let commits = |args: &[&str], commits: &BTreeSet<String>| {
        if commits.is_empty() {
            return Ok(BTreeSet::new());
        }
        let args: Vec<_> = args.iter().copied().chain(commits.iter().map(String::as_str)).collect();
        git.run(&args).map(|listed| listed.lines().map(str::to_owned).collect())
    };
    let here = commits(&["rev-list", "--no-walk", "--ignore-missing"], &tips.collect())?;
    let ancestors = &here - &commits(&["rev-list", &format!("^{head}")], &here)?;
    let starts: Vec<_> = earlier
        .iter()
        .map(|chain| &chain[..chain.iter().take_while(|it| ancestors.contains(&it.tip)).count()])
        .filter_map(|start| Some((start, &start.last()?.tip)))
        .collect();
    let ends = starts.iter().map(|(_, tip)| (*tip).clone()).collect();
    let furthest = commits(&["merge-base", "--independent"], &ends)?;
    let best = starts.into_iter().filter(|(_, tip)| furthest.contains(*tip));
    Ok(match best.max_by_key(|(start, _)| size(start)) {
        Some((start, tip)) if tip == head && start.len() < LONGEST => start.to_vec(),
        Some((start, _)) => shortened(start).to_vec(),
        None => Vec::new(),
    })
}

/// Makes room for another bundle. The first always stays, since its machine knows the project by it.
fn shortened(chain: &[Bundle]) -> &[Bundle] {
    let spare = TRIFLE.max(size(chain) / SHARE);
    match (1..chain.len()).find(|kept| size(&chain[*kept..]) <= spare) {
        Some(kept) if chain.len() - kept >= MANY => &chain[..kept],
        _ if chain.len() + 1 >= LONGEST => &chain[..LONGEST / 2],
        _ => chain,
    }
}

fn size(bundles: &[Bundle]) -> u64 {
    bundles.iter().fold(0, |sum, bundle| sum.saturating_add(bundle.blob.size))
}

#[cfg(test)]
mod tests {
    use agents_log::blob::Blob;
    use agents_shared::{BlobId, SecretKey};

    use super::*;

    /// The longest that the chain gets, and all bytes that are sent, if each job adds this much history.
    fn grow(additions: impl Iterator<Item = u64>) -> (usize, u64) {
        let (mut chain, mut longest, mut sent) = (Vec::new(), 0, 0);
        for added in additions {
            let resent = chain.split_off(shortened(&chain).len());
            let (size, key) = (size(&resent) + added, SecretKey::generate(&mut rand::rng()));
            chain
                .push(Bundle { tip: String::new(), blob: Blob { id: BlobId([0; 32]), size, key } });
            (longest, sent) = (longest.max(chain.len()), sent + size);
        }
        (longest, sent)
    }

    #[test]
    fn a_chain_stays_short_and_its_bulk_is_sent_once_wherever_it_stands() {
        for place in [0, 3, 7, 50] {
            let (longest, sent) =
                grow((0..200).map(|job| if job == place { 200_000_000 } else { 10_000 }));
            assert!(longest <= 2 * MANY + 2 && sent < 260_000_000, "{place}: {longest}, {sent}");
        }
        assert!(grow((0..100).map(|job| (1e6 * 1.2f64.powi(job)) as u64)).0 < LONGEST);
    }
}
