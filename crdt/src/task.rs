//! Tasks: what has to be done, by whom and when. Nothing is deleted: it is dropped.

mod change;
mod claim;
mod due;
mod list;
mod schedule;

use agents_log::blob::Blob;
use agents_shared::{Millis, RecordId};
use jiff::{SignedDuration, Timestamp, civil, tz::TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::{
    change::{Change, Outcome},
    claim::{Claim, LostClaim},
    due::{Due, DueError, Repeat, typed as typed_due},
    list::{Brief, Filter, Section},
};
use crate::{
    Error, Invalid, Reader, conflict,
    conflict::Conflict,
    links::{Detail, LINK, TITLE},
    patch::ON,
    record::{Content, Kind, Register},
    view::{Facet, Filed, Relation},
};

const STATUS: &str = "status";
const PRIORITY: &str = "priority";
const OWNER: &str = "owner";
const DUE: &str = "due";
/// Minutes ahead, or [`OFF`].
const REMIND: &str = "remind";
const REPEAT: &str = "repeat";
const STAGE: &str = "stage";
pub(crate) const REF: &str = "ref";
pub(crate) const PARENT: &str = "parent";
/// When it was done or dropped.
pub(crate) const CLOSED: &str = "closed";
/// The day that a monthly task returns to after a short month.
pub(crate) const MONTH_DAY: &str = "month_day";

pub(crate) const BLOCKED_BY: &str = "blocked_by";
pub(crate) const CLAIM: &str = "claim";
pub(crate) const STEP: &str = "step";
/// Apart from its step, so that ticking and rewording do not conflict.
pub(crate) const TICKED: &str = "ticked";
pub(crate) const LOG: &str = "log";
pub(crate) const DECISION: &str = "decision";
const ATTACHMENT: &str = "attachment";

const OFF: &str = "off";
/// How many minutes ahead a task that is due at a time is reminded of, unless it says otherwise.
const REMIND_DEFAULT: u32 = 15;
/// The time that a reminder counts from when only a day is given.
const MORNING: civil::Time = civil::time(9, 0, 0, 0);

words! {
    /// Where a task stands.
    #[derive(Default)]
    #[schemars(rename = "TaskStatus")]
    pub enum Status { #[default] Todo, Doing, Waiting, Done, Dropped }
}

words! {
    /// The most urgent sorts first.
    #[derive(Default)]
    pub enum Priority { Critical, High, #[default] #[serde(alias = "medium")] Normal, Low }
}

impl Status {
    /// Whether there is still something to do.
    pub fn is_open(self) -> bool {
        !matches!(self, Self::Done | Self::Dropped)
    }

    pub(crate) fn of(content: &Content) -> Self {
        content.field(STATUS).unwrap_or_default()
    }
}

/// A task as people see it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Task {
    /// Its id.
    pub id: RecordId,
    /// One line.
    pub title: String,
    /// Markdown.
    pub body: String,
    /// Where it stands.
    pub status: Status,
    /// How urgent it is.
    pub priority: Priority,
    /// Who has to move.
    pub owner: Option<String>,
    /// When it is due.
    pub due: Option<Due>,
    /// How many minutes before that it is reminded of.
    pub remind: Option<u32>,
    /// How it comes back once it is done.
    pub repeat: Option<Repeat>,
    /// Its project's name.
    pub project: Option<String>,
    /// A name of the user's own, such as a ticket number.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// Where it is in the user's own process.
    pub stage: Option<String>,
    /// In alphabetical order.
    pub labels: Vec<String>,
    /// The task that it is a part of.
    pub parent: Option<RecordId>,
    /// The tasks that must end before it.
    pub blocked_by: Vec<RecordId>,
    /// Whether any of those is open. One that is in a cycle with it does not count.
    pub blocked: bool,
    /// The relations in which it is part of a cycle.
    pub cycles: Vec<Relation>,
    /// Who is working on it.
    pub claim: Option<Claim>,
    /// Claims that were made on other machines at the same time, and lost.
    pub lost_claims: Vec<Claim>,
    /// Its checklist.
    pub steps: Vec<Step>,
    /// What happened, oldest first.
    pub log: Vec<Note>,
    /// What was decided, oldest first.
    pub decisions: Vec<Note>,
    /// Links, paths and files.
    pub attachments: Vec<Attachment>,
    /// The knowledge that it was linked to.
    pub links: Vec<RecordId>,
    /// What was set to different values on machines that had not seen each other's.
    pub conflicts: Vec<Conflict>,
    /// Names this state of it.
    pub revision: String,
    /// When it was added.
    pub created: Millis,
    /// When it was last changed.
    pub updated: Millis,
    /// When it was done or dropped.
    pub closed: Option<Millis>,
}

/// One item of a checklist.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// The same on every machine, which its place in the list need not be.
    pub id: String,
    /// What to do.
    pub text: String,
    /// Whether it is ticked.
    pub done: bool,
}

/// A dated line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "DatedLine")]
pub struct Note {
    /// When it was written.
    pub at: Millis,
    /// What it says.
    pub text: String,
}

/// Something that goes with a task.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Attachment {
    /// A link, a path, or the name of a file that travels with the task.
    pub target: String,
    /// What it is.
    pub caption: Option<String>,
    /// The start of a file's id.
    pub file: Option<String>,
}

impl Task {
    /// When to remind of it, for someone in `zone`.
    pub fn reminder(&self, zone: &TimeZone) -> Option<Timestamp> {
        let (due, ahead) = (self.due.as_ref()?, self.remind.filter(|_| self.status.is_open())?);
        let due =
            due.instant().or_else(|| zone.to_timestamp(due.day().to_datetime(MORNING)).ok())?;
        due.checked_sub(SignedDuration::from_mins(ahead.into())).ok()
    }

    /// Drops the parts that may be long, for a list that shows none of them.
    pub fn abridged(self) -> Self {
        Self { body: String::new(), log: Vec::new(), decisions: Vec::new(), ..self }
    }
}

impl Reader<'_> {
    /// A task, if it is here.
    pub fn task(&self, id: RecordId) -> Result<Option<Task>, Error> {
        self.view.record(Kind::Task, id)?.map(|filed| self.to_task(filed)).transpose()
    }

    /// The task that `name` stands for, now or at an earlier revision.
    pub fn task_detail(&self, name: &str, revision: Option<&str>) -> Result<Detail<Task>, Error> {
        let filed = self.find_at(Kind::Task, name, revision)?;
        Ok(self.detail(Kind::Task, &filed)?.of(self.to_task(filed)?))
    }

    /// A file that is attached to a task, by its name or the start of its id.
    pub fn attached_file(&self, task: &str, file: &str) -> Result<(String, Blob), Error> {
        let content = self.find(Kind::Task, task)?.record.content;
        let (blob, name) = find_file(&content, file)?;
        Ok((name.into(), blob.clone()))
    }

    fn to_task(self, filed: Filed) -> Result<Task, Error> {
        let (id, content) = (filed.id, &filed.record.content);
        let status = Status::of(content);
        let (claim, lost_claims) = self.claims(content);
        let in_cycle = |relation: &Relation| self.view.web(*relation).loop_of(id).is_some();
        let reference = content.text(REF).map(|name| self.distinct(Kind::Task, &filed, name));
        Ok(Task {
            id,
            title: content.field(TITLE).unwrap_or_default(),
            status,
            priority: content.field(PRIORITY).unwrap_or_default(),
            owner: content.field(OWNER),
            due: content.field(DUE),
            remind: reminder(content),
            repeat: content.field(REPEAT),
            project: self.project_name(content)?,
            reference: reference.transpose()?,
            stage: content.field(STAGE),
            labels: content.labels().map(str::to_owned).collect(),
            parent: content.field(PARENT),
            blocked_by: content.ids(BLOCKED_BY),
            blocked: self.is_blocked(&filed)?,
            cycles: [Relation::BlockedBy, Relation::Parent].into_iter().filter(in_cycle).collect(),
            claim,
            lost_claims,
            steps: steps(content),
            log: notes(content, LOG),
            decisions: notes(content, DECISION),
            attachments: attachments(content),
            links: content.ids(LINK),
            conflicts: conflict::of(content),
            revision: content.revision.to_string(),
            created: content.created,
            updated: content.updated,
            closed: content.field(CLOSED).filter(|_| !status.is_open()),
            body: filed.record.content.body,
        })
    }

    /// Tasks in a cycle would wait for each other for ever, and so vanish from what is ready.
    fn is_blocked(&self, task: &Filed) -> Result<bool, Error> {
        let web = self.view.web(Relation::BlockedBy);
        let Some(cycle) = web.loop_of(task.id) else {
            return Ok(self.view.shelf(Kind::Task).with(&Facet::Blocked).contains(task.number));
        };
        for blocker in web.targets(task.id).filter(|&it| web.loop_of(it) != Some(cycle)) {
            if self.view.is_open(Kind::Task, blocker)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

pub(crate) fn facets(content: &Content) -> Vec<Facet> {
    let status = Status::of(content);
    let text = |field, facet| content.text(field).map(|text| Facet::text(facet, text));
    let facets = [
        Some(Facet::Status(status)),
        Some(Facet::Priority(content.field(PRIORITY).unwrap_or_default())),
        status.is_open().then_some(Facet::Open),
        text(OWNER, Facet::Owner),
        text(STAGE, Facet::Stage),
        text(REF, Facet::Name),
        content.field(PARENT).map(Facet::Parent),
        content.field(DUE).map(|due: Due| Facet::Due(due.day())),
        reminder(content).map(|_| Facet::Reminds),
        claim::is_held(content).then_some(Facet::Claimed),
        claim::is_contested(content).then_some(Facet::Contested),
    ];
    facets.into_iter().flatten().collect()
}

/// The words of a task that are outside its title and body.
pub(crate) fn lines(content: &Content) -> impl Iterator<Item = String> {
    let notes = notes(content, LOG).into_iter().chain(notes(content, DECISION));
    let attachments = attachments(content).into_iter().flat_map(|it| [Some(it.target), it.caption]);
    let steps = steps(content).into_iter().map(|step| step.text);
    steps.chain(notes.map(|note| note.text)).chain(attachments.flatten())
}

fn reminder(content: &Content) -> Option<u32> {
    let due: Due = content.field(DUE)?;
    match content.text(REMIND) {
        Some(minutes) => minutes.parse().ok(),
        None => due.instant().map(|_| REMIND_DEFAULT),
    }
}

fn steps(content: &Content) -> Vec<Step> {
    let step = |(id, text): (&str, &str)| Step {
        id: id.into(),
        text: text.into(),
        done: content.get(&Register::item(TICKED, id)).is_some(),
    };
    content.items(STEP).map(step).collect()
}

fn notes(content: &Content, list: &str) -> Vec<Note> {
    let note = |(_, value): (_, &str)| {
        let (at, text) = value.split_once(' ')?;
        Some(Note { at: at.parse().ok()?, text: text.into() })
    };
    let mut notes: Vec<_> = content.items(list).filter_map(note).collect();
    notes.sort_by_key(|note| note.at);
    notes
}

fn attachments(content: &Content) -> Vec<Attachment> {
    let references = content.items(ATTACHMENT).map(|(target, caption)| Attachment {
        target: target.into(),
        caption: (caption != ON).then(|| caption.into()),
        file: None,
    });
    let files = files(content).map(|(blob, name)| Attachment {
        target: name.into(),
        caption: None,
        file: Some(blob.id.short()),
    });
    references.chain(files).collect()
}

fn files(content: &Content) -> impl Iterator<Item = (&Blob, &str)> {
    content.values().filter_map(|(register, name)| match register {
        Register::File(blob) => Some((&**blob, name)),
        _ => None,
    })
}

fn find_file<'a>(content: &'a Content, wanted: &str) -> Result<(&'a Blob, &'a str), Invalid> {
    let mut found =
        files(content).filter(|(blob, name)| *name == wanted || blob.id.short() == wanted);
    match (found.next(), found.next()) {
        (Some(file), None) => Ok(file),
        (None, _) => Err(Invalid::Lacks("attachment", wanted.into())),
        _ => Err(Invalid::Needs(
            "several files have that name, so give the id that is shown beside it",
        )),
    }
}
