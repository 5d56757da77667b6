//! One look at the view: what to say now, and when to look again.

use std::{cmp::Reverse, collections::BTreeMap};

use agents_api::{
    Result,
    notice::{Notice, View},
};
use agents_crdt::{
    Error, Reader,
    task::{Brief, Due, Filter, Task},
};
use agents_shared::{RecordId, limits};
use jiff::{
    SignedDuration, Timestamp, ToSpan, ZonedDateTime,
    civil::{Date, Time},
};

use super::{
    fired::{Fired, Occasion},
    jobs::{JobWatch, TOPICS},
};
use crate::node::Node;

/// The headings for one notice of a kind and for many, and the view that they lead to.
pub(super) type Topic = (&'static str, &'static str, View);

/// More notices of one kind than this become one summary.
const HEAP: usize = 3;
/// Tasks that a summary or a brief names.
const NAMED: usize = 5;
/// By how many days a due day, which is in a zone of its own, may differ from the day here.
const ZONE_SLACK: i64 = 2;
const DAYS_AHEAD: i64 = (limits::REMINDER / limits::DAY) as i64 + ZONE_SLACK + 1;
/// A round sees only some days ahead, so another must follow.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(1);

pub(super) struct Round {
    /// To be recorded before any notice is shown.
    pub(super) occasions: Vec<Occasion>,
    pub(super) notices: Vec<Notice>,
    pub(super) next: Timestamp,
}

impl Round {
    pub(super) fn gather(
        node: &Node,
        fired: &Fired,
        jobs: &mut JobWatch,
        briefs: &[Time],
        now: &ZonedDateTime,
    ) -> Result<Self> {
        let next = now.timestamp().checked_add(LONGEST_WAIT)?;
        let mut round = Self { occasions: Vec::new(), notices: Vec::new(), next };
        round.reminders(node, fired, now)?;
        round.brief(node, fired, briefs, now)?;
        round.lost_claims(node, fired)?;
        let mut ripe = jobs.gather(node, fired, |occasion| round.has_come(occasion, now))?;
        for topic in TOPICS {
            let of_topic = ripe.extract_if(.., |(its, ..)| *its == topic);
            round.tell(of_topic.map(|(_, occasion, line)| (occasion, line)).collect(), topic);
        }
        Ok(round)
    }

    fn reminders(&mut self, node: &Node, fired: &Fired, now: &ZonedDateTime) -> Result<()> {
        // By id, since a task that is edited between two reads may turn up in both.
        let mut ripe = BTreeMap::<RecordId, (Occasion, String)>::new();
        for filter in days_to_search(fired, now) {
            read(node, |reader| {
                for task in reader.tasks(&filter)? {
                    let task = task?;
                    let (Some(at), Some(due)) = (task.reminder(now.time_zone()), &task.due) else {
                        continue;
                    };
                    // The same instant in another zone is no change.
                    let when = due.instant().map_or(due.to_string(), |instant| instant.to_string());
                    let occasion = Occasion::new(at, &("reminder", task.id, when, task.remind));
                    if self.has_come(&occasion, now) && !fired.has(&occasion) {
                        ripe.insert(task.id, (occasion, line(&task, now)));
                    }
                }
                Ok(())
            })?;
        }
        let mut ripe: Vec<_> = ripe.into_values().collect();
        ripe.sort_by_key(|(occasion, _)| Reverse(occasion.at));
        self.tell(ripe, ("Reminder", "reminders", View::Tasks));
        Ok(())
    }

    /// A time at which there was nothing to say is used up too, and missed ones make one brief.
    fn brief(
        &mut self,
        node: &Node,
        fired: &Fired,
        times: &[Time],
        now: &ZonedDateTime,
    ) -> Result<()> {
        let (today, mut ripe) = (now.date(), Vec::new());
        for day in [today, today.tomorrow()?] {
            for wall in times.iter().map(|time| day.to_datetime(*time)) {
                let occasion = Occasion::new(now.time_zone().to_timestamp(wall)?, &("brief", wall));
                if self.has_come(&occasion, now) && !fired.has(&occasion) {
                    ripe.push(occasion);
                }
            }
        }
        if !ripe.is_empty() {
            let brief = read(node, |reader| reader.brief(today, &Filter::default()))?;
            self.notices.extend(outline(&brief, now));
            self.occasions.extend(ripe);
        }
        Ok(())
    }

    fn lost_claims(&mut self, node: &Node, fired: &Fired) -> Result<()> {
        let mut ripe = Vec::new();
        for claim in read(node, |reader| reader.lost_claims())? {
            let (task, lost) = (claim.task.id, &claim.lost);
            let end =
                Timestamp::from_millisecond(lost.until.cast_signed()).unwrap_or(Timestamp::MAX);
            let occasion = Occasion::new(end, &("lost claim", task, &lost.by, lost.until));
            if !fired.has(&occasion) {
                ripe.push((occasion, claim.to_string()));
            }
        }
        self.tell(ripe, ("Lost claim", "lost claims", View::Tasks));
        Ok(())
    }

    /// If it has not, the next round will be in time for it.
    fn has_come(&mut self, occasion: &Occasion, now: &ZonedDateTime) -> bool {
        let has_come = occasion.at <= now.timestamp();
        if !has_come {
            self.next = self.next.min(occasion.at);
        }
        has_come
    }

    fn tell(&mut self, ripe: Vec<(Occasion, String)>, (one, many, view): Topic) {
        let (occasions, mut lines): (Vec<_>, Vec<_>) = ripe.into_iter().unzip();
        let count = lines.len();
        self.occasions.extend(occasions);
        if count <= HEAP {
            let notice = |line| Notice { heading: one.into(), lines: vec![line], view };
            return self.notices.extend(lines.into_iter().map(notice));
        }
        lines.truncate(NAMED);
        lines.extend((count > NAMED).then(|| format!("and {} more", count - NAMED)));
        self.notices.push(Notice { heading: format!("{count} {many}"), lines, view });
    }
}

fn read<T>(
    node: &Node,
    mut query: impl FnMut(Reader<'_>) -> std::result::Result<T, Error>,
) -> Result<T> {
    node.read(|ledger, replica| query(ledger.reader(replica, agents_log::now())))
}

/// The distant past, then a day at a time, so that writers get their turn in between.
fn days_to_search(fired: &Fired, now: &ZonedDateTime) -> impl Iterator<Item = Filter> {
    let today = now.date();
    let day = move |offset: i64| today.saturating_add(offset.days());
    let earliest = fired.settled().map_or(Date::MIN, |settled| {
        now.time_zone().to_datetime(settled).date().saturating_sub(ZONE_SLACK.days())
    });
    let past = (earliest, day(-DAYS_AHEAD - 1));
    let near = (-DAYS_AHEAD..=DAYS_AHEAD).map(move |offset| (day(offset), day(offset)));
    [past].into_iter().chain(near).filter(move |(_, to)| *to >= earliest).map(|(from, to)| Filter {
        reminding: true,
        due_from: Some(from),
        due_to: Some(to),
        ..Filter::default()
    })
}

/// The counts and the most pressing tasks, unless there are none.
fn outline(brief: &Brief, now: &ZonedDateTime) -> Option<Notice> {
    let sections = brief.sections().into_iter().filter(|(_, section)| section.total > 0);
    let counts = sections.clone().map(|(name, it)| format!("{} {}", it.total, name.to_lowercase()));
    let tasks = sections.flat_map(|(_, section)| &section.tasks).take(NAMED);
    let lines: Vec<_> = tasks.map(|task| line(task, now)).collect();
    let heading = format!("Brief: {}", counts.collect::<Vec<_>>().join(", "));
    (!lines.is_empty()).then_some(Notice { heading, lines, view: View::Tasks })
}

/// `Call the bank (3f9a21c0, due 14:00)`
fn line(task: &Task, now: &ZonedDateTime) -> String {
    let due = task.due.as_ref().map(|due| format!(", due {}", local(due, now))).unwrap_or_default();
    format!("{} ({}{due})", task.title, task.id.short())
}

fn local(due: &Due, now: &ZonedDateTime) -> String {
    match due.instant().map(|instant| now.time_zone().to_datetime(instant)) {
        Some(wall) if wall.date() == now.date() => wall.strftime("%H:%M").to_string(),
        Some(wall) => wall.strftime("%a %-d %b %H:%M").to_string(),
        None if due.day() == now.date() => "today".into(),
        None => due.day().strftime("%a %-d %b").to_string(),
    }
}
