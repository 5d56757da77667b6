//! Drives one sync session over one connection.

use std::{sync::Arc, time::Duration};

use agents_shared::{PublicKey, text};
use iroh::endpoint::Connection;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tokio::{
    sync::{Notify, watch},
    task::{JoinSet, block_in_place},
};

use super::{
    Channel, NetError, Receiver, Sender,
    wire::{REPAIR, append_frame},
};
use crate::{
    Space, Verified,
    sync::{Message, Peer, Progress, Session},
    trust::Control,
};

/// How long a peer that the roster does not list may stay without sending anything.
const STRANGER_PATIENCE: Duration = Duration::from_secs(15);
/// Frames that may wait for a slow peer. Signals beyond that are dropped.
const QUEUE: usize = 64;

/// What follows the hello on a connection's first stream.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Frame {
    /// The sync protocol.
    Sync(Message),
    /// From a relay: the members that are connected to it.
    Online(Vec<PublicKey>),
    /// Sealed bytes that are passed on at once or not at all.
    Signal {
        /// On the way to a relay, the recipient; on the way from it, the sender.
        peer: PublicKey,
        /// The message.
        sealed: ByteBuf,
    },
}

/// What a peer wants stored.
#[derive(Debug, Clone, Copy)]
pub enum Demand {
    /// This many bytes of entries.
    Entries(u64),
    /// As many, with a statement among them. A full space must still be able to revoke and erase.
    Statements(u64),
    /// This many bytes of a blob.
    Blob(u64),
}

/// The process at this end of a link.
pub trait Host: Send + Sync + 'static {
    /// Takes a frame that is not part of the sync protocol, from a peer that may read.
    fn hear(&self, _link: &Arc<Link>, _frame: Frame) {}

    /// Says why something may not be stored, if it may not.
    fn allow(&self, _demand: Demand) -> Result<(), String> {
        Ok(())
    }
}

/// A host that only syncs.
impl Host for () {}

/// A handle to a session that [`Link::run`] drives.
pub struct Link {
    peer: Peer,
    generation: u32,
    pub(super) space: Arc<Space>,
    pub(super) connection: Connection,
    session: Mutex<Session>,
    queue: Mutex<Vec<Frame>>,
    wake: Notify,
    progress: watch::Sender<Progress>,
    ended: watch::Sender<Option<NetError>>,
}

impl Link {
    /// A link over a connection on which the hello is done.
    pub fn new(space: Arc<Space>, peer: Peer, connection: Connection) -> Arc<Self> {
        let (session, generation) = {
            let replica = space.replica();
            (Mutex::new(Session::new(peer, &replica)), replica.versions().generation)
        };
        let (progress, ended) = (watch::Sender::default(), watch::Sender::default());
        Arc::new(Self {
            peer,
            generation,
            space,
            connection,
            session,
            queue: Mutex::default(),
            wake: Notify::new(),
            progress,
            ended,
        })
    }

    /// Who is at the other end.
    pub fn peer(&self) -> Peer {
        self.peer
    }

    /// The generation of this end's log that [`Self::progress`] speaks of.
    pub fn generation(&self) -> u32 {
        self.generation
    }

    /// Whether the other end is a relay or a present member.
    pub fn may_read(&self) -> bool {
        match &self.peer {
            Peer::Mailbox => true,
            Peer::Key(key) => self.space.replica().roster().standing().is_reader(key),
        }
    }

    /// How far the session has come.
    pub fn progress(&self) -> watch::Receiver<Progress> {
        self.progress.subscribe()
    }

    /// Sends a frame, unless the peer is far behind.
    pub fn send(&self, frame: Frame) {
        let mut queue = self.queue.lock();
        if matches!(frame, Frame::Online(_)) {
            queue.retain(|queued| !matches!(queued, Frame::Online(_)));
        } else if queue.len() >= QUEUE {
            return;
        }
        queue.push(frame);
        self.wake.notify_one();
    }

    /// Returns once the other end is known to be a relay or a member.
    pub async fn until_reader(&self) {
        let mut changes = self.space.changes();
        while !self.may_read() && changes.changed().await.is_ok() {}
    }

    /// Returns once this end durably holds every entry that the other held when it was called.
    pub async fn catch_up(&self) -> Result<(), NetError> {
        let number = self.session.lock().check();
        self.wake.notify_one();
        let mut progress = self.progress();
        let checked =
            async { progress.wait_for(|progress| progress.checked >= number).await.is_ok() };
        tokio::select! {
            biased;
            true = checked => self.progress.borrow().full.clone().map_or(Ok(()), |reason| Err(NetError::Rejected(reason))),
            error = self.ended() => Err(error),
        }
    }

    /// Like [`Self::catch_up`], and the other end then holds all of this one's too.
    pub async fn level(&self) -> Result<(), NetError> {
        self.catch_up().await?;
        let refusal = self.progress.borrow().peer_full.as_deref().map(text::line);
        refusal.map_or(Ok(()), |reason| Err(NetError::Refused(reason)))
    }

    /// Whether only a new link can get any further.
    pub fn is_spent(&self) -> bool {
        let progress = self.progress.borrow();
        progress.full.is_some()
            || progress.peer_full.is_some()
            || self.ended.borrow().is_some()
            || self.connection.close_reason().is_some()
    }

    /// Returns when the link is over, with the reason.
    pub async fn ended(&self) -> NetError {
        let mut ended = self.ended.subscribe();
        let reason = ended.wait_for(Option::is_some).await.ok().and_then(|reason| reason.clone());
        reason.expect("the link keeps its own sender")
    }

    /// Ends the link. The first reason given stands.
    pub fn end(&self, reason: NetError) {
        match &reason {
            NetError::Rejected(why) => Channel::refuse(&self.connection, why),
            NetError::Repaired => self.connection.close(REPAIR, b""),
            _ => self.connection.close(0u8.into(), b""),
        }
        self.ended.send_if_modified(|ended| ended.is_none() && ended.replace(reason).is_none());
    }

    /// Runs the session until it ends, and returns why it did.
    pub async fn run(self: Arc<Self>, channel: Channel, host: Arc<dyn Host>) -> NetError {
        // Separate tasks, so that checking and storing one batch does not hold up sending.
        let mut tasks = JoinSet::new();
        tasks.spawn(self.clone().receive(channel.receiver, host.clone()));
        tasks.spawn(self.clone().transmit(channel.sender));
        tasks.spawn(self.clone().serve_blobs(host));
        let end_if_dropped = EndOnDrop(&self);
        if let Some(Ok(Err(reason))) = tasks.join_next().await {
            // Before anyone hears of the end and calls again.
            if reason == NetError::Repaired {
                block_in_place(|| self.space.commit());
            }
            self.end(reason);
        }
        drop(end_if_dropped);
        // What was taken in before the end is kept.
        block_in_place(|| self.space.commit());
        self.ended().await
    }

    async fn receive(
        self: Arc<Self>,
        mut receiver: Receiver,
        host: Arc<dyn Host>,
    ) -> Result<!, NetError> {
        let mut known = false;
        loop {
            known = known || self.may_read();
            let frame = if known {
                receiver.receive_large().await?
            } else {
                let frame = tokio::time::timeout(STRANGER_PATIENCE, receiver.receive_large()).await;
                frame.map_err(|_| crate::sync::SyncError::NotAMember)??
            };
            match frame {
                Frame::Sync(message @ Message::Entries(_)) => {
                    block_in_place(|| self.handle(message, &*host))?
                }
                Frame::Sync(message) => self.handle(message, &*host)?,
                other if self.may_read() => host.hear(&self, other),
                _ => {}
            }
        }
    }

    fn handle(&self, message: Message, host: &dyn Host) -> Result<(), NetError> {
        let message = message.verify().map_err(NetError::rejected)?;
        let verdict = match &message {
            Message::Entries(entries) => Some(host.allow(demand(entries))),
            _ => None,
        };
        {
            let mut session = self.session.lock();
            if let Some(Err(reason)) = &verdict {
                session.refuse(reason.clone());
            }
            session.handle(message, &mut self.space.replica())?;
        }
        if verdict.is_some() {
            self.space.commit();
        }
        self.wake.notify_one();
        Ok(())
    }

    async fn transmit(self: Arc<Self>, mut sender: Sender) -> Result<!, NetError> {
        let mut changes = self.space.changes();
        loop {
            changes.mark_unchanged();
            let bytes = self.outgoing()?;
            if bytes.is_empty() {
                tokio::select! {
                    () = self.wake.notified() => {}
                    _ = changes.changed() => {}
                }
            } else {
                sender.send_raw(&bytes).await?;
            }
        }
    }

    /// All frames that are ready, so that small ones share a packet.
    fn outgoing(&self) -> Result<Vec<u8>, NetError> {
        let mut bytes = Vec::new();
        let mut session = self.session.lock();
        while bytes.len() < 64 << 10 {
            let Some(message) = session.poll(&self.space.replica())? else { break };
            append_frame(&mut bytes, &Frame::Sync(message));
        }
        self.progress.send_if_modified(|known| {
            known != session.progress() && {
                known.clone_from(session.progress());
                true
            }
        });
        drop(session);
        std::mem::take(&mut *self.queue.lock())
            .iter()
            .for_each(|frame| append_frame(&mut bytes, frame));
        Ok(bytes)
    }
}

struct EndOnDrop<'a>(&'a Link);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        self.0.end(NetError::lost("the connection was closed"));
    }
}

fn demand(entries: &[Verified]) -> Demand {
    let bytes = entries.iter().map(|entry| entry.bytes().len() as u64).sum();
    let states =
        entries.iter().any(|entry| matches!(Control::of(entry), Ok(Some(Control::Statement(_)))));
    if states { Demand::Statements(bytes) } else { Demand::Entries(bytes) }
}
