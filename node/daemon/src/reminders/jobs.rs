//! What there is to say about the owner's jobs: one asks, waits for a signature, or has ended.

use std::collections::BTreeSet;

use agents_api::{Result, job::describe, notice, request};
use agents_crdt::{
    job::{Attempts, Cause, Status, Step},
    view::{News, View},
};
use agents_log::trust::Roster;
use agents_shared::{EntryId, Millis, limits, text};
use jiff::Timestamp;

use super::{
    fired::{Fired, Occasion},
    round::Topic,
};
use crate::{
    node::Node,
    stored::{Membership, Stored},
};

/// How long a proposal is left to be signed by whoever made it: on another machine, and on this one.
const GRACE: [Millis; 2] = [10_000, limits::MINUTE];
/// How far another machine's clock may be ahead.
const SKEW: Millis = 60 * limits::MINUTE;
/// Characters of a job's prompt or command that name it.
const TITLE: usize = 50;

pub(super) const TOPICS: [Topic; 3] = [ASKS, WAITS, ENDED];
const ASKS: Topic = ("A job asks", "requests from jobs", notice::View::Waiting);
const WAITS: Topic =
    ("A job waits for your signature", "jobs wait for your signature", notice::View::Waiting);
const ENDED: Topic = ("A job has ended", "jobs have ended", notice::View::Jobs);

pub(super) struct JobWatch {
    /// What ended before this machine was set up is history.
    joined_at: Millis,
    /// What turned out to be no news, so that its job is read only once.
    passed: BTreeSet<EntryId>,
}

impl JobWatch {
    pub(super) fn new(node: &Node) -> Result<Self> {
        let joined =
            Timestamp::try_from(fs_err::metadata(Membership::path(&node.home))?.modified()?)?;
        Ok(Self { joined_at: joined.as_millisecond().cast_unsigned(), passed: BTreeSet::new() })
    }

    /// What to say now. `has_come` is asked about each occasion that is still to be told.
    pub(super) fn gather(
        &mut self,
        node: &Node,
        fired: &Fired,
        mut has_come: impl FnMut(&Occasion) -> bool,
    ) -> Result<Vec<(Topic, Occasion, String)>> {
        let (now, own) = (agents_log::now(), node.own_machines());
        node.read(|ledger, replica| {
            let (view, mut ripe) = (&ledger.view, Vec::new());
            for news in view.news(now.saturating_sub(limits::JOB_EXPIRY)..=now + SKEW) {
                let news = news?;
                let grace = news.proposer.map(|by| GRACE[usize::from(by == node.here.node)]);
                let at = Timestamp::from_millisecond((news.at + grace.unwrap_or(0)).cast_signed());
                let occasion = Occasion::new(at.unwrap_or(Timestamp::MAX), &("job", news.entry));
                if self.passed.contains(&news.entry)
                    || fired.has(&occasion)
                    || (grace.is_some() && !has_come(&occasion))
                {
                    continue;
                }
                let attempts = view.attempts(news.job)?;
                let attempts = attempts.filter(|all| {
                    all.all()
                        .iter()
                        .any(|(spec, _)| spec.id() == news.job && own.contains(&spec.target))
                });
                match attempts.and_then(|all| self.word(&news, &all, view, replica.roster(), now)) {
                    Some((topic, line)) => ripe.push((topic, occasion, line)),
                    None => _ = self.passed.insert(news.entry),
                }
            }
            Ok(ripe)
        })
    }

    /// Gives nothing for what has been dealt with already.
    fn word(
        &self,
        news: &News,
        attempts: &Attempts,
        view: &View,
        roster: &Roster,
        now: Millis,
    ) -> Option<(Topic, String)> {
        let (spec, job) = attempts.all().iter().find(|(spec, _)| spec.id() == news.job)?;
        let (id, machine) = (spec.job().short(), view.name_of(&spec.target));
        let title = text::excerpt(&describe(&spec.action), TITLE);
        let status = job.status(spec, roster, now).0;
        let Some(fact) = job.facts.get(&news.entry) else {
            let next = attempts.pending(roster, now).unwrap_or_else(|| attempts.current(roster));
            return (next.0 == *spec && status == Status::Proposed)
                .then(|| (WAITS, format!("{title} (on {machine}; agents job approve {id})")));
        };
        match &fact.step {
            _ if fact.author != spec.target => None,
            Step::Asked(asked) => {
                job.open_requests(spec, roster, now).contains(&&**asked).then(|| {
                    let summary = request::Request::from(&**asked).summary();
                    (ASKS, format!("{summary} (job {id} on {machine}; agents approve)"))
                })
            }
            // Another attempt goes on.
            Step::Ended(it) if matches!(it.cause, Cause::Yielded | Cause::Superseded) => None,
            _ => (status.is_over() && news.at >= self.joined_at)
                .then(|| (ENDED, format!("{status}: {title} (job {id} on {machine})"))),
        }
    }
}
