//! Keeps the config folder in step with the latest snapshot that the owner signed.

mod applied;
mod folder;
mod hindrance;
pub(crate) mod job;

use std::{io::Read, sync::Arc, time::Duration};

use agents_api::{Failure, Hint, Result};
use agents_crdt::config::{Edition, History, Posted};
use agents_log::trust::Person;
use agents_profiles::Source;
use agents_shared::codec;
use parking_lot::Mutex;
use tokio::{sync::MutexGuard, task::block_in_place};

pub use self::applied::Applied;
pub(crate) use self::{folder::Folder, hindrance::Hindrance};
use crate::{network, node::Node, stored::Stored};

/// The first wait after a failure, which is mostly a blob that is right behind its entry, and the longest.
const RETRY: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(10)];
/// Room for the largest [`Source`] with the longest paths.
const ENCODED: u64 = 2 * Source::MAX_BYTES as u64;

/// What a node knows of its owner's snapshots.
pub(crate) struct Snapshots {
    history: Mutex<History>,
    turn: tokio::sync::Mutex<()>,
}

/// The right to change the config folder and [`Applied`], which one task has at a time.
pub(crate) struct Turn<'a> {
    node: &'a Node,
    pub(crate) applied: Applied,
    _only: MutexGuard<'a, ()>,
}

impl Snapshots {
    pub(crate) fn new(owner: Person) -> Self {
        Self { history: Mutex::new(History::new(owner)), turn: Default::default() }
    }
}

pub(crate) async fn run(node: Arc<Node>) {
    let (mut changes, mut attended, mut pause) = (node.space.changes(), None, RETRY[0]);
    loop {
        let attend = async {
            let mark = Some(block_in_place(|| history(&node, History::mark))?);
            if attended != mark {
                Turn::take(&node).await?.apply().await?;
            }
            Result::Ok(mark)
        };
        match attend.await {
            Ok(mark) => {
                (attended, pause) = (mark, RETRY[0]);
                let _ = changes.changed().await;
            }
            Err(failure) => {
                if pause == RETRY[0] {
                    tracing::warn!(error = failure.message, "the config is not applied yet");
                }
                tokio::time::sleep(pause).await;
                pause = RETRY[1].min(pause * 2);
            }
        }
    }
}

/// Runs a query on a history that shows the whole log.
pub(crate) fn history<T>(node: &Node, query: impl FnOnce(&History) -> T) -> Result<T> {
    let mut history = node.snapshots.history.lock();
    node.with_keys(|writer, replica| history.follow(replica, writer))?;
    Ok(query(&history))
}

/// The files of an edition whose blob is here.
pub(crate) fn open(node: &Node, edition: &Edition) -> Result<Source> {
    let mut encoded = Vec::new();
    node.space.blobs().read(&edition.files)?.take(ENCODED).read_to_end(&mut encoded)?;
    let source = codec::decode(&encoded).ok().filter(|it: &Source| it.hash() == edition.content);
    source.ok_or_else(|| {
        Failure::new(
            "the snapshot's files are not the ones that were signed, or are not all in layers",
            "run `agents config publish` again, on a machine that approves",
        )
    })
}

/// The same, fetching the blob if need be.
pub(crate) async fn fetch(node: &Node, edition: &Edition) -> Result<Source> {
    if edition.files.size > ENCODED {
        return Err(Failure::new("the snapshot is too large", "upgrade `agents` on this machine"));
    }
    network::fetch(node, &edition.files).await?;
    block_in_place(|| open(node, edition))
}

impl<'a> Turn<'a> {
    pub(crate) async fn take(node: &'a Node) -> Result<Self> {
        let _only = node.snapshots.turn.lock().await;
        let applied = block_in_place(|| Applied::load(&node.home))?.unwrap_or_default();
        Ok(Self { node, applied, _only })
    }

    /// The snapshot that the folder should have, if there is any.
    pub(crate) fn due(&self) -> Result<std::result::Result<Option<Posted>, Hindrance>> {
        block_in_place(|| history(self.node, |all| self.applied.due(all).map(|it| it.cloned())))
    }

    pub(crate) async fn apply(&mut self) -> Result<()> {
        while let Some(posted) = self.target()? {
            let source = fetch(self.node, &posted.snapshot.edition).await?;
            if self.applied.snapshot != Some(posted.id) {
                self.hear_the_rest(&posted).await?;
            }
            if self.target()?.is_some_and(|still| still.id == posted.id) {
                return block_in_place(|| self.write(&posted, &source));
            }
        }
        Ok(())
    }

    /// While no other is due, the one that was applied is still to be completed after a crash.
    pub(crate) fn target(&self) -> Result<Option<Posted>> {
        block_in_place(|| {
            history(self.node, |history| {
                let applied =
                    || history.get(&self.applied.snapshot?).filter(|it| it.void.is_none());
                self.applied.due(history).unwrap_or_else(|_| applied()).cloned()
            })
        })
    }

    /// The revocation of its signer may be right behind a snapshot.
    async fn hear_the_rest(&self, posted: &Posted) -> Result<()> {
        let is_fresh =
            posted.author == self.node.here.node || self.node.board.was_brought(&posted.entry);
        match is_fresh || network::catch_up(self.node).await {
            true => Ok(()),
            false => Err(Failure::new(
                format!("snapshot {} waits until this machine has caught up", posted.id.short()),
                "run `agents sync`",
            )),
        }
    }

    fn write(&mut self, posted: &Posted, source: &Source) -> Result<()> {
        let (home, before) = (&self.node.home, self.applied.clone());
        let folder = Folder::at(&home.config);
        let failed = "the config folder cannot be brought up to date";
        let hint = "check that the disk has room, and that the folder is yours";
        folder.agree(&mut self.applied.base, &before.files).explain(failed, hint)?;
        let superseded = history(self.node, |history| history.before([posted]))?;
        self.applied.advance(posted.id, superseded, source);
        // Written first, so that after a crash a file from this snapshot is not taken for a local edit.
        let intent = self.applied.clone();
        if intent != before {
            intent.save(home)?;
        }
        folder.merge(&mut self.applied.base, source).explain(failed, hint)?;
        if self.applied != intent {
            self.applied.save(home)?;
        }
        if before.snapshot != Some(posted.id) {
            let conflicts = self.applied.conflicts();
            tracing::info!(snapshot = ?posted.id, ?conflicts, "applied the config");
        }
        Ok(())
    }
}
