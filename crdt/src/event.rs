//! The plain body of a data entry: a kind, the writer's clock, and that kind's payload.

use agents_log::{BlobRef, Draft, Entry, ErasureSecret, Unreadable, Writer};
use agents_shared::{Millis, codec};
use serde::{Deserialize, Serialize};

use crate::{
    config::Snapshot,
    job::JobEvent,
    machine::Machine,
    message::{Letter, Receipt},
    record::{Edit, Kind},
    secret,
};

// A payload that changes shape takes a new number, so that older nodes set it aside until upgraded.
const MACHINE: u32 = 1;
const TASK: u32 = 2;
const JOB: u32 = 3;
const KNOWLEDGE: u32 = 4;
const PROJECT: u32 = 5;
const TEAM: u32 = 6;
const MESSAGE: u32 = 7;
const RECEIPT: u32 = 8;
const CONFIG: u32 = 9;
const SECRET: u32 = 10;

/// Something that happened.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    /// The author describes itself.
    Machine(Machine),
    /// A record is created or changed.
    Record(Kind, Edit),
    /// A job moves on.
    Job(JobEvent),
    /// A member writes to others.
    Message(Box<Letter>),
    /// Messages have reached a member.
    Receipt(Receipt),
    /// A secret is set, granted or deleted.
    Secret(Box<secret::Signed>),
    /// An approver publishes the config.
    Config(Box<Snapshot>),
}

/// Why an entry is set aside. None of these holds up the entries behind it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Unusable {
    /// It came without a body.
    #[error("its body has not arrived")]
    NoBody,
    /// Its key has not been sealed to this node.
    #[error("its key has not arrived")]
    NoKey,
    /// It does not open, does not decode, or does not fit its header.
    #[error("its author wrote it wrongly")]
    Garbled,
    /// A later release wrote it.
    #[error("its kind ({0}) needs a later release")]
    UnknownKind(u32),
    /// It does not count.
    #[error("its author was revoked, and nobody had built on it")]
    Revoked,
    /// It edits a version of a record that is not here.
    #[error("an earlier edit of its record is missing")]
    Waiting(Kind, agents_shared::RecordId),
    /// It descends from an entry that damage took.
    #[error("it waits for an entry that was damaged on this disk")]
    Stranded,
}

impl Event {
    /// Opens an entry. The time is the writer's and is for display only.
    pub fn read(writer: &Writer, entry: &Entry) -> Result<(Millis, Self), Unusable> {
        let body = writer.open(entry).map_err(|why| match why {
            Unreadable::NoBody => Unusable::NoBody,
            Unreadable::NoKey => Unusable::NoKey,
            Unreadable::Garbled => Unusable::Garbled,
        })?;
        let (at, event) = Self::decode(&body)?;
        // Replicas that cannot read act on the header, so an event counts only under the right one.
        let header = entry.header();
        let fits = header.is_marked_by([&event.subject()])
            && header.must_understand == event.must_understand()
            && event
                .blobs()
                .iter()
                .all(|blob| header.blobs().iter().any(|named| named.id == blob.id));
        if fits { Ok((at, event)) } else { Err(Unusable::Garbled) }
    }

    /// Decodes a plain body.
    pub fn decode(body: &[u8]) -> Result<(Millis, Self), Unusable> {
        let ((kind, at), payload) =
            codec::decode_prefix::<(u32, Millis)>(body).map_err(|_| Unusable::Garbled)?;
        let record = |kind| {
            let edit = codec::decode(payload).ok().filter(Edit::is_well_formed)?;
            Some(Self::Record(kind, edit))
        };
        let event = match kind {
            MACHINE => {
                codec::decode(payload).ok().filter(Machine::is_well_formed).map(Self::Machine)
            }
            TASK => record(Kind::Task),
            KNOWLEDGE => record(Kind::Knowledge),
            PROJECT => record(Kind::Project),
            TEAM => record(Kind::Team),
            MESSAGE => codec::decode(payload).ok().map(Self::Message),
            RECEIPT => codec::decode(payload).ok().map(Self::Receipt),
            JOB => codec::decode(payload).ok().map(Self::Job),
            CONFIG => codec::decode(payload).ok().map(Self::Config),
            SECRET => {
                let signed = codec::decode(payload).ok().filter(secret::Signed::is_well_formed);
                signed.map(Box::new).map(Self::Secret)
            }
            _ => return Err(Unusable::UnknownKind(kind)),
        };
        Ok((at, event.ok_or(Unusable::Garbled)?))
    }

    /// What to write to the log.
    pub fn draft(&self, at: Millis) -> Draft {
        let body = match self {
            Self::Machine(machine) => codec::encode(&(MACHINE, at, machine)),
            Self::Record(Kind::Task, edit) => codec::encode(&(TASK, at, edit)),
            Self::Record(Kind::Knowledge, edit) => codec::encode(&(KNOWLEDGE, at, edit)),
            Self::Record(Kind::Project, edit) => codec::encode(&(PROJECT, at, edit)),
            Self::Record(Kind::Team, edit) => codec::encode(&(TEAM, at, edit)),
            Self::Record(Kind::Message, _) => unreachable!("no command edits a message"),
            Self::Message(letter) => codec::encode(&(MESSAGE, at, letter)),
            Self::Receipt(receipt) => codec::encode(&(RECEIPT, at, receipt)),
            Self::Job(event) => codec::encode(&(JOB, at, event)),
            Self::Secret(signed) => codec::encode(&(SECRET, at, signed)),
            Self::Config(snapshot) => codec::encode(&(CONFIG, at, snapshot)),
        };
        Draft {
            body,
            subject: self.subject(),
            must_understand: self.must_understand(),
            blobs: self.blobs(),
        }
    }

    /// What erases this event, together with all others about the same thing.
    pub fn subject(&self) -> ErasureSecret {
        match self {
            Self::Machine(machine) => ErasureSecret::of(&machine.incarnation.0),
            Self::Record(_, edit) => ErasureSecret::of(&edit.record.0),
            Self::Message(letter) => ErasureSecret::of(&letter.id().0),
            Self::Receipt(receipt) => ErasureSecret::of(&receipt.member.0),
            Self::Job(event) => ErasureSecret::of(&event.job().0),
            Self::Secret(signed) => ErasureSecret::of(&signed.version.id().0),
            Self::Config(snapshot) => ErasureSecret::of(&snapshot.id().0),
        }
    }

    /// A job event that a node cannot read might be a withdrawal, and a snapshot or a secret the latest.
    fn must_understand(&self) -> bool {
        matches!(self, Self::Job(_) | Self::Secret(_) | Self::Config(_))
    }

    fn blobs(&self) -> Vec<BlobRef> {
        match self {
            Self::Job(event) => event.blobs(),
            Self::Config(snapshot) => vec![snapshot.edition.files.reference(None)],
            Self::Record(_, edit) => edit.files().map(|blob| blob.reference(None)).collect(),
            Self::Machine(_) | Self::Message(_) | Self::Receipt(_) | Self::Secret(_) => Vec::new(),
        }
    }
}
