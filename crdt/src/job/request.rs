//! What a running job asks its owner, how that is answered, and what came of it.
//!
//! Only the target's word counts on what was asked and decided. Any node may deny, and only an
//! approver's signature over one request of one attempt allows.

use agents_log::trust::{Context, Person, Roster};
use agents_shared::{Digest, Domain, EntryId, Millis, PublicKey, SigningKey, codec};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Approval, Job, Refusal, Spec, Step, owner_of};

/// One use of a tool that waits for a person. Its hash is its id.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// Makes two like uses two requests.
    pub nonce: Digest,
    /// The tool.
    pub tool: String,
    /// All its arguments, as JSON with sorted keys.
    pub input: String,
    /// Why no rule settled it.
    pub why: String,
    /// By the target's clock.
    pub asked_at: Millis,
    /// When it is refused, by the same clock.
    pub expires_at: Millis,
}

/// How far a [`Consent`] goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// This one use.
    Once,
    /// Every identical use in the same attempt.
    Job,
}

/// An approver's signature over one request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Consent {
    /// The request's id.
    pub request: Digest,
    /// How far it goes.
    pub scope: Scope,
    approval: Approval,
}

/// The answer that counts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    /// A present approver of the target's owner has signed.
    Allowed {
        /// The entry with the signature.
        entry: EntryId,
        /// The key.
        approver: PublicKey,
        /// How far it goes.
        scope: Scope,
    },
    /// This node has said no, for this reason.
    Denied(PublicKey, String),
}

/// What the target did about one use of a tool.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    /// The request, if a person was asked.
    pub request: Option<Digest>,
    /// The tool.
    pub tool: String,
    /// The start of its most telling argument.
    pub gist: String,
    /// Whether it went ahead.
    pub allowed: bool,
    /// Who or what settled it.
    pub by: Decider,
}

/// Who or what made a [`Decision`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Decider {
    /// This rule.
    Rule(String),
    /// The judge, for this reason.
    Judge(String),
    /// This approver.
    Approver(PublicKey, Scope),
    /// Someone at this node, for this reason.
    Machine(PublicKey, String),
    /// Nobody answered in time.
    Nobody,
    /// The job's mode or a limit, as these words say.
    Policy(String),
}

/// The one argument that says most about a use of a tool, or else all of them.
pub fn gist(input: &Value) -> String {
    let telling = ["command", "file_path", "url", "query", "pattern"];
    match (telling.iter().find_map(|key| input[key].as_str()), &input["host"], &input["port"]) {
        (Some(argument), ..) => argument.into(),
        (None, Value::String(host), Value::Number(port)) => format!("{host}:{port}"),
        _ => input.to_string(),
    }
}

impl Request {
    /// The hash of all of it.
    pub fn id(&self) -> Digest {
        Digest::derive("agents job request v1", &codec::encode(self))
    }
}

impl Consent {
    /// Signs `request`, which the attempt `spec` has made.
    pub fn sign(
        key: &SigningKey,
        spec: &Spec,
        request: &Request,
        scope: Scope,
        context: Context,
        signed_at: Millis,
    ) -> Self {
        let request = request.id();
        let subject = (spec.space, spec.id(), request, scope);
        let approval = Approval::over(key, Domain::Consent, &subject, context, signed_at);
        Self { request, scope, approval }
    }

    /// Checks that a present approver of `owner` signed this for the attempt `spec`.
    pub fn check(&self, spec: &Spec, owner: &Person, roster: &Roster) -> Result<(), Refusal> {
        let subject = (spec.space, spec.id(), self.request, self.scope);
        self.approval.check_over(Domain::Consent, &subject, owner, roster)
    }
}

impl Job {
    /// All that its target has asked.
    pub fn requests(&self) -> impl Iterator<Item = &Request> {
        self.by_target().filter_map(|fact| match &fact.step {
            Step::Asked(request) => Some(&**request),
            _ => None,
        })
    }

    /// All that its target has decided, and when.
    pub fn decisions(&self) -> impl Iterator<Item = (Millis, &Decision)> {
        self.by_target().filter_map(|fact| match &fact.step {
            Step::Decided(decision) => Some((fact.at, &**decision)),
            _ => None,
        })
    }

    /// The answer to a request, whenever it was given. A denial goes before any signature, and the
    /// narrower of two signatures before the wider.
    pub fn answer(
        &self,
        spec: &Spec,
        request: Digest,
        owner: &Person,
        roster: &Roster,
    ) -> Option<Answer> {
        let answers = self.facts.iter().filter_map(|(entry, fact)| match &fact.step {
            Step::Denied(id, why) if *id == request => {
                Some(Answer::Denied(fact.author, why.clone()))
            }
            Step::Allowed(consent) if consent.request == request => {
                consent.check(spec, owner, roster).ok()?;
                let (approver, scope) = (consent.approval.approver, consent.scope);
                Some(Answer::Allowed { entry: *entry, approver, scope })
            }
            _ => None,
        });
        answers.min_by_key(|answer| match answer {
            Answer::Denied(..) => None,
            Answer::Allowed { scope, .. } => Some(*scope == Scope::Job),
        })
    }

    /// The requests that still wait for an answer, oldest first.
    pub fn open_requests(&self, spec: &Spec, roster: &Roster, now: Millis) -> Vec<&Request> {
        let is_running = self.ending().is_none() && self.withdrawal().is_none();
        let Some(owner) = owner_of(spec, roster).filter(|_| is_running) else { return Vec::new() };
        let is_open = |id| {
            self.decisions().all(|(_, decision)| decision.request != Some(id))
                && self.answer(spec, id, owner, roster).is_none()
        };
        let mut open: Vec<_> =
            self.requests().filter(|it| now < it.expires_at && is_open(it.id())).collect();
        open.sort_by_key(|request| request.asked_at);
        open
    }
}
