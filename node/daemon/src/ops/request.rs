//! Answering what jobs ask, and listing what was decided. The job's own machine checks each answer again.

use agents_api::{
    Failure, Hint, Result,
    request::{self as api, Allow, Decisions, Deny, Read},
};
use agents_crdt::{
    job::{Decider, Job, Request, Scope, Spec, Step},
    view::View,
};
use agents_log::{now, trust::Roster};
use agents_shared::{Digest, JobId, PublicKey, limits};

use super::{Answer, Call, job};
use crate::node::Node;

impl Answer for Read {
    fn answer(self, call: &Call<'_>) -> Result<Request> {
        Ok(open(call.node, self.job, self.request)?.1)
    }
}

impl Answer for Allow {
    fn answer(self, &Call { node, .. }: &Call<'_>) -> Result<()> {
        let (spec, _) = open(node, self.job, self.consent.request)?;
        if !node.own_machines().contains(&spec.target) {
            let message = "the job runs on another person's machine, which obeys only them";
            return Err(Failure::new(message, "nothing was allowed"));
        }
        self.consent
            .check(&spec, &node.here.owner, node.space.replica().roster())
            .hint("nothing was allowed")?;
        node.board.bring([job::note(node, self.job, Step::Allowed(self.consent.into()))?]);
        Ok(())
    }
}

impl Answer for Deny {
    fn answer(self, &Call { node, .. }: &Call<'_>) -> Result<Digest> {
        if self.reason.len() > limits::TITLE {
            return Err(Failure::new("the reason is longer than 4 KiB", "say it in a line"));
        }
        let ((spec, job), prefix) = (job::load(node, self.job)?, self.request.to_lowercase());
        // What was allowed once is past, but a consent for the rest of the job can be ended.
        let is_past = |request: &Request| {
            let mut decisions = job.decisions().map(|(_, decision)| decision);
            match decisions.find(|decision| decision.request == Some(request.id())) {
                Some(decision) => !matches!(decision.by, Decider::Approver(_, Scope::Job)),
                None => false,
            }
        };
        let named = |it: &&Request| !prefix.is_empty() && it.id().to_string().starts_with(&prefix);
        let listing = format!("see `agents review {}`", spec.job().short());
        match job.requests().filter(named).collect::<Vec<_>>()[..] {
            [request] if is_past(request) || job.ending().is_some() => Err(closed(&spec)),
            [request] => job::note(node, self.job, Step::Denied(request.id(), self.reason))
                .map(|_| request.id()),
            [] => Err(Failure::new(format!("the job has no request `{prefix}`"), listing)),
            _ => {
                Err(Failure::new(format!("more than one request starts with `{prefix}`"), listing))
            }
        }
    }
}

impl Answer for Decisions {
    fn answer(self, &Call { node, .. }: &Call<'_>) -> Result<Vec<api::Decision>> {
        let named =
            self.job.map(|name| job::attempts(node, job::find(node, &name)?)).transpose()?;
        let mut all = node.read(|ledger, replica| {
            let of = |spec: &Spec, job: &Job| decisions(spec, job, &ledger.view, replica.roster());
            if let Some(attempts) = &named {
                return Ok(attempts.all().iter().flat_map(|(spec, job)| of(spec, job)).collect());
            }
            let mut all = Vec::new();
            for row in ledger.view.jobs() {
                let (_, job) = row?;
                all.extend(job.spec.iter().flat_map(|spec| of(spec, &job)));
            }
            Ok(all)
        })?;
        all.sort_by_key(|decision| decision.at);
        Ok(all.split_off(all.len().saturating_sub(self.limit.unwrap_or(usize::MAX))))
    }
}

pub(super) fn open(node: &Node, id: JobId, request: Digest) -> Result<(Spec, Request)> {
    let (spec, job) = job::load(node, id)?;
    let open = job.open_requests(&spec, node.space.replica().roster(), now());
    let request = open.into_iter().find(|it| it.id() == request).ok_or_else(|| closed(&spec))?;
    Ok((spec, request.clone()))
}

fn closed(spec: &Spec) -> Failure {
    Failure::new(
        "the request no longer waits for an answer",
        format!("`agents review {}` shows what became of it", spec.job().short()),
    )
}

/// What the job's machine decided, and the requests that it has not acted on.
fn decisions(spec: &Spec, job: &Job, view: &View, roster: &Roster) -> Vec<api::Decision> {
    let row = |at, request, tool: &str, gist, outcome: &str| api::Decision {
        job: spec.job(),
        attempt: spec.attempt,
        at,
        request,
        tool: tool.into(),
        gist,
        outcome: outcome.into(),
        by: None,
        detail: String::new(),
    };
    let decided = job.decisions().map(|(at, it)| {
        let (by, detail) = describe(&it.by, view, roster);
        let outcome = if it.allowed { "allowed" } else { "denied" };
        let row = row(at, it.request, &it.tool, it.gist.clone(), outcome);
        api::Decision { by: Some(by.into()), detail, ..row }
    });
    let mut rows: Vec<_> = decided.collect();
    let open = job.open_requests(spec, roster, now());
    for request in job.requests() {
        let api::Request { id, tool, input, why, asked_at, .. } = request.into();
        if rows.iter().all(|row| row.request != Some(id)) {
            let outcome = if open.contains(&request) { "waiting" } else { "unused" };
            let row = row(asked_at, Some(id), &tool, api::gist(&input), outcome);
            rows.push(api::Decision { detail: why, ..row });
        }
    }
    rows
}

fn describe(by: &Decider, view: &View, roster: &Roster) -> (&'static str, String) {
    match by {
        Decider::Rule(rule) => ("rule", rule.clone()),
        Decider::Judge(why) => ("judge", why.clone()),
        Decider::Approver(key, scope) => {
            let extent = if *scope == Scope::Job { "for the job" } else { "once" };
            ("approver", format!("{}, {extent}", approver_name(key, view, roster)))
        }
        Decider::Machine(node, why) if why.is_empty() => ("machine", view.name_of(node)),
        Decider::Machine(node, why) => ("machine", format!("{}: {why}", view.name_of(node))),
        Decider::Nobody => ("timeout", "nobody answered".into()),
        Decider::Policy(why) => ("policy", why.clone()),
    }
}

fn approver_name(key: &PublicKey, view: &View, roster: &Roster) -> String {
    let mut households = roster.standing().people().map(|(_, household)| household);
    match households.find_map(|household| household.approvers.get(key)?.machine) {
        Some(machine) => format!("{} on {}", key.short(), view.name_of(&machine)),
        None => key.short(),
    }
}
