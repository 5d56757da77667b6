//! The requests that one run has put to its owner.
//!
//! A request outlives whoever waits for it, and identical uses share it. So a download that gives up
//! and tries again, or opens ten connections, asks once.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
    time::Duration,
};

use agents_crdt::job::{Answer, Decider, Request, Scope, Step};
use agents_log::now;
use agents_shared::{Digest, Millis, limits};
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::Outcome;
use crate::context::Context;

/// Timers stand still while a laptop sleeps, so the wall clock is read this often.
const GLANCE: Duration = Duration::from_secs(5);

/// The answers that count at this moment, by request. Only [`crate::Docket::answers`] finds them.
pub type Answers = BTreeMap<Digest, Answer>;

#[derive(Default)]
pub(super) struct Asks(RefCell<Vec<Rc<Ask>>>);

/// A use of a tool as it leaves the run, with secrets masked.
pub(super) struct Use {
    pub(super) tool: String,
    pub(super) input: Value,
    /// A hash of it unmasked, so that an answer about one secret does not cover another. It stays here.
    pub(super) exact: Digest,
}

struct Ask {
    id: Digest,
    exact: Digest,
    request: Request,
    /// The expiry once more, on a clock that cannot be set back.
    deadline: Instant,
    /// Absent until someone has acted on it. Then, whether it was answered in time.
    settled: Cell<Option<bool>>,
}

impl Asks {
    pub(super) fn any_open(&self) -> bool {
        self.0.borrow().iter().any(|ask| ask.is_open())
    }

    /// The approver whose signature for the rest of the job covers this use, as long as it stands.
    pub(super) fn standing(&self, job: &Context, wanted: &Use) -> Option<Decider> {
        let (asks, answers) = (self.0.borrow(), job.clerk.answers());
        let mut alike =
            asks.iter().filter(|ask| ask.exact == wanted.exact && ask.settled.get() != Some(false));
        alike.find_map(|ask| match answers.borrow().get(&ask.id)? {
            Answer::Allowed { approver, scope: Scope::Job, .. } => {
                Some(Decider::Approver(*approver, Scope::Job))
            }
            _ => None,
        })
    }

    /// Returns once a person has answered, or the time is up.
    pub(super) async fn ask(&self, job: &Context, wanted: &Use, why: &str) -> Outcome {
        loop {
            let ask = match self.find_or_open(job, wanted, why) {
                Ok(ask) => ask,
                Err(why) => return Outcome::new(false, Decider::Policy(why)),
            };
            let answer = ask.answer(job).await;
            let is_first = ask.settled.get().is_none();
            ask.settled.update(|settled| settled.or(Some(answer.is_some())));
            let (allowed, by) = match answer.filter(|_| ask.settled.get() == Some(true)) {
                Some(Answer::Allowed { scope: Scope::Once, .. }) if !is_first => continue,
                Some(Answer::Allowed { approver, scope, .. }) => {
                    (true, Decider::Approver(approver, scope))
                }
                Some(Answer::Denied(machine, why)) => (false, Decider::Machine(machine, why)),
                None => (false, Decider::Nobody),
            };
            return Outcome { allowed, by, request: is_first.then_some(ask.id) };
        }
    }

    fn find_or_open(&self, job: &Context, wanted: &Use, why: &str) -> Result<Rc<Ask>, String> {
        let (tool, input) = (&wanted.tool, wanted.input.to_string());
        let (mut asks, answers) = (self.0.borrow_mut(), job.clerk.answers());
        let open = asks.iter().filter(|ask| ask.is_open());
        if let Some(ask) = open.clone().find(|ask| ask.exact == wanted.exact) {
            return Ok(ask.clone());
        }
        let unanswered = open.filter(|ask| !answers.borrow().contains_key(&ask.id)).count();
        let bytes = asks.iter().map(|ask| ask.request.input.len()).sum::<usize>() + input.len();
        if input.len() > limits::REQUEST || tool.len() > limits::NAME {
            return Err("it is too large to show to a person; do it in smaller steps".into());
        } else if unanswered >= limits::OPEN_REQUESTS {
            return Err(format!("{unanswered} requests already wait for an answer"));
        } else if asks.len() >= limits::JOB_REQUESTS || bytes > limits::JOB_REQUEST_BYTES {
            return Err("the job has asked as much as one job may".into());
        }
        let (asked_at, time) = (now(), job.reviewer.charter.ask_for);
        let request = Request {
            nonce: Digest::random(&mut rand::rng()),
            tool: tool.into(),
            input,
            why: why.into(),
            asked_at,
            expires_at: asked_at + time.as_millis() as Millis,
        };
        let noted = job.clerk.note(Step::Asked(request.clone().into()));
        noted.map_err(|error| format!("nobody can be asked: {error}"))?;
        let (id, deadline) = (request.id(), Instant::now() + time);
        let (job_id, short) = (job.spec.job().short(), id.short());
        let gist = super::gist(&wanted.input);
        job.notice(format!(
            "waiting for an answer to {tool} {gist}: `agents job allow {job_id} {short}` or \
             `agents job deny {job_id} {short}`"
        ));
        let ask =
            Rc::new(Ask { id, exact: wanted.exact, request, deadline, settled: Cell::default() });
        asks.push(ask.clone());
        Ok(ask)
    }
}

impl Ask {
    fn is_open(&self) -> bool {
        self.settled.get().is_none() && self.left().is_some()
    }

    fn left(&self) -> Option<Duration> {
        let by_wall = Duration::from_millis(self.request.expires_at.saturating_sub(now()));
        let left = by_wall.min(self.deadline.saturating_duration_since(Instant::now()));
        (!left.is_zero()).then_some(left)
    }

    async fn answer(&self, job: &Context) -> Option<Answer> {
        let mut answers = job.clerk.answers();
        loop {
            let has_come = answers.wait_for(|answers| answers.contains_key(&self.id));
            if let Ok(answers) = timeout(self.left()?.min(GLANCE), has_come).await {
                return answers.ok()?.get(&self.id).cloned();
            }
        }
    }
}
