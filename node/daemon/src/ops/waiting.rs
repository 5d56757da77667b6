//! What waits for a signature.

use std::collections::BTreeSet;

use agents_api::{
    Result,
    form::Form,
    job::{ListWaiting, ReadForm, Status, Waiting},
};
use agents_crdt::{Error, view::View};
use agents_log::{Replica, now};
use agents_shared::{Millis, limits};

use super::{
    Answer, Call,
    job::{load, present},
    request,
};

impl Answer for ListWaiting {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Waiting>> {
        call.node.read(|ledger, replica| list(&ledger.view, replica))
    }
}

impl Answer for ReadForm {
    fn answer(self, call: &Call<'_>) -> Result<Form> {
        let (spec, _) = load(call.node, self.id)?;
        let machine = call.node.read(|ledger, _| Ok(ledger.view.name_of(&spec.target)))?;
        Ok(match self.request {
            Some(id) => {
                Form::of_request(&request::open(call.node, self.id, id)?.1, &spec, &machine)
            }
            None => Form::of_spec(&spec, &machine, &call.read(|reader| reader.teams())?),
        })
    }
}

/// Nothing waits for longer than a proposal may, so no older job need be read.
pub(super) fn list(view: &View, replica: &Replica) -> std::result::Result<Vec<Waiting>, Error> {
    let (mut seen, mut requests, mut proposals) = (BTreeSet::new(), Vec::new(), Vec::new());
    for news in view.news(now().saturating_sub(limits::JOB_EXPIRY)..=Millis::MAX) {
        let attempt = news?.job;
        let Some(all) = seen.insert(attempt).then(|| view.attempts(attempt)).transpose()?.flatten()
        else {
            continue;
        };
        seen.extend(all.all().iter().map(|(spec, _)| spec.id()));
        let job = present(&all, all.current(replica.roster()), view, replica);
        let asked = job.requests.iter().cloned();
        requests.extend(asked.map(|it| Waiting { job: job.clone(), request: Some(it) }));
        let next = job.pending.as_deref().unwrap_or(&job);
        if next.status == Status::Proposed {
            proposals.push(Waiting { job: next.clone(), request: None });
        }
    }
    Ok([requests, proposals].concat())
}
