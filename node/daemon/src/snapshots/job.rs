//! The snapshot that a job under a profile runs with: the latest when it was proposed, whatever is
//! published or edited afterwards.

use agents_api::{Failure, Result};
use agents_crdt::{
    config::Edition,
    job::{Refusal, Spec},
};
use agents_log::blob::Blob;
use agents_profiles::Source;
use agents_shared::Digest;

use super::{Turn, fetch, history, open};
use crate::node::Node;

/// The snapshot for a new job to name, and its files.
pub(crate) async fn latest(node: &Node) -> Result<(Digest, Source)> {
    let posted = Turn::take(node).await?.due()??.ok_or_else(|| {
        Failure::new(
            "a job takes its profile from the published config, and none was published",
            "run `agents config publish`",
        )
    })?;
    Ok((posted.id, fetch(node, &posted.snapshot.edition).await?))
}

/// What must be here before [`files`] can give them.
pub(crate) fn blob(node: &Node, spec: &Spec) -> Option<Blob> {
    Some(edition(node, spec.config?).ok()?.files)
}

/// The files of the snapshot that `spec` names.
pub(crate) fn files(node: &Node, spec: &Spec) -> std::result::Result<Option<Source>, Refusal> {
    let Some(id) = spec.config else { return Ok(None) };
    let source = edition(node, id).and_then(|edition| open(node, &edition));
    source.map(Some).map_err(|Failure { message, .. }| {
        Refusal::Unable(format!(
            "its config {} cannot be used: {message}; see `agents config status`, and propose it again",
            id.short()
        ))
    })
}

fn edition(node: &Node, id: Digest) -> Result<Edition> {
    let posted = history(node, |history| history.get(&id).cloned())?;
    let posted = posted.ok_or_else(|| std::io::Error::other("no such snapshot was published"))?;
    posted.void.map_or(Ok(posted.snapshot.edition), |why| Err(why.into()))
}
