//! Messages and their receipts: plain facts that never change.
//!
//! A message is filed like a record that has no edits. Whether each recipient has it is a facet of its
//! own, so a message that arrives late is unread however many newer ones have been read.

mod letter;

use agents_shared::{Millis, RecordId, limits, text};
use roaring::RoaringBitmap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::letter::{Letter, Progress, Receipt};
use crate::{
    Desk, Error, Event, Invalid, Reader, Span, Window,
    links::{LINK, Mention},
    machine::is_name,
    record::{Content, Kind},
    team::{self, EVERYONE, Member, Team},
    view::{Facet, Filed},
};

const TEAM: &str = "team";
const FROM: &str = "from";
const REPLY_TO: &str = "reply_to";
const THREAD: &str = "thread";
const HOPS: &str = "hops";
const TO_EVERYONE: &str = "to_everyone";
const TO: &str = "to";

/// Characters of a body that a window has.
const PREVIEW: usize = 4000;

/// A message as people see it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    /// Its id.
    pub id: RecordId,
    /// Its team's name.
    pub team: String,
    /// Its sender's name.
    pub from: String,
    /// The machine that signed it. The sender's name is that machine's word.
    pub machine: String,
    /// Its recipients' names with commas between them, or `all`.
    pub to: String,
    /// Exactly what was sent.
    pub body: String,
    /// When, by the sender's clock.
    pub at: Millis,
    /// The message that it answers.
    pub reply_to: Option<RecordId>,
    /// The first message of its thread, which may be this one.
    pub thread: RecordId,
    /// The tasks and notes that it points to.
    pub links: Vec<Mention>,
    /// How many agents have answered each other up to it, with no person in between.
    pub hops: u32,
    /// How far it has got with all of its recipients.
    pub status: Progress,
    /// How far with each.
    pub receipts: Vec<(String, Progress)>,
}

/// A message that is about to be sent.
pub struct Outgoing<'a> {
    /// The team.
    pub team: &'a Team,
    /// The sender.
    pub from: &'a Member,
    /// Names, or [`EVERYONE`]. Without any, a reply goes to those who had the message that it answers.
    pub to: &'a [String],
    /// The text.
    pub body: &'a str,
    /// The message that it answers.
    pub reply_to: Option<&'a str>,
    /// Tasks and notes.
    pub links: &'a [String],
    /// See [`Message::hops`].
    pub hops: u32,
}

impl Message {
    /// For an agent to read. Nothing that a sender chose stands outside the quotation but plain names.
    pub fn quoted(&self) -> String {
        let plain =
            |name: &str| if name.split(',').all(is_name) { name.to_owned() } else { "?".into() };
        let [from, machine, to, team] =
            [&self.from, &self.machine, &self.to, &self.team].map(|it| plain(it));
        let answers =
            self.reply_to.map(|id| format!(", answering {}", id.short())).unwrap_or_default();
        let links =
            self.links.iter().map(|it| format!(", about {} {}", it.kind.noun(), it.id.short()));
        let (id, links, body) =
            (self.id.short(), links.collect::<String>(), text::quoted(&self.body));
        format!(
            "[message {id} from {from} on {machine} to {to} in team {team}{answers}{links}]\n{body}"
        )
    }
}

impl<'a> Reader<'a> {
    /// The message whose id starts so.
    pub fn message(&self, id: &str) -> Result<Message, Error> {
        self.to_message(self.find(Kind::Message, id)?)
    }

    /// The id of the team that a message is in.
    pub fn team_of(&self, message: &str) -> Result<RecordId, Error> {
        Ok(self.find(Kind::Message, message)?.record.content.field(TEAM).unwrap_or_default())
    }

    /// The messages that have yet to get this far with any of `members`, each with the member that it is
    /// for. They come in the order in which this machine got them, which keeps that of each sender.
    pub fn awaiting<'m>(
        self,
        members: &'m [RecordId],
        progress: Progress,
    ) -> impl Iterator<Item = Result<(RecordId, Awaited<'a>), Error>> + use<'a, 'm> {
        let shelf = self.view.shelf(Kind::Message);
        let numbers = shelf.with_any(members.iter().filter_map(|&member| progress.lacking(member)));
        numbers.into_iter().flat_map(move |number| {
            let lacks = move |member: &&RecordId| {
                progress.lacking(**member).is_some_and(|it| shelf.with(&it).contains(number))
            };
            members.iter().filter(lacks).map(move |&member| {
                Ok((
                    member,
                    Awaited { reader: self, filed: self.view.numbered(Kind::Message, number)? },
                ))
            })
        })
    }

    /// The last `limit` messages of a team, oldest first, or only those of one member or one thread.
    pub fn correspondence(
        &self,
        team: RecordId,
        with: Option<RecordId>,
        thread: Option<RecordId>,
        limit: usize,
    ) -> Result<Vec<Message>, Error> {
        let shelf = self.view.shelf(Kind::Message);
        let mut found = self.among_parties(team, with);
        if let Some(first) = thread {
            found &= RoaringBitmap::from_iter(self.view.number(Kind::Message, first)?)
                | &*shelf.with(&Facet::Parent(first));
        }
        found.remove_smallest(found.len().saturating_sub(limit as u64));
        found
            .iter()
            .map(|number| self.to_message(self.view.numbered(Kind::Message, number)?))
            .collect()
    }

    /// Some messages of a team, or of one of its members. A body that is cut off ends in an ellipsis.
    pub fn message_window(
        &self,
        team: RecordId,
        with: Option<RecordId>,
        span: Span,
    ) -> Result<Window<Message>, Error> {
        self.window(Kind::Message, &[self.among_parties(team, with)], span, |filed| {
            let mut message = self.to_message(filed)?;
            if let Some((end, _)) = message.body.char_indices().nth(PREVIEW) {
                message.body.replace_range(end.., "…");
            }
            Ok(message)
        })
    }

    fn among_parties(&self, team: RecordId, with: Option<RecordId>) -> RoaringBitmap {
        self.view.shelf(Kind::Message).with_all([team].into_iter().chain(with).map(Facet::Party))
    }

    fn to_message(self, Filed { number, id, record }: Filed) -> Result<Message, Error> {
        let content = &record.content;
        let team = self
            .existing(Kind::Team, content.field(TEAM))?
            .pop()
            .map(|it| it.record.content)
            .unwrap_or_default();
        let name = |member: RecordId| {
            team::member_name(&team, member).map_or_else(|| member.short(), str::to_owned)
        };
        let progress = |member| {
            Progress::of(member, |facet| {
                self.view.shelf(Kind::Message).with(facet).contains(number)
            })
        };
        let mut receipts: Vec<_> =
            content.ids(TO).into_iter().map(|it| (name(it), progress(it))).collect();
        receipts.sort();
        let names = || Vec::from_iter(receipts.iter().map(|(name, _)| name.as_str())).join(",");
        let mut links = Vec::new();
        for kind in [Kind::Task, Kind::Knowledge] {
            links.extend(
                self.existing(kind, content.ids(LINK))?.iter().map(|it| Mention::of(kind, it)),
            );
        }
        Ok(Message {
            id,
            team: team.field(crate::links::TITLE).unwrap_or_default(),
            from: name(content.field(FROM).unwrap_or_default()),
            machine: record
                .heads
                .iter()
                .map(|&at| self.view.name_of(self.replica.graph().author(at)))
                .collect(),
            to: if content.text(TO_EVERYONE).is_some() { EVERYONE.into() } else { names() },
            at: content.created,
            reply_to: content.field(REPLY_TO),
            thread: content.field(THREAD).unwrap_or(id),
            links,
            hops: content.field(HOPS).unwrap_or(0),
            status: receipts.iter().map(|(_, progress)| *progress).min().unwrap_or(Progress::Sent),
            receipts,
            body: record.content.body,
        })
    }
}

/// A message that has been found, and that is put into words only if it is wanted.
pub struct Awaited<'a> {
    reader: Reader<'a>,
    filed: Filed,
}

impl Awaited<'_> {
    /// Its id.
    pub fn id(&self) -> RecordId {
        self.filed.id
    }

    /// See [`Message::hops`].
    pub fn hops(&self) -> u32 {
        self.filed.record.content.field(HOPS).unwrap_or(0)
    }

    /// All of it.
    pub fn read(self) -> Result<Message, Error> {
        self.reader.to_message(self.filed)
    }
}

impl Desk<'_> {
    /// Sends a message to those who are members now.
    pub fn send(&mut self, outgoing: &Outgoing<'_>) -> Result<RecordId, Error> {
        let &Outgoing { team, from, to, body, .. } = outgoing;
        if body.trim().is_empty() {
            return Err(Invalid::Empty("message").into());
        } else if body.len() > limits::TEXT {
            return Err(
                Invalid::TooLong { what: "body", size: body.len(), limit: limits::TEXT }.into()
            );
        } else if outgoing.links.len() > limits::CHANGES {
            return Err(Invalid::TooMany.into());
        }
        let answered = outgoing.reply_to.map(|id| self.find(Kind::Message, id)).transpose()?;
        let earlier = answered.as_ref().map(|answered| &answered.record.content);
        if earlier.is_some_and(|earlier| earlier.field(TEAM) != Some(team.id)) {
            return Err(
                Invalid::Needs("a reply stays in the team of the message that it answers").into()
            );
        }

        let to_everyone = to.iter().any(|name| name.eq_ignore_ascii_case(EVERYONE));
        let others = team.members.iter().map(|member| member.id).filter(|id| *id != from.id);
        let mut recipients: Vec<_> = match earlier {
            _ if to_everyone => others.collect(),
            Some(earlier) if to.is_empty() && earlier.field(FROM) == Some(from.id) => {
                others.filter(|id| earlier.ids(TO).contains(id)).collect()
            }
            Some(earlier) if to.is_empty() => {
                others.filter(|id| earlier.field(FROM) == Some(*id)).collect()
            }
            _ if to.is_empty() => {
                return Err(
                    Invalid::Needs("a message needs a recipient: a member, or `all`").into()
                );
            }
            _ => to.iter().map(|name| Ok(team.member(name)?.id)).collect::<Result<_, Invalid>>()?,
        };
        recipients.sort();
        recipients.dedup();
        if recipients.is_empty() {
            return Err(Invalid::Needs("nobody whom it would go to is in the team").into());
        }

        let links =
            outgoing.links.iter().map(|name| self.task_or_note(name)).collect::<Result<_, _>>()?;
        let letter = Letter {
            nonce: self.random_id(),
            at: self.now,
            team: team.id,
            from: from.id,
            to: recipients,
            to_everyone,
            reply_to: answered.as_ref().map(|answered| answered.id),
            thread: answered.as_ref().map(|it| it.record.content.field(THREAD).unwrap_or(it.id)),
            links,
            hops: outgoing.hops,
            body: body.into(),
        };
        let id = letter.id();
        self.announce(Event::Message(letter.into()));
        Ok(id)
    }

    /// Notes how far some messages have got with one member.
    pub fn acknowledge(&mut self, member: RecordId, progress: Progress, messages: &[RecordId]) {
        for messages in messages.chunks(Receipt::MESSAGES) {
            self.announce(Event::Receipt(Receipt { member, progress, messages: messages.into() }));
        }
    }

    /// Notes that a person has read these messages, or all. Those that are not unread are passed over.
    pub fn mark_read(
        &mut self,
        team: &str,
        person: &str,
        ids: Option<&[RecordId]>,
    ) -> Result<(), Error> {
        let member = self.team(team)?.member(person)?.clone();
        if member.agent.is_some() {
            return Err(Invalid::Needs("only an agent itself can read its messages").into());
        }
        let mut unread = self.view.shelf(Kind::Message).with_any(Progress::Read.lacking(member.id));
        if let Some(ids) = ids {
            let named = self.existing(Kind::Message, ids.iter().copied())?;
            unread &= RoaringBitmap::from_iter(named.iter().map(|it| it.number));
        }
        let id = |number| Ok(self.view.numbered(Kind::Message, number)?.id);
        let ids: Vec<_> = unread.iter().map(id).collect::<Result<_, Error>>()?;
        self.acknowledge(member.id, Progress::Read, &ids);
        Ok(())
    }

    fn task_or_note(&self, name: &str) -> Result<RecordId, Error> {
        match (self.id(Kind::Task, name), self.id(Kind::Knowledge, name)) {
            (Ok(task), Ok(note)) => {
                let candidates = vec![task.to_string(), note.to_string()];
                Err(Invalid::Ambiguous { kind: Kind::Task, name: name.into(), candidates }.into())
            }
            (Err(Error::Invalid(Invalid::Unknown { .. })), Ok(note)) => Ok(note),
            (task, _) => task,
        }
    }
}

/// Whether each recipient has it is left to the fold.
pub(crate) fn facets(content: &Content) -> Vec<Facet> {
    let parties =
        [TEAM, FROM].into_iter().filter_map(|field| content.field(field)).chain(content.ids(TO));
    parties.map(Facet::Party).chain(content.field(THREAD).map(Facet::Parent)).collect()
}
