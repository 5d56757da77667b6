use agents_api::{
    Failure, Result,
    job::{Approval, Approve, Deliver, Job, ReadSpec, Show, Spec, Status},
    node::Probe,
    roster,
};
use agents_log::now;
use agents_shared::text;

use super::form::describe;
use crate::{secrets::Signer, shell::Shell};

/// Show a job's spec and sign it, so that its machine runs it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id
    id: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let job = shell.call(&Show { id: self.id })?;
        let signer = Signer::new(shell)?;
        sign(shell, job.pending.as_deref().unwrap_or(&job), &signer)
    }
}

/// Shows the spec, signs those very bytes, and returns once the job no longer needs this machine.
pub(crate) fn sign(shell: &mut Shell, job: &Job, signer: &Signer) -> Result<()> {
    let (id, short) = (job.spec, job.id.short());
    let approved = match job.status {
        Status::Approved => job.clone(),
        Status::Proposed | Status::Refused if now() < job.expires_at => {
            let spec = shell.call(&ReadSpec { id })?;
            shell.note(describe(&spec, &job.node));
            warn_if_unable(shell, &spec, &job.node);
            let key = signer.consent(shell, "Approve this job?")?;
            let approval = Approval::sign(key, &spec, shell.call(&roster::Read {})?.context, now());
            shell.call(&Approve { id, approval })?
        }
        status => {
            let status = if status == Status::Refused { Status::Expired } else { status };
            return Err(Failure::new(
                format!("job {short} cannot be approved: it is {status}"),
                "propose it again to run it anew",
            ));
        }
    };
    let delivery = shell.call_long("Sending", &Deliver { id })?;
    if !delivery.delivered {
        shell.warn(format_args!(
            "the job has not left this machine yet ({}). Keep it on until `agents sync` succeeds.",
            delivery.detail
        ));
    }
    let mut json = serde_json::to_value(&approved)?;
    json["delivered"] = delivery.delivered.into();
    shell.print(&json, || match delivery.delivered {
        true => {
            format!("Approved {short}. All that it needs is on {}.", text::line(&delivery.detail))
        }
        false => format!("Approved {short}, but not sent yet."),
    })
}

/// It can still be approved: the machine may be put right before the job reaches it.
fn warn_if_unable(shell: &mut Shell, spec: &Spec, machine: &str) {
    let Some(provider) = spec.action.provider() else { return };
    let presence = shell.call(&Probe { name: Some(spec.target.to_string()) }).ok().flatten();
    if let Some(obstacle) = presence.and_then(|it| it.obstacle(Some(provider), false)) {
        shell.warn(format_args!("{machine} would refuse it now: {obstacle}"));
    }
}
