//! Decides whether an agent may use a tool, in the same way for every agent.
//!
//! The [`rulebook`] speaks first. What it leaves open goes to the [`judge`] or to a person, through
//! [`asks`], and whatever goes wrong on the way refuses. `docs/review.md` has the rules.

mod asks;
mod call;
mod judge;
mod rule;
mod rulebook;
mod settings;
mod shell;

use std::{cell::RefCell, collections::BTreeMap, path::PathBuf, time::Duration};

use agents_crdt::job::{Decider, Decision, Step};
use agents_shared::{Digest, limits, text};
use serde_json::{Value, json};

pub(crate) use self::settings::Restrictions;
pub use self::{asks::Answers, rule::BadRule, settings::Settings, shell::any_simple_command};
use self::{
    asks::{Asks, Use},
    call::{Call, Ground},
    judge::{Judge, Opinion},
    rulebook::{Rulebook, Verdict},
};
use crate::{Places, Rules, context::Context};

/// Characters of an argument, and of a reason, that a decision keeps.
const GIST: usize = 300;

/// What a run is given to review with.
#[derive(Default)]
pub(crate) struct Charter {
    rulebook: Rulebook,
    ask_for: Duration,
    user_home: PathBuf,
    judge: Option<Judge>,
}

/// One run's reviewer.
pub(crate) struct Reviewer {
    charter: Charter,
    asks: Asks,
    /// The decisions in the log that nobody was asked for.
    recorded: RefCell<Vec<Decision>>,
}

struct Outcome {
    allowed: bool,
    by: Decider,
    /// The request that this closes.
    request: Option<Digest>,
}

impl Charter {
    pub(crate) fn new(
        settings: &Settings,
        rules: &Rules,
        providers: &BTreeMap<String, agents_providers::Settings>,
        places: &Places,
    ) -> Result<Self, BadRule> {
        let ask_for = Duration::try_from(settings.ask_for).unwrap_or_default();
        Ok(Self {
            rulebook: Rulebook::new(settings, &rules.review)?,
            ask_for: ask_for.min(Duration::from_millis(limits::JOB_EXPIRY)),
            user_home: places.user_home.clone(),
            judge: Some(Judge::new(settings.judge.clone(), providers, places.clone())),
        })
    }
}

impl Reviewer {
    pub(crate) fn new(charter: Charter) -> Self {
        Self { charter, asks: Asks::default(), recorded: RefCell::default() }
    }
}

impl Outcome {
    fn new(allowed: bool, by: Decider) -> Self {
        Self { allowed, by, request: None }
    }
}

impl Context {
    /// Returns once the use may go ahead, or else the words for the agent. Dropping it is harmless.
    pub(crate) async fn review(&self, tool: &str, input: &Value) -> Result<(), String> {
        let (ground, reviewer) = (self.ground(), &self.reviewer);
        let call = Call::new(tool, input, &ground, |path| match ground.sandboxed {
            true => Some(path.to_owned()),
            false => call::follow_links(path),
        });
        let outcome = match reviewer.charter.rulebook.decide(&call, &ground) {
            Verdict::Routine => return Ok(()),
            Verdict::Allow(by) => Outcome::new(true, by),
            Verdict::Deny(by) => Outcome::new(false, by),
            Verdict::Ask(why) => self.escalate(&call, Err(why)).await,
            Verdict::Review(criteria) => self.escalate(&call, Ok(criteria)).await,
        };
        let Outcome { allowed, by, request } = outcome;
        let tool = text::excerpt(&self.secrets.mask_text(tool), limits::NAME);
        let (gist, words) = (gist(&self.secrets.mask_json(input)), explain(&by));
        self.note_decision(Decision { request, tool, gist, allowed, by }, &words);
        if allowed { Ok(()) } else { Err(format!("Refused: {words}. Go on without it.")) }
    }

    /// Whether a request waits for a person.
    pub(crate) fn awaits_a_person(&self) -> bool {
        self.reviewer.asks.any_open()
    }

    /// Whether a rule holds back this connection, so that it needs a review even to an allowed host.
    pub(crate) fn restricts(&self, host: &str, port: u16) -> bool {
        let (ground, input) = (self.ground(), json!({ "host": host, "port": port }));
        let call = Call::new(call::NETWORK, &input, &ground, |_| None);
        self.reviewer.charter.rulebook.restricts(&call, &ground)
    }

    /// Goes to the judge with criteria, or else straight to a person with a reason.
    async fn escalate(&self, call: &Call<'_>, criteria: Result<Vec<&str>, String>) -> Outcome {
        let mut sorted = call.input.clone();
        sorted.sort_all_objects();
        let (tool, input) = (self.secrets.mask_text(call.tool), self.secrets.mask_json(&sorted));
        let exact =
            Digest::derive("agents tool use v1", json!([call.tool, sorted]).to_string().as_bytes());
        let (asks, wanted) = (&self.reviewer.asks, Use { tool, input, exact });
        if let Some(approver) = asks.standing(self, &wanted) {
            return Outcome::new(true, approver);
        }
        let opinion = match (criteria, &self.reviewer.charter.judge) {
            (Ok(criteria), Some(judge)) => {
                judge.opinion(&self.workspace.dir, &criteria, &wanted.tool, &wanted.input).await
            }
            (criteria, _) => Opinion::Ask(criteria.err().unwrap_or("there is no judge".into())),
        };
        match opinion {
            Opinion::Allow(why) => Outcome::new(true, Decider::Judge(why)),
            Opinion::Deny(why) => Outcome::new(false, Decider::Judge(why)),
            Opinion::Ask(why) => asks.ask(self, &wanted, &why).await,
        }
    }

    fn ground(&self) -> Ground {
        let (seen_as, sandboxed) = (&self.workspace.seen_as, self.workspace.is_sandboxed());
        let real = if sandboxed { None } else { seen_as.canonicalize().ok() };
        let folder = real.as_ref().unwrap_or(seen_as);
        Ground {
            mode: self.rules.mode,
            sandboxed,
            clone: folder.join("work"),
            homes: [folder.join("home"), self.reviewer.charter.user_home.clone()],
        }
    }

    /// A decision that repeats is noted once, and a job that makes very many has the rest in its output only.
    fn note_decision(&self, decision: Decision, words: &str) {
        let mut recorded = self.reviewer.recorded.borrow_mut();
        let is_asked = decision.request.is_some();
        let unasked = Decision { request: None, ..decision.clone() };
        if !is_asked && recorded.contains(&unasked) {
            return;
        }
        let verb = if decision.allowed { "allowed" } else { "refused" };
        self.notice(format!("{verb} {} {}: {words}", decision.tool, decision.gist));
        if is_asked || recorded.len() < limits::JOB_DECISIONS {
            recorded.push(unasked);
            if let Err(error) = self.clerk.note(Step::Decided(decision.into())) {
                tracing::warn!(%error, "cannot record a decision");
            }
        }
    }
}

/// The start of what says most about a use.
fn gist(input: &Value) -> String {
    text::excerpt(&agents_crdt::job::gist(input), GIST)
}

/// Words that others wrote are quoted, so that an agent can tell them from ours.
fn explain(by: &Decider) -> String {
    let quoted = |words: &str| Value::from(words.chars().take(GIST).collect::<String>());
    match by {
        Decider::Rule(rule) => format!("the rule {rule} covers it"),
        Decider::Judge(why) => format!("the judge says {}", quoted(why)),
        Decider::Approver(..) => "the owner signed for it".into(),
        Decider::Machine(_, why) if why.is_empty() => "it was denied".into(),
        Decider::Machine(machine, why) => {
            format!("it was denied on machine {} with the reason {}", machine.short(), quoted(why))
        }
        Decider::Nobody => "nobody answered in time".into(),
        Decider::Policy(why) => why.clone(),
    }
}
