//! Messages and receipts as they stand in the log.

use agents_shared::{Millis, RecordId, codec};
use serde::{Deserialize, Serialize};

use super::{FROM, HOPS, REPLY_TO, TEAM, THREAD, TO, TO_EVERYONE};
use crate::{
    links::LINK,
    patch::ON,
    record::{Content, Register},
    view::Facet,
};

/// A message. Its hash is its id, so nobody can write another under that id.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Letter {
    /// Makes the id unguessable, and two like messages two.
    pub nonce: RecordId,
    /// When it was sent.
    pub at: Millis,
    /// Its team.
    pub team: RecordId,
    /// The member that sends it.
    pub from: RecordId,
    /// The members that it is for.
    pub to: Vec<RecordId>,
    /// Whether those were all the others at the time.
    pub to_everyone: bool,
    /// The message that it answers.
    pub reply_to: Option<RecordId>,
    /// The first of its thread, unless this is it.
    pub thread: Option<RecordId>,
    /// Tasks and notes.
    pub links: Vec<RecordId>,
    /// See [`super::Message::hops`].
    pub hops: u32,
    /// The text.
    pub body: String,
}

/// Says that some messages have got this far with one member.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    /// The member.
    pub member: RecordId,
    /// How far.
    pub progress: Progress,
    /// The messages.
    pub messages: Vec<RecordId>,
}

words! {
    /// A message is `delivered` once it is on a machine where its recipient has joined, and `read` once
    /// it has been handed over there or anywhere else.
    pub enum Progress { Sent, Delivered, Read }
}

impl Letter {
    /// The hash of all of it.
    pub fn id(&self) -> RecordId {
        RecordId::derive("agents message v1", &codec::encode(self))
    }

    pub(crate) fn content(self) -> Content {
        let text = |id: RecordId| id.to_string();
        let fields = [
            (TEAM, Some(text(self.team))),
            (FROM, Some(text(self.from))),
            (TO_EVERYONE, self.to_everyone.then(|| ON.into())),
            (REPLY_TO, self.reply_to.map(text)),
            (THREAD, self.thread.map(text)),
            (HOPS, (self.hops > 0).then(|| self.hops.to_string())),
        ];
        let fields =
            fields.into_iter().filter_map(|(name, value)| Some((Register::field(name), value?)));
        let items =
            (self.to.iter().map(|id| (TO, id))).chain(self.links.iter().map(|id| (LINK, id)));
        let registers = fields.chain(items.map(|(list, id)| (Register::item(list, id), ON.into())));
        Content {
            registers: registers.map(|(register, value)| (register, vec![Some(value)])).collect(),
            body: self.body,
            created: self.at,
            updated: self.at,
            ..Content::default()
        }
    }
}

impl Receipt {
    /// The most in one.
    pub(super) const MESSAGES: usize = 10_000;
}

impl Progress {
    /// The facet of the messages that have not got this far with `member`.
    pub(crate) fn lacking(self, member: RecordId) -> Option<Facet> {
        match self {
            Self::Sent => None,
            Self::Delivered => Some(Facet::Undelivered(member)),
            Self::Read => Some(Facet::Unread(member)),
        }
    }

    pub(super) fn of(member: RecordId, has: impl Fn(&Facet) -> bool) -> Self {
        let is_reached =
            |progress: &Self| !progress.lacking(member).is_some_and(|facet| has(&facet));
        [Self::Read, Self::Delivered].into_iter().find(is_reached).unwrap_or(Self::Sent)
    }
}
