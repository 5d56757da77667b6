//! A replica and its blobs on disk, shared between threads.

use std::{
    io,
    path::{Path, PathBuf},
};

use agents_shared::{Millis, SpaceId};
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::watch;

use crate::{LogError, Replica, blob::Blobs};

/// One space as a process holds it.
pub struct Space {
    id: SpaceId,
    dir: PathBuf,
    replica: Mutex<Replica>,
    blobs: Blobs,
    resumed: bool,
    /// Held during a sync. Those who wait for it often find their writes covered.
    committing: Mutex<()>,
    changes: watch::Sender<()>,
}

impl Space {
    /// Opens or starts the space in `dir`. The caller makes sure that no other process has it open.
    pub fn open(id: SpaceId, dir: &Path) -> Result<Self, LogError> {
        let (replica, resumed) = Replica::open(id, dir)?;
        let blobs = Blobs::open(dir.join("blobs"))?;
        let (replica, committing, changes) =
            (Mutex::new(replica), Mutex::new(()), watch::Sender::new(()));
        let space = Self { id, dir: dir.to_owned(), replica, blobs, resumed, committing, changes };
        space.commit();
        Ok(space)
    }

    /// Its id.
    pub fn id(&self) -> SpaceId {
        self.id
    }

    /// Whether the log was found just as [`Self::close`] left it.
    pub fn resumed(&self) -> bool {
        self.resumed
    }

    /// Locks the replica. After inserting, drop the guard and call [`Self::commit`].
    pub fn replica(&self) -> MutexGuard<'_, Replica> {
        self.replica.lock()
    }

    /// Its blobs.
    pub fn blobs(&self) -> &Blobs {
        &self.blobs
    }

    /// Wakes after every commit, and when a blob arrives.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// Wakes those who watch [`Self::changes`].
    pub fn announce(&self) {
        self.changes.send_replace(());
    }

    /// Returns once all that was inserted before the call is durable.
    ///
    /// Ends the process if the disk fails the sync. The kernel may then have dropped the unwritten
    /// pages, and a second try would report success; only reading the log anew at the next start shows
    /// what is there. A panic would not do, since it may end no more than one task.
    pub fn commit(&self) {
        let (writes, end) = {
            let replica = self.replica();
            (replica.writes(), replica.graph().end())
        };
        let turn = self.committing.lock();
        let mut replica = self.replica();
        let pending = !replica.is_durable(writes) || replica.durable_end() < end;
        if pending {
            let commit = replica.start_commit();
            if let Err(error) = MutexGuard::unlocked(&mut replica, || commit.sync()) {
                tracing::error!(%error, "the disk failed to store the log");
                std::process::exit(1);
            }
            replica.finish_commit(commit);
        }
        let tending = replica.needs_tending();
        let tended = tending
            && self
                .tend(&mut replica)
                .inspect_err(|error| tracing::error!(%error, "cannot tend the log"))
                .is_ok();
        drop((replica, turn));
        if pending || tended {
            self.announce();
        }
    }

    /// Removes the blobs that are no longer needed.
    pub fn collect_blobs(&self) -> io::Result<()> {
        self.blobs.collect(&self.replica(), now())
    }

    /// Prepares for a quick next start. Nothing may be inserted afterwards.
    pub fn close(&self) -> io::Result<()> {
        self.replica().close(&self.dir)
    }

    fn tend(&self, replica: &mut Replica) -> Result<(), LogError> {
        replica.tend()?;
        Ok(self.blobs.collect(replica, now())?)
    }
}

/// This machine's clock. It decides expiry and retention, never a merge.
pub fn now() -> Millis {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as Millis)
}
