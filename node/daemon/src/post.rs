//! What this machine alone knows about messages: who has joined here, which session is who, and which
//! messages are on their way to a reader. None of it is in the log, where any machine could write it.

mod deliveries;
mod identity;
mod lineage;
mod modes;
mod seats;

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use agents_api::{Caller, Home, Origin, Result, job::Role};
use agents_providers::Secrets;
use agents_shared::RecordId;
use parking_lot::Mutex;
use tokio::sync::watch;

pub use self::lineage::Process;
pub(crate) use self::{
    deliveries::run,
    identity::identify,
    lineage::Lineage,
    modes::Modes,
    seats::{Place, Seat, Seats},
};
use crate::{node::Node, stored::Stored};

/// An agent that writes this long after it last read something starts a new chain.
const CHAIN_BREAK: Duration = Duration::from_secs(3600);

/// Where several are locked, it is in this order, and before the ledger.
pub(crate) struct Post {
    pub(crate) seats: Mutex<Seats>,
    /// For each member and message that a connection has taken: that connection, and the message's hops.
    pub(crate) taken: Mutex<BTreeMap<(RecordId, RecordId), (u64, u32)>>,
    /// How many connections wait for each member's messages.
    listeners: Mutex<BTreeMap<RecordId, usize>>,
    /// The most hops among what each member last read, and when that was.
    heard: Mutex<BTreeMap<RecordId, (u32, Instant)>>,
    /// How often hooks have kept each member's latest turn from ending.
    prolonged: Mutex<BTreeMap<RecordId, u32>>,
    /// Tells those who wait that messages were put back, or that seats have changed.
    pub(crate) stir: watch::Sender<()>,
}

/// One connection to the main socket, or one job. What it has taken is put back when it closes.
pub(crate) struct Peer {
    pub(crate) node: Arc<Node>,
    pub(crate) number: u64,
    pub(crate) pid: Option<i32>,
    /// For a job: the member that its signed spec names, which is all that it can be.
    pub(crate) role: Option<Role>,
    /// For a job: what is masked in its messages.
    pub(crate) secrets: Secrets,
}

/// Counts as listening for some members until it is dropped.
pub(crate) struct Listener<'a>(&'a Post, Vec<RecordId>);

impl Post {
    pub(crate) fn open(home: &Home) -> Self {
        // Without its seats a machine wakes nobody, which is no reason for its daemon not to start.
        let seats =
            Seats::load(home).inspect_err(|failure| tracing::warn!(failure.message)).ok().flatten();
        let (taken, listeners, heard, prolonged, stir) = Default::default();
        Self {
            seats: Mutex::new(seats.unwrap_or_default()),
            taken,
            listeners,
            heard,
            prolonged,
            stir,
        }
    }

    /// Changes the seats, durably, if `change` succeeds.
    pub(crate) fn reseat<T>(
        &self,
        home: &Home,
        change: impl FnOnce(&mut Seats) -> Result<T>,
    ) -> Result<T> {
        let mut seats = self.seats.lock();
        let mut changed = seats.clone();
        let outcome = change(&mut changed)?;
        if changed != *seats {
            // Hooks go by whether the file exists, to leave the daemon alone.
            if changed.0.is_empty() {
                std::fs::remove_file(home.seats())?
            } else {
                changed.save(home)?
            }
            *seats = changed;
            self.stir.send_replace(());
        }
        Ok(outcome)
    }

    pub(crate) fn listen(&self, members: Vec<RecordId>) -> Listener<'_> {
        members.iter().for_each(|member| *self.listeners.lock().entry(*member).or_default() += 1);
        Listener(self, members)
    }

    pub(crate) fn listened_for(&self) -> Vec<RecordId> {
        self.listeners.lock().keys().copied().collect()
    }

    /// The hops that a message from this agent follows on.
    pub(crate) fn chain(&self, member: RecordId) -> u32 {
        self.heard
            .lock()
            .get(&member)
            .filter(|(_, at)| at.elapsed() < CHAIN_BREAK)
            .map_or(0, |(hops, _)| *hops)
    }

    /// Counts an attempt to end a turn, and returns how many of the same turn came before it.
    pub(crate) fn count_stop(&self, member: RecordId, is_same_turn: bool) -> u32 {
        let mut prolonged = self.prolonged.lock();
        let count = prolonged.entry(member).or_default();
        *count = if is_same_turn { count.saturating_add(1) } else { 0 };
        *count
    }

    /// Notes what an agent has just read. With no hops, a person has spoken.
    pub(crate) fn hear(&self, member: RecordId, hops: u32) {
        self.heard.lock().insert(member, (hops, Instant::now()));
    }
}

impl Peer {
    /// Where a job's requests come from, whatever they say.
    pub(crate) const JOB: Origin =
        Origin { caller: Caller::Job, dir: None, project: None, profile: None, agent: None };

    pub(crate) fn new(node: Arc<Node>, pid: Option<i32>, role: Option<Role>) -> Self {
        static NUMBERS: AtomicU64 = AtomicU64::new(0);
        let number = NUMBERS.fetch_add(1, Ordering::Relaxed);
        Self { node, number, pid, role, secrets: Secrets::default() }
    }

    pub(crate) fn put_back(&self) {
        let post = &self.node.post;
        if post.taken.lock().extract_if(.., |_, (by, _)| *by == self.number).count() > 0 {
            post.stir.send_replace(());
        }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.put_back();
    }
}

impl Drop for Listener<'_> {
    fn drop(&mut self) {
        let mut listeners = self.0.listeners.lock();
        self.1
            .iter()
            .for_each(|member| _ = listeners.entry(*member).and_modify(|count| *count -= 1));
        listeners.retain(|_, count| *count > 0);
    }
}
