//! The sync protocol, as a state machine with no I/O and no clock.
//!
//! Both ends run the same machine over an ordered, reliable stream:
//!
//! 1. Once it knows that the peer may read, each end sends `Have` with landmarks of its log.
//! 2. The other answers `Known`. Both now know what the peer lacks.
//! 3. Each sends those `Entries`, parents first, and goes on sending new ones as they become durable.
//! 4. After a burst it sends `Check`. `Checked` says that all before it is on the peer's disk, and
//!    that the peer has sent all it had. The first one means "caught up".
//!
//! No state outlives a session, so a replica that was wiped, rolled back or cloned needs no special
//! case. A peer that the roster does not list may send but is sent nothing: it may be bringing the
//! very entry that admits it. So may a revoked one, whose entries are stored only in that case.

use std::collections::{BTreeSet, VecDeque};

use agents_shared::{EntryId, PublicKey};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{
    EntryError, Graph, LogError, Position, Replica, Verified, Versions,
    trust::{Action, Control},
};

/// `Entries` ends with the entry that takes it past this many bytes.
const BATCH: usize = 512 << 10;
/// Ids in one `Have` or `Want`.
const IDS: usize = 4096;
/// Bytes of a revoked peer's entries that may wait in memory for one that lets it back in.
const HELD_BACK: usize = 16 << 20;

/// What the two ends say. Entries are bytes on the wire and [`Verified`] once checked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Message<E = ByteBuf> {
    /// Some entries that the sender holds.
    Have(Vec<EntryId>),
    /// Which of those the receiver holds too.
    Known(Vec<bool>),
    /// Entries, each after its parents.
    Entries(Vec<E>),
    /// Entries that the sender holds without their bodies.
    Want(Vec<EntryId>),
    /// Asks for `Checked` with this number.
    Check(u64),
    /// Answers this `Check` and all before it.
    Checked(u64),
    /// The sender stores no more entries in this session, and why. It goes on sending its own.
    Full(String),
}

impl Message {
    /// Checks the signatures. This is most of the work, and needs no access to the replica.
    pub fn verify(self) -> Result<Message<Verified>, EntryError> {
        Ok(match self {
            Self::Entries(entries) => Message::Entries(Verified::all(
                entries.into_iter().map(ByteBuf::into_vec).collect(),
            )?),
            Self::Have(ids) => Message::Have(ids),
            Self::Known(known) => Message::Known(known),
            Self::Want(ids) => Message::Want(ids),
            Self::Check(number) => Message::Check(number),
            Self::Checked(number) => Message::Checked(number),
            Self::Full(reason) => Message::Full(reason),
        })
    }
}

/// Who is at the other end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Peer {
    /// A relay that the user configured, or a file.
    Mailbox,
    /// Whoever has proved to hold this key.
    Key(PublicKey),
}

impl Peer {
    /// Its key, if it has one.
    pub fn key(self) -> Option<PublicKey> {
        match self {
            Self::Key(key) => Some(key),
            Self::Mailbox => None,
        }
    }
}

/// Why a session cannot go on. A new one can always be tried.
#[derive(Debug, thiserror::Error)]
pub enum SyncError {
    /// The peer sent an invalid entry, or the log could not be read.
    #[error(transparent)]
    Log(#[from] LogError),
    /// The peer was revoked.
    #[error("the machine was revoked")]
    Revoked,
    /// The peer has sent all it has, and nothing in it admits the peer.
    #[error("the machine is not a member of this space")]
    NotAMember,
    /// The peer does not follow the protocol.
    #[error("the peer sent an unexpected {0}")]
    Unexpected(&'static str),
    /// Positions in the log have changed.
    #[error("the log was repaired")]
    Reloaded,
}

/// How far a session has come.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Progress {
    /// The highest check that the peer has answered. From 1 on, this end has caught up.
    pub checked: u64,
    /// The peer has durably stored every entry that counts before this position.
    pub confirmed: Position,
    /// Why the peer stores no more.
    pub peer_full: Option<String>,
    /// Why this end stores no more.
    pub full: Option<String>,
}

/// One end of a session.
///
/// Feed it the peer's messages with [`Self::handle`]. After each, and after every commit of the
/// replica, call [`Self::poll`] until it returns nothing.
pub struct Session {
    peer: Peer,
    versions: Versions,
    progress: Progress,
    replies: VecDeque<Message>,
    stage: Stage,
    /// By position, what the peer holds or was sent.
    peer_has: Vec<bool>,
    /// The next position to consider sending.
    cursor: Position,
    bodies_to_send: BTreeSet<Position>,
    bodies_asked: BTreeSet<Position>,
    /// The number of the last check that was called for, and of the last that was sent.
    check_due: u64,
    check_sent: u64,
    /// Unanswered checks, with the cursor as each was sent.
    checks: VecDeque<(u64, Position)>,
    peer_check: Option<PeerCheck>,
    /// What a revoked peer has sent so far.
    held_back: Vec<Verified>,
}

enum Stage {
    /// The peer is not known to be a reader.
    Wary,
    /// These landmarks await the peer's `Known`.
    Offered(Vec<Position>),
    Sending,
}

struct PeerCheck {
    number: u64,
    end: Position,
    writes: u64,
}

impl Session {
    /// Starts a session.
    pub fn new(peer: Peer, replica: &Replica) -> Self {
        Self {
            peer,
            versions: replica.versions(),
            progress: Progress::default(),
            replies: VecDeque::new(),
            stage: Stage::Wary,
            peer_has: Vec::new(),
            cursor: 0,
            bodies_to_send: BTreeSet::new(),
            bodies_asked: BTreeSet::new(),
            check_due: 1,
            check_sent: 0,
            checks: VecDeque::new(),
            peer_check: None,
            held_back: Vec::new(),
        }
    }

    /// How far it has come.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Calls for a check. When [`Progress::checked`] reaches the number returned, both ends hold what
    /// either held at this moment, unless one is full.
    pub fn check(&mut self) -> u64 {
        self.check_due = self.check_sent + 1;
        self.check_due
    }

    /// Stores no more of the peer's entries, and tells it why.
    pub fn refuse(&mut self, reason: String) {
        if self.progress.full.is_none() {
            self.replies.push_back(Message::Full(reason.clone()));
            self.progress.full = Some(reason);
        }
    }

    /// Takes in a message from the peer.
    pub fn handle(
        &mut self,
        message: Message<Verified>,
        replica: &mut Replica,
    ) -> Result<(), SyncError> {
        let (may_read, revoked) = (self.may_read(replica)?, self.revoked_peer(replica));
        if revoked.is_none() {
            self.store_held_back(replica)?;
        }
        match message {
            Message::Have(ids) if ids.len() <= IDS && self.replies.is_empty() => {
                let found: Vec<_> = ids.iter().map(|id| replica.graph().position(id)).collect();
                self.replies.push_back(Message::Known(found.iter().map(Option::is_some).collect()));
                self.peer_holds(found.into_iter().flatten(), replica.graph());
                // The peer may not have synced them yet.
                self.check();
            }
            Message::Have(_) => return Err(SyncError::Unexpected("list of landmarks")),
            Message::Known(known) => match std::mem::replace(&mut self.stage, Stage::Sending) {
                Stage::Offered(landmarks) if landmarks.len() == known.len() => {
                    let held = landmarks
                        .into_iter()
                        .zip(known)
                        .filter_map(|(at, known)| known.then_some(at));
                    self.peer_holds(held, replica.graph());
                }
                _ => return Err(SyncError::Unexpected("answer to landmarks")),
            },
            Message::Entries(entries) => match revoked {
                Some(peer) => self.hold_back(entries, &peer, replica)?,
                None => self.store(entries, replica)?,
            },
            Message::Want(ids) => {
                self.bodies_to_send.extend(ids.iter().filter_map(|id| replica.graph().position(id)))
            }
            Message::Check(_) if revoked.is_some() => return Err(SyncError::Revoked),
            Message::Check(_) if !may_read => return Err(SyncError::NotAMember),
            Message::Check(number) => {
                self.peer_check = Some(PeerCheck {
                    number,
                    end: replica.graph().end(),
                    writes: replica.writes(),
                });
            }
            Message::Checked(number) if number > self.check_sent => {
                return Err(SyncError::Unexpected("answer to a check"));
            }
            Message::Checked(number) => {
                while let Some((number, cursor)) =
                    self.checks.pop_front_if(|(sent, _)| *sent <= number)
                {
                    self.progress.checked = number;
                    self.confirm(cursor);
                }
            }
            Message::Full(reason) => self.progress.peer_full = Some(reason),
        }
        Ok(())
    }

    /// The next message for the peer, if there is one.
    pub fn poll(&mut self, replica: &Replica) -> Result<Option<Message>, SyncError> {
        let may_read = self.may_read(replica)?;
        if let Some(reply) = self.replies.pop_front() {
            return Ok(Some(reply));
        }
        match self.stage {
            Stage::Wary if may_read => {
                let landmarks: Vec<_> = replica.graph().landmarks().take(IDS).collect();
                let ids = landmarks.iter().map(|&at| replica.graph().id(at)).collect();
                self.stage = Stage::Offered(landmarks);
                Ok(Some(Message::Have(ids)))
            }
            Stage::Sending if may_read => self.poll_sending(replica),
            _ => Ok(None),
        }
    }

    fn poll_sending(&mut self, replica: &Replica) -> Result<Option<Message>, SyncError> {
        if self.versions.retractions != replica.versions().retractions {
            // A body may have been dropped as it arrived, by an erasure that is void by now.
            self.bodies_asked.clear();
        }
        if self.versions.revision != replica.versions().revision {
            // Entries that were passed over may count by now.
            (self.versions, self.cursor) = (replica.versions(), 0);
        }
        let entries = self.next_entries(replica)?;
        if !entries.is_empty() {
            self.check();
            return Ok(Some(Message::Entries(entries)));
        }
        // The peer remembers a request only for an entry that it holds.
        let unasked = replica.missing_bodies().difference(&self.bodies_asked).copied();
        let wanted: Vec<_> = unasked.filter(|&at| self.peer_has[at as usize]).take(IDS).collect();
        if !wanted.is_empty() {
            self.bodies_asked.extend(&wanted);
            self.check();
            return Ok(Some(Message::Want(
                wanted.into_iter().map(|at| replica.graph().id(at)).collect(),
            )));
        }
        let cursor = self.cursor;
        if let Some(check) =
            self.peer_check.take_if(|check| check.end <= cursor && replica.is_durable(check.writes))
        {
            return Ok(Some(Message::Checked(check.number)));
        }
        if self.check_due > self.check_sent {
            self.check_sent = self.check_due;
            self.checks.push_back((self.check_sent, cursor));
            return Ok(Some(Message::Check(self.check_sent)));
        }
        if self.checks.is_empty() {
            // All that the cursor passed since the last check came from the peer.
            self.confirm(cursor);
        }
        Ok(None)
    }

    fn next_entries(&mut self, replica: &Replica) -> Result<Vec<ByteBuf>, LogError> {
        let (graph, mut batch, mut size) = (replica.graph(), Vec::new(), 0);
        self.peer_has.resize(graph.end() as usize, false);
        if self.progress.peer_full.is_some() {
            self.cursor = replica.durable_end();
            return Ok(batch);
        }
        while size < BATCH {
            let at = if self.cursor < replica.durable_end() {
                let at = self.cursor;
                self.cursor += 1;
                if !graph.counts(at) || std::mem::replace(&mut self.peer_has[at as usize], true) {
                    continue;
                }
                self.unconfirm(at);
                at
            } else {
                let ready = |at: &Position| self.peer_has[*at as usize] && replica.has_body(*at);
                let Some(at) = self.bodies_to_send.extract_if(.., ready).next() else { break };
                at
            };
            let bytes = replica.read_bytes(at)?;
            size += bytes.len();
            batch.push(ByteBuf::from(bytes));
        }
        Ok(batch)
    }

    fn store(&mut self, entries: Vec<Verified>, replica: &mut Replica) -> Result<(), LogError> {
        for entry in entries {
            if self.progress.full.is_some() {
                break;
            }
            match replica.insert(entry) {
                Ok(at) => self.peer_holds([at], replica.graph()),
                Err(LogError::Io(error)) => {
                    self.refuse(format!("the disk refused the write: {}", error.kind()))
                }
                Err(invalid) => return Err(invalid),
            }
        }
        Ok(())
    }

    /// Whoever has stolen one approver can revoke all other machines. The owner's answer is a reset,
    /// and it has to get through from one of those.
    fn hold_back(
        &mut self,
        entries: Vec<Verified>,
        peer: &PublicKey,
        replica: &mut Replica,
    ) -> Result<(), SyncError> {
        let may_readmit = |entry: &Verified| match Control::of(entry) {
            Ok(Some(Control::Statement(said))) if !replica.roster().contains(&entry.id()) => {
                matches!(said.action, Action::Reset { .. })
                    || said.action.nodes().iter().any(|node| node.key == *peer)
            }
            _ => false,
        };
        let has_a_case = entries.iter().any(may_readmit);
        self.held_back.extend(entries);
        if has_a_case {
            return Ok(self.store_held_back(replica)?);
        }
        let size: usize = self.held_back.iter().map(|entry| entry.bytes().len()).sum();
        if size > HELD_BACK { Err(SyncError::Revoked) } else { Ok(()) }
    }

    fn store_held_back(&mut self, replica: &mut Replica) -> Result<(), LogError> {
        let entries = std::mem::take(&mut self.held_back);
        self.store(entries, replica)
    }

    /// Whoever holds an entry holds all that it descends from.
    fn peer_holds(&mut self, entries: impl IntoIterator<Item = Position>, graph: &Graph) {
        self.peer_has.resize(graph.end() as usize, false);
        let mut stack = Vec::from_iter(entries);
        while let Some(at) = stack.pop() {
            if !std::mem::replace(&mut self.peer_has[at as usize], true) {
                stack.extend(graph.parents(at));
            }
        }
    }

    fn confirm(&mut self, cursor: Position) {
        if self.progress.peer_full.is_none() {
            self.progress.confirmed = cursor;
        }
    }

    /// No check so far covers an entry that is only now being sent, as when an old one starts to count.
    fn unconfirm(&mut self, at: Position) {
        let cursors = self.checks.iter_mut().map(|(_, cursor)| cursor);
        cursors.chain([&mut self.progress.confirmed]).for_each(|cursor| *cursor = at.min(*cursor));
    }

    fn revoked_peer(&self, replica: &Replica) -> Option<PublicKey> {
        match self.peer {
            Peer::Key(key) if replica.roster().is_revoked(&key) => Some(key),
            _ => None,
        }
    }

    fn may_read(&self, replica: &Replica) -> Result<bool, SyncError> {
        if self.versions.generation != replica.versions().generation {
            return Err(SyncError::Reloaded);
        }
        match &self.peer {
            Peer::Mailbox => Ok(true),
            Peer::Key(key) if replica.roster().is_revoked(key) => match self.stage {
                Stage::Wary => Ok(false),
                Stage::Offered(_) | Stage::Sending => Err(SyncError::Revoked),
            },
            Peer::Key(key) => Ok(replica.roster().standing().is_reader(key)),
        }
    }
}
