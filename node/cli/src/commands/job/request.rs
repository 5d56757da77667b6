//! Showing and answering what a running job asks.

use agents_api::{
    Failure, Result,
    form::Form,
    job::{Deliver, Job, ReadSpec, Spec},
    request::{self as api, Allow, Consent, Deny, Read, Scope},
    roster,
};
use agents_crdt::job::Request;
use agents_log::now;
use agents_shared::{SigningKey, text};
use serde_json::json;

use crate::{shell::Shell, show};

/// A request that the person has had on their screen. Only such a one can be signed.
pub(crate) struct Shown<'a> {
    job: &'a Job,
    spec: Spec,
    request: Request,
}

impl<'a> Shown<'a> {
    pub(crate) fn new(shell: &mut Shell, job: &'a Job, request: &api::Request) -> Result<Self> {
        let request = shell.call(&Read { job: job.spec, request: request.id })?;
        let spec = shell.call(&ReadSpec { id: job.spec })?;
        shell.show(&Form::of_request(&request, &spec, &job.node));
        Ok(Self { job, spec, request })
    }

    pub(crate) fn allow(&self, shell: &mut Shell, key: &SigningKey, scope: Scope) -> Result<()> {
        let context = shell.call(&roster::Read {})?.context;
        let consent = Consent::sign(key, &self.spec, &self.request, scope, context, now());
        shell.call(&Allow { job: self.job.spec, consent })?;
        let (id, delivered) = (self.request.id(), deliver(shell, self.job)?);
        let json =
            json!({ "job": self.job.id, "request": id, "scope": scope, "delivered": delivered });
        let extent = if scope == Scope::Job { "for the rest of the job" } else { "once" };
        shell.print(&json, || format!("Allowed {} {extent}.", id.short()))
    }
}

pub(crate) fn deny(shell: &mut Shell, job: &Job, request: String, reason: String) -> Result<()> {
    let id = shell.call(&Deny { job: job.spec, request, reason })?;
    let json = json!({ "job": job.id, "request": id, "delivered": deliver(shell, job)? });
    shell.print(&json, || format!("Denied {}.", id.short()))
}

/// The open request that `prefix` names, or the only one.
pub(super) fn pick<'a>(job: &'a Job, prefix: Option<&str>) -> Result<&'a api::Request> {
    let (start, short) = (prefix.unwrap_or_default().to_lowercase(), job.id.short());
    let named = job.requests.iter().filter(|it| it.id.to_string().starts_with(&start));
    match named.collect::<Vec<_>>()[..] {
        [request] => Ok(request),
        [] => Err(Failure::new(
            format!(
                "job {short} has no open request{}",
                show::optional(prefix.map(|prefix| format!(" `{prefix}`")))
            ),
            format!(
                "`agents review {short}` shows what was decided; if it is new, run `agents sync`"
            ),
        )),
        ref several => {
            let line =
                |it: &&api::Request| text::line(&format!("{} ({})", it.id.short(), it.summary()));
            Err(Failure::new(
                format!("job {short} has {} open requests", several.len()),
                format!("name one: {}", Vec::from_iter(several.iter().map(line)).join(", ")),
            ))
        }
    }
}

fn deliver(shell: &mut Shell, job: &Job) -> Result<bool> {
    let delivery = shell.call_long("Sending", &Deliver { id: job.spec })?;
    if !delivery.delivered {
        shell.warn(format_args!(
            "the answer has not left this machine yet ({}), and counts only if it arrives in time",
            delivery.detail
        ));
    }
    Ok(delivery.delivered)
}
