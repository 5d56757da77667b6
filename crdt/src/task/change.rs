//! Adding and changing tasks.

use agents_log::blob::Blob;
use agents_shared::{RecordId, limits};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ATTACHMENT, BLOCKED_BY, CLOSED, DECISION, LOG, OWNER, PARENT, PRIORITY, Priority, REF, REPEAT,
    STAGE, STATUS, STEP, Status, TICKED, Task, claim, find_file, schedule::successor, steps,
};
use crate::{
    Desk, Error, Invalid, Reader, Target,
    links::{LINK, Mention, TITLE},
    patch::{ON, Patch, line},
    project::PROJECT,
    record::{Content, Kind, Register},
    view::Relation,
};

const TOO_LARGE: &str =
    "a task that repeats can have up to 1,000 steps, labels and attachments, and 2 MiB in all";

/// What to set on a task. Whatever is left out stays as it is, and `none` clears a field.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "TaskChange")]
#[serde(default)]
#[allow(
    missing_docs,
    reason = "agents pay for each word here, so only what a name leaves open is said"
)]
pub struct Change {
    pub title: Option<String>,
    /// Markdown
    pub body: Option<String>,
    pub status: Option<Status>,
    pub priority: Option<Priority>,
    /// Who has to move
    pub owner: Option<String>,
    /// Like fri 14:00, or ISO
    pub due: Option<String>,
    /// Ahead, like 30m
    pub remind: Option<String>,
    /// daily, weekdays, weekly or monthly
    pub repeat: Option<String>,
    pub project: Option<String>,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub stage: Option<String>,
    pub parent: Option<String>,
    pub label: Vec<String>,
    pub unlabel: Vec<String>,
    pub blocked_by: Vec<String>,
    pub unblock: Vec<String>,
    /// Steps to add
    pub steps: Vec<String>,
    /// Step numbers or ids
    pub check: Vec<String>,
    pub uncheck: Vec<String>,
    pub remove_steps: Vec<String>,
    /// A dated line on what happened
    pub log: Option<String>,
    /// A dated line on what was decided
    pub decision: Option<String>,
    /// URLs or paths
    pub attach: Vec<String>,
    pub caption: Option<String>,
    pub detach: Vec<String>,
    /// Ids of notes
    pub link: Vec<String>,
    pub unlink: Vec<String>,
}

/// A task after a change, and what followed from that.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    /// The task.
    #[serde(flatten)]
    pub task: Task,
    /// If it is done or dropped, the tasks that waited for it and now wait for nothing.
    pub unblocked: Vec<Mention>,
    /// If it repeats and is done, its next occurrence.
    pub next: Option<Box<Task>>,
}

impl Reader<'_> {
    /// What to tell someone who has just changed a task.
    pub fn outcome(&self, id: RecordId) -> Result<Outcome, Error> {
        let unknown = || Invalid::Unknown { kind: Kind::Task, name: id.to_string() };
        let task = self.task(id)?.ok_or_else(unknown)?;
        let (mut unblocked, mut next) = (Vec::new(), None);
        if !task.status.is_open() {
            let mut waiting =
                self.existing(Kind::Task, self.view.web(Relation::BlockedBy).sources(id))?;
            waiting.sort_by_key(|filed| (filed.record.content.created, filed.id));
            for filed in waiting {
                unblocked
                    .extend((!self.is_blocked(&filed)?).then(|| Mention::of(Kind::Task, &filed)));
            }
            next = self.task(successor(id))?.map(Box::new);
        }
        Ok(Outcome { task, unblocked, next })
    }
}

impl Desk<'_> {
    /// Adds a task. Unless it says otherwise, it goes to its parent's project or else the folder's.
    pub fn add_task(&mut self, change: &Change) -> Result<RecordId, Error> {
        let mut patch = Patch::creating(Kind::Task, self.random_id());
        patch.set_body(change.body.as_ref());
        if change.project.is_none() {
            let project = match change.parent.as_deref().filter(|it| !crate::patch::means_none(it))
            {
                Some(parent) => self.find(Kind::Task, parent)?.record.content.field(PROJECT),
                None => self.adopt_project()?,
            };
            patch.set(PROJECT, project);
        }
        self.change_task(patch, change)
    }

    /// Changes a task.
    pub fn edit_task(&mut self, target: &Target, change: &Change) -> Result<RecordId, Error> {
        let patch = self.revise(Kind::Task, target, &change.body)?;
        self.change_task(patch, change)
    }

    /// Attaches a file that has been stored as a blob.
    pub fn attach_file(&mut self, task: &str, name: &str, blob: Blob) -> Result<RecordId, Error> {
        let mut patch = self.open(Kind::Task, task)?;
        patch.write(Register::File(blob.into()), Some(line("file name", name, limits::TITLE)?));
        self.draft(patch)
    }

    fn change_task(&mut self, mut patch: Patch, change: &Change) -> Result<RecordId, Error> {
        patch.required(TITLE, &change.title, limits::TITLE)?;
        patch.set(STATUS, change.status);
        patch.set(PRIORITY, change.priority);
        for (field, typed) in
            [(OWNER, &change.owner), (REF, &change.reference), (STAGE, &change.stage)]
        {
            patch.text(field, typed, limits::NAME)?;
        }
        patch.toggle_labels(&change.label, &change.unlabel)?;
        patch.typed(PROJECT, &change.project, |name| self.choose_project(name))?;
        self.schedule(&mut patch, change)?;
        self.relate(&mut patch, change)?;
        self.itemise(&mut patch, change)?;
        attach(&mut patch, change)?;

        let before = Status::of(&patch.latest);
        let after = change.status.unwrap_or(before);
        self.keep_ref_unique(&patch, before, after)?;
        if before.is_open() && !after.is_open() {
            patch.set(CLOSED, Some(self.now));
        }
        if !before.is_open() && after.is_open() {
            claim::end_all(&mut patch);
        }
        let finishes = before != Status::Done && after == Status::Done;
        if patch.value(REPEAT).is_some()
            && let Some(next) = self.next_occurrence(patch.id, &patch.after())?
        {
            // A task that grows too large to come back is refused now, and not when it is finished.
            match finishes {
                true => _ = self.draft(next)?,
                false => _ = next.finish().map_err(|_| Invalid::Needs(TOO_LARGE))?,
            }
        }
        self.draft(patch)
    }

    fn relate(&self, patch: &mut Patch, change: &Change) -> Result<(), Error> {
        let id = patch.id;
        let target = |relation, name: &str| -> Result<_, Error> {
            let target = self.id(Kind::Task, name)?;
            match self.view.web(relation).would_loop(id, target) {
                true => Err(Invalid::Loop(relation, target.short()).into()),
                false => Ok(target),
            }
        };
        patch.typed(PARENT, &change.parent, |name| target(Relation::Parent, name))?;
        let blockers = change.blocked_by.iter().map(|name| target(Relation::BlockedBy, name));
        self.toggle_ids(patch, BLOCKED_BY, Kind::Task, blockers, &change.unblock)?;
        let notes = change.link.iter().map(|name| self.id(Kind::Knowledge, name));
        self.toggle_ids(patch, LINK, Kind::Knowledge, notes, &change.unlink)
    }

    fn toggle_ids(
        &self,
        patch: &mut Patch,
        list: &str,
        kind: Kind,
        on: impl Iterator<Item = Result<RecordId, Error>>,
        off: &[String],
    ) -> Result<(), Error> {
        // What was erased can no longer be looked up, but is still in the list.
        let listed = |name: &String| {
            let mut listed =
                patch.latest.ids(list).into_iter().filter(|id| id.to_string().starts_with(name));
            listed.next().filter(|_| listed.next().is_none())
        };
        let off =
            off.iter().map(|name| self.id(kind, name).or_else(|error| listed(name).ok_or(error)));
        let (on, off) = (on.collect::<Result<Vec<_>, _>>()?, off.collect::<Result<Vec<_>, _>>()?);
        let item = |id| Register::item(list, id);
        Ok(patch.toggle(on.into_iter().map(item), off.into_iter().map(item))?)
    }

    /// Steps and dated lines.
    fn itemise(&mut self, patch: &mut Patch, change: &Change) -> Result<(), Invalid> {
        let known = steps(patch.seen());
        let registers = |list, names: &[String]| -> Result<Vec<_>, Invalid> {
            let register = |name: &String| {
                let numbered =
                    name.parse().ok().and_then(|it: usize| known.get(it.checked_sub(1)?));
                let step =
                    numbered.or_else(|| known.iter().find(|it| it.id == *name || it.text == *name));
                Ok(Register::item(
                    list,
                    &step.ok_or_else(|| Invalid::Lacks("step", name.clone()))?.id,
                ))
            };
            names.iter().map(register).collect()
        };
        patch.toggle(registers(TICKED, &change.check)?, registers(TICKED, &change.uncheck)?)?;
        patch.toggle([], registers(STEP, &change.remove_steps)?)?;

        for (earlier, text) in change.steps.iter().enumerate() {
            let step = self.next_item(&patch.latest, STEP, earlier);
            patch.write(step, Some(line("step", text, limits::TITLE)?));
        }
        for (list, text) in [(LOG, &change.log), (DECISION, &change.decision)] {
            if let Some(text) = text {
                let dated = format!("{} {}", self.now, line(list, text, limits::NOTE)?);
                patch.write(self.next_item(&patch.latest, list, 0), Some(dated));
            }
        }
        Ok(())
    }

    /// A register that sorts after the list's items, and that no other machine picks too.
    fn next_item(&mut self, content: &Content, list: &str, skip: usize) -> Register {
        let place = |(key, _): (&str, _)| key.split_once('-')?.0.parse::<u32>().ok();
        let last = content.items(list).filter_map(place).max().unwrap_or(0) as usize;
        Register::item(list, format!("{:06}-{}", last + skip + 1, self.random_id().short()))
    }

    fn keep_ref_unique(&self, patch: &Patch, before: Status, after: Status) -> Result<(), Error> {
        let is_new = patch.touches(REF) || patch.touches(PROJECT) || before == Status::Dropped;
        let Some(name) = patch.value(REF).filter(|_| is_new && after != Status::Dropped) else {
            return Ok(());
        };
        let project = patch.value(PROJECT).and_then(|id| id.parse().ok());
        let holders = self.read(Kind::Task, self.named(Kind::Task, name, project)?)?;
        match holders.iter().find(|holder| holder.id != patch.id) {
            Some(holder) => {
                Err(Invalid::Taken { what: REF, name: name.into(), by: holder.id.short() }.into())
            }
            None => Ok(()),
        }
    }
}

fn attach(patch: &mut Patch, change: &Change) -> Result<(), Invalid> {
    let caption = change.caption.as_deref().map(|text| line("caption", text, limits::TITLE));
    let caption = caption.transpose()?.unwrap_or(ON);
    for target in &change.attach {
        patch.write(
            Register::item(ATTACHMENT, line(ATTACHMENT, target, limits::TITLE)?),
            Some(caption),
        );
    }
    for target in &change.detach {
        let mut register = Register::item(ATTACHMENT, target.trim());
        if patch.latest.get(&register).is_none() {
            register = Register::File(find_file(&patch.latest, target)?.0.clone().into());
        }
        patch.toggle([], [register])?;
    }
    Ok(())
}
