//! Lists of tasks: filtered, ready, and the day's brief.

use jiff::{ToSpan, civil::Date};
use roaring::{MultiOps, RoaringBitmap};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Priority, Status, Task};
use crate::{
    Error, Reader, Span, Window,
    record::Kind,
    view::{Facet, Relation},
};

/// Tasks in one section of a brief.
const SECTION: usize = 10;

/// Which tasks to list. A task must meet all of it.
#[derive(Debug, Default, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "TaskFilter")]
#[serde(default)]
#[allow(
    missing_docs,
    reason = "agents pay for each word here, so only what a name leaves open is said"
)]
pub struct Filter {
    /// Only unblocked and unclaimed, by priority
    pub ready: bool,
    /// Also done and dropped
    pub all: bool,
    pub status: Option<Status>,
    pub priority: Option<Priority>,
    /// A name, or . for this one
    pub project: Option<String>,
    pub owner: Option<String>,
    pub stage: Option<String>,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub parent: Option<String>,
    pub labels: Vec<String>,
    pub blocked: bool,
    /// YYYY-MM-DD
    #[schemars(with = "Option<String>")]
    pub due_from: Option<Date>,
    /// YYYY-MM-DD
    #[schemars(with = "Option<String>")]
    pub due_to: Option<Date>,
    /// Only those that have a reminder.
    #[schemars(skip)]
    pub reminding: bool,
}

/// What needs attention on one day.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Brief {
    /// The day.
    pub day: Date,
    /// Due before it, the longest overdue first.
    pub overdue: Section,
    /// Due on it.
    pub today: Section,
    /// Due in the week after it.
    pub upcoming: Section,
    /// Being worked on, and in none of the above.
    pub doing: Section,
    /// Held up, and in none of the above.
    pub waiting: Section,
    /// Ready, and in none of the above.
    pub ready: Section,
}

/// The first of some tasks.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Section {
    /// How many there are in all.
    pub total: u64,
    /// The first ten, abridged.
    pub tasks: Vec<Task>,
}

impl Brief {
    /// Each section under its name.
    pub fn sections(&self) -> [(&'static str, &Section); 6] {
        let Self { overdue, today, upcoming, doing, waiting, ready, .. } = self;
        [
            ("Overdue", overdue),
            ("Due today", today),
            ("Due within a week", upcoming),
            ("Doing", doing),
            ("Waiting", waiting),
            ("Ready", ready),
        ]
    }
}

impl<'a> Reader<'a> {
    /// Tasks, oldest first. Those that are ready come by priority first.
    pub fn tasks(
        &self,
        filter: &Filter,
    ) -> Result<impl Iterator<Item = Result<Task, Error>> + use<'a>, Error> {
        let found = self.matching(filter)?;
        Ok(self.in_turn(if filter.ready {
            self.by_priority(&self.ready(&found)?)
        } else {
            vec![found]
        }))
    }

    /// Some tasks, abridged, of a list that goes by priority.
    pub fn task_window(&self, filter: &Filter, span: Span) -> Result<Window<Task>, Error> {
        let found = self.matching(filter)?;
        let groups = self.by_priority(&if filter.ready { self.ready(&found)? } else { found });
        self.window(Kind::Task, &groups, span, |filed| Ok(self.to_task(filed)?.abridged()))
    }

    /// All tasks, oldest first.
    pub fn all_tasks(&self) -> impl Iterator<Item = Result<Task, Error>> + use<'a> {
        self.in_turn(vec![self.view.shelf(Kind::Task).all()])
    }

    /// The brief for `day`, among the tasks that `filter` lets through.
    pub fn brief(&self, day: Date, filter: &Filter) -> Result<Brief, Error> {
        let (shelf, mut left) = (self.view.shelf(Kind::Task), self.matching(filter)?);
        let ready = self.ready(&left)?;
        let mut section = |mut groups: Vec<RoaringBitmap>| -> Result<_, Error> {
            groups.iter_mut().for_each(|group| *group &= &left);
            groups.iter().for_each(|group| left -= group);
            let total = groups.iter().map(RoaringBitmap::len).sum();
            let tasks = self.in_turn(groups).take(SECTION).map(|task| task.map(Task::abridged));
            Ok(Section { total, tasks: tasks.collect::<Result<_, _>>()? })
        };
        let days = |from, to| self.due_between(from, to).cloned().collect();
        let after = |days: i64| day.saturating_add(days.days());
        let status = |status| self.by_priority(&shelf.with(&Facet::Status(status)));
        Ok(Brief {
            day,
            overdue: section(days(Date::MIN, after(-1)))?,
            today: section(days(day, day))?,
            upcoming: section(days(after(1), after(7)))?,
            doing: section(status(Status::Doing))?,
            waiting: section(status(Status::Waiting))?,
            ready: section(self.by_priority(&ready))?,
        })
    }

    fn in_turn(
        self,
        groups: Vec<RoaringBitmap>,
    ) -> impl Iterator<Item = Result<Task, Error>> + use<'a> {
        let records =
            groups.into_iter().flat_map(move |group| self.view.records(Kind::Task, group));
        records.map(move |filed| self.to_task(filed?))
    }

    fn matching(&self, filter: &Filter) -> Result<RoaringBitmap, Error> {
        let text =
            |facet, text: &Option<String>| text.as_ref().map(|text| Facet::text(facet, text));
        let parent = filter.parent.as_ref().map(|name| self.id(Kind::Task, name)).transpose()?;
        let facets = [
            (!filter.all && filter.status.is_none()).then_some(Facet::Open),
            filter.status.map(Facet::Status),
            filter.priority.map(Facet::Priority),
            text(Facet::Owner, &filter.owner),
            text(Facet::Stage, &filter.stage),
            text(Facet::Name, &filter.reference),
            parent.map(Facet::Parent),
            filter.blocked.then_some(Facet::Blocked),
            filter.reminding.then_some(Facet::Reminds),
        ];
        let labels = filter.labels.iter().map(|label| Facet::text(Facet::Label, label));
        let mut found =
            self.view.shelf(Kind::Task).with_all(facets.into_iter().flatten().chain(labels));
        if let Some(project) = &filter.project {
            found &= self.in_project(Kind::Task, project)?;
        }
        if filter.due_from.or(filter.due_to).is_some() {
            let (from, to) =
                (filter.due_from.unwrap_or(Date::MIN), filter.due_to.unwrap_or(Date::MAX));
            found &= self.due_between(from, to).union();
        }
        Ok(found)
    }

    /// Those that nobody is at and that wait for nothing. One whose claim ran out is ready again.
    fn ready(&self, among: &RoaringBitmap) -> Result<RoaringBitmap, Error> {
        let shelf = self.view.shelf(Kind::Task);
        let (todo, doing) = (Facet::Status(Status::Todo), Facet::Status(Status::Doing));
        let claimed = among & &*shelf.with(&Facet::Claimed) & shelf.with_any([todo.clone(), doing]);
        let mut ready = (among & &*shelf.with(&todo)) | &claimed;
        for number in claimed {
            if self.claims(&self.view.numbered(Kind::Task, number)?.record.content).0.is_some() {
                ready.remove(number);
            }
        }
        let mut blocked = shelf.with(&Facet::Blocked).into_owned();
        for filed in
            self.existing(Kind::Task, self.view.web(Relation::BlockedBy).loops().keys().copied())?
        {
            if !self.is_blocked(&filed)? {
                blocked.remove(filed.number);
            }
        }
        Ok(ready - blocked)
    }

    fn by_priority(&self, tasks: &RoaringBitmap) -> Vec<RoaringBitmap> {
        let shelf = self.view.shelf(Kind::Task);
        Priority::VARIANTS.iter().map(|&it| tasks & &*shelf.with(&Facet::Priority(it))).collect()
    }

    /// The tasks of each day from one to another, both included.
    fn due_between(
        &self,
        from: Date,
        to: Date,
    ) -> impl Iterator<Item = &'a RoaringBitmap> + use<'a> {
        let days = self.view.shelf(Kind::Task).facets_from(Facet::Due(from));
        days.take_while(move |(facet, _)| **facet <= Facet::Due(to)).map(|(_, tasks)| tasks)
    }
}
