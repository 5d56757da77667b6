//! The state that all parts of the daemon share, and the two ways to it: [`Node::read`] and [`Node::write`].

use std::{path::Path, sync::Arc};

use agents_api::{Failure, Home, Result, errand::Run};
use agents_crdt::{
    Error, Event, Ledger,
    view::{MemoryStore, SledStore, StoreError, View},
};
use agents_log::{LogError, Replica, Space, Writer, files, now};
use agents_runner::{Places, Taken, gate::Here};
use agents_shared::{EntryId, Identity, PublicKey};
use agents_vault::Vault;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::Notify;

use crate::{
    checkout::Checkouts,
    config::Config,
    console::Console,
    jobs::JobBoard,
    network::Network,
    notify::Collectors,
    post::Post,
    search::SearchIndex,
    signals::Signals,
    snapshots::Snapshots,
    stored::{Contacts, Membership, Stored},
    upkeep::Upkeep,
};

/// The view's folder, within the space's.
const VIEW: &str = "view";

/// A running node. Where both are locked, the ledger is locked before the replica.
pub(crate) struct Node {
    pub(crate) home: Home,
    pub(crate) membership: Membership,
    pub(crate) identity: Identity,
    pub(crate) here: Here,
    pub(crate) space: Arc<Space>,
    pub(crate) places: Places,
    pub(crate) checkouts: Checkouts,
    pub(crate) network: Network,
    pub(crate) board: JobBoard,
    pub(crate) console: Console,
    pub(crate) collectors: Collectors,
    pub(crate) post: Post,
    pub(crate) search: SearchIndex,
    pub(crate) signals: Signals,
    pub(crate) snapshots: Snapshots,
    pub(crate) upkeep: Mutex<Upkeep>,
    pub(crate) stop: Notify,
    ledger: Mutex<Ledger>,
    /// Locked before the ledger.
    vault: Mutex<Vault>,
}

impl Node {
    /// Opens a home whose lock the caller holds.
    pub(crate) fn open(home: Home, errands: Run) -> Result<(Arc<Self>, Taken)> {
        let (membership, config) = (Membership::of(&home)?, Config::load(&home)?);
        let contacts = Contacts::load(&home)?.unwrap_or_default();
        let (identity, dir) =
            (Identity::from_seed(&membership.seed), home.space(&membership.space));
        let space =
            Arc::new(Space::open(membership.space, &dir).map_err(|error| failure(error.into()))?);
        let view = SledStore::open(dir.join(VIEW))
            .and_then(|store| View::open(store, space.resumed()))
            .or_else(|error| view_in_memory(&dir, &error));
        let ledger = Ledger {
            writer: Writer::new(identity.clone()),
            view: view.map_err(|error| failure(error.into()))?,
        };
        let taken = Taken::open(&home.taken(), &identity.key())?;
        let here = Here {
            space: space.id(),
            node: identity.key(),
            owner: membership.owner,
            incarnation: taken.incarnation(),
        };
        let places = Places {
            jobs: home.data.join("jobs"),
            caches: home.data.join("caches"),
            data: home.data.clone(),
            private: vec![home.data.clone(), home.config.clone()],
            user_home: std::env::home_dir().unwrap_or_else(|| "/nonexistent".into()),
            search_path: Default::default(),
        };
        let (network, ledger) = (Network::new(config.network, contacts), Mutex::new(ledger));
        let (checkouts, board, signals, upkeep, stop) = Default::default();
        Ok((
            Arc::new(Self {
                post: Post::open(&home),
                vault: Mutex::new(Vault::new(membership.owner)),
                home,
                membership,
                identity,
                here,
                space,
                places,
                checkouts,
                network,
                board,
                console: Console::new(errands),
                collectors: Collectors::default(),
                search: SearchIndex::new(&dir),
                signals,
                snapshots: Snapshots::new(here.owner),
                upkeep,
                stop,
                ledger,
            }),
            taken,
        ))
    }

    /// Runs a query on a view that shows the whole log. If the view or the log turns out to be
    /// damaged, it is repaired and the query runs again.
    pub(crate) fn read<T>(
        &self,
        mut query: impl FnMut(&Ledger, &Replica) -> std::result::Result<T, Error>,
    ) -> Result<T> {
        let mut attempt = || {
            let (mut ledger, replica) = self.caught_up()?;
            query(&ledger, &replica).inspect_err(|error| {
                _ = matches!(error, Error::View(_)).then(|| ledger.view.clear())
            })
        };
        let repaired = attempt().or_else(|error| match error {
            Error::View(_) | Error::Log(LogError::Damaged) => {
                tracing::warn!(%error, "repairing");
                self.space.commit();
                attempt()
            }
            other => Err(other),
        });
        let repaired = repaired.or_else(|error| match error {
            Error::View(error) => {
                let (mut ledger, dir) = (self.ledger.lock(), self.home.space(&self.here.space));
                ledger.view = view_in_memory(&dir, &error)?;
                drop(ledger);
                attempt()
            }
            other => Err(other),
        });
        repaired.map_err(failure)
    }

    /// Runs a command, and returns once what it wrote is durable.
    pub(crate) fn write<T>(
        &self,
        command: impl FnOnce(&mut Ledger, &mut Replica) -> std::result::Result<T, Error>,
    ) -> Result<T> {
        let outcome = command(&mut self.ledger.lock(), &mut self.space.replica());
        self.space.commit();
        outcome.map_err(failure)
    }

    /// Writes one event.
    pub(crate) fn record(&self, event: &Event) -> Result<EntryId> {
        self.write(|ledger, replica| {
            ledger.write(replica, &mut rand::rng(), now(), event).map(|at| replica.graph().id(at))
        })
    }

    /// Uses the node's keys with the log, whatever state the view is in.
    pub(crate) fn with_keys<T>(&self, work: impl FnOnce(&Writer, &Replica) -> T) -> T {
        let (mut ledger, replica) = (self.ledger.lock(), self.space.replica());
        ledger.writer.learn(&replica);
        work(&ledger.writer, &replica)
    }

    /// Uses the owner's secrets, as the whole log has them.
    pub(crate) fn with_vault<T>(&self, work: impl FnOnce(&Vault) -> T) -> Result<T> {
        let mut vault = self.vault.lock();
        let followed = self.with_keys(|writer, replica| vault.follow(replica, writer));
        followed.map(|()| work(&vault)).map_err(|error| failure(error.into()))
    }

    /// The machines of this one's owner, itself included.
    pub(crate) fn own_machines(&self) -> Vec<PublicKey> {
        let replica = self.space.replica();
        let household = replica.roster().standing().household(&self.here.owner);
        household.iter().flat_map(|household| household.nodes.keys()).copied().collect()
    }

    /// Saves what makes the next start quick. Nothing may use the node afterwards.
    pub(crate) fn close(&self) -> Result<()> {
        self.search.close();
        let mut ledger = self.ledger.lock();
        let view = std::mem::replace(&mut ledger.view, View::open(MemoryStore::default(), false)?);
        // A request that is still on its way must not fold the log into the stand-in.
        std::mem::forget(ledger);
        // The log is durable already, so a full disk is no reason to report a failure.
        if let Err(error) = view.close().and_then(|()| Ok(self.space.close()?)) {
            tracing::warn!(%error, "the next start will have to read the whole log");
        }
        Ok(())
    }

    /// Lets others in between batches, so that a long fold does not stop the sync that feeds it.
    fn caught_up(
        &self,
    ) -> std::result::Result<(MutexGuard<'_, Ledger>, MutexGuard<'_, Replica>), Error> {
        loop {
            let (mut ledger, replica) = (self.ledger.lock(), self.space.replica());
            if ledger.fold(&replica).inspect(|_| self.search.follow(&ledger.view))? {
                return Ok((ledger, replica));
            }
            MutexGuard::unlock_fair(replica);
            MutexGuard::unlock_fair(ledger);
        }
    }
}

/// An empty view that needs no disk, so that a node on a full one still answers. It serves until the
/// daemon stops. The files of the other go, since no erasure would reach them any more.
fn view_in_memory(space: &Path, why: &StoreError) -> std::result::Result<View, StoreError> {
    tracing::warn!(error = %why, "the view cannot be kept on disk, and moves into memory");
    files::absent_is_fine(fs_err::remove_dir_all(space.join(VIEW)))?;
    View::open(MemoryStore::default(), false)
}

fn failure(error: Error) -> Failure {
    let hint = match &error {
        Error::Log(LogError::Io(_)) | Error::View(_) => {
            "check that the disk has room, then try again; nothing acknowledged is lost"
        }
        Error::Log(LogError::NotAMember) => {
            "if it has just joined, run `agents sync`; if it was revoked, join again from a new home"
        }
        Error::Log(LogError::Newer(_)) => "nothing was changed",
        Error::Log(_) => "run `agents doctor`",
        Error::Invalid(invalid) => &invalid.hint(),
    };
    Failure::new(&error, hint)
}
