//! How far this machine's config has come. It is kept outside the log, so that it moves forward
//! whatever happens to that.

use std::collections::BTreeSet;

use agents_api::Home;
use agents_crdt::config::{History, Posted};
use agents_profiles::Source;
use agents_shared::Digest;
use serde::{Deserialize, Serialize};

use super::{
    Hindrance,
    folder::{self, Manifest},
};
use crate::stored::Stored;

/// The snapshot that a home's config folder follows.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Applied {
    /// The snapshots that the pairing ticket named. Nothing is applied without them.
    pub pinned: Vec<Digest>,
    /// The snapshot that was applied last.
    pub snapshot: Option<Digest>,
    /// Those that this machine has left behind, and never goes back to.
    pub passed: BTreeSet<Digest>,
    /// The files of `snapshot`.
    pub files: Manifest,
    /// Each file as it was when the folder and a snapshot last had it alike.
    pub base: Manifest,
}

impl Applied {
    /// The snapshot that this machine should follow, unless none was ever published.
    pub(crate) fn due<'a>(&self, history: &'a History) -> Result<Option<&'a Posted>, Hindrance> {
        if let Some((entry, why)) = history.unreadable() {
            return Err(Hindrance::Unreadable(entry, why));
        }
        let missing = self.pinned.iter().find(|id| history.get(id).is_none());
        if let Some(id) = missing.filter(|_| self.snapshot.is_none()) {
            return Err(Hindrance::Missing(*id));
        }
        let heads = history.heads();
        // Two that were signed apart with the same files leave nothing to settle.
        let content = |posted: &Posted| posted.snapshot.edition.content;
        if heads.iter().any(|head| content(head) != content(heads[0])) {
            return Err(Hindrance::Fork(heads.iter().map(|head| head.id).collect()));
        }
        match (heads.into_iter().rfind(|head| !self.passed.contains(&head.id)), self.snapshot) {
            (None, Some(applied)) => Err(Hindrance::Revoked(applied)),
            (head, _) => Ok(head),
        }
    }

    /// Moves on to the snapshot `id`, before any of its files is written.
    pub(super) fn advance(&mut self, id: Digest, superseded: BTreeSet<Digest>, source: &Source) {
        self.passed.extend(superseded);
        self.passed.extend(self.snapshot.replace(id).filter(|before| *before != id));
        self.files = folder::manifest(source);
    }

    /// The files whose published version could not be put in place, for a local edit.
    pub(crate) fn conflicts(&self) -> Vec<String> {
        folder::differing(&self.base, &self.files)
    }
}

impl Stored for Applied {
    const KIND: &'static str = "applied";
    const REMEDY: &'static str =
        "remove it; files that differ from the published config then count as local edits";

    fn path(home: &Home) -> std::path::PathBuf {
        home.applied()
    }
}
