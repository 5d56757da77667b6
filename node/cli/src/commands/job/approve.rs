use agents_api::{
    Failure, Result,
    config::Heads,
    form::Form,
    job::{Approval, Approve, Deliver, Job, ReadSpec, Show, Spec, Status},
    node::Probe,
    roster, team, vault,
};
use agents_log::now;
use agents_shared::{SigningKey, text};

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
        if job.pending.as_ref().is_some_and(|next| next.result != job.result) {
            shell.warn("the job has saved more since this attempt was proposed, which goes on without that");
        }
        let signer = Signer::new(shell)?;
        sign(shell, job.pending.as_deref().unwrap_or(&job), &signer)
    }
}

/// A spec that the person has had on their screen. Only such a one can be signed.
pub(crate) struct Proposal(Spec);

impl Proposal {
    pub(crate) fn show(shell: &mut Shell, job: &Job) -> Result<Self> {
        let spec = shell.call(&ReadSpec { id: job.spec })?;
        let teams = spec.role.map(|_| shell.call(&team::List::default())).transpose()?;
        let teams = Vec::from_iter(teams.into_iter().flatten().map(Into::into));
        shell.show(&Form::of_spec(&spec, &job.node, &teams));
        warn_if_unable(shell, &spec, &job.node);
        if let Some(config) = spec.config
            && !shell.call(&Heads {})?.contains(&config)
        {
            let id = config.short();
            shell.warn(format_args!("its config is not the latest; see `agents config diff {id}`"));
        }
        Ok(Self(spec))
    }

    pub(crate) fn sign(&self, shell: &mut Shell, key: &SigningKey) -> Result<()> {
        let approval = Approval::sign(key, &self.0, shell.call(&roster::Read {})?.context, now());
        let approved = shell.call(&Approve { id: self.0.id(), approval })?;
        send(shell, &approved)
    }
}

/// Shows the spec, signs those very bytes, and returns once the job no longer needs this machine.
pub(crate) fn sign(shell: &mut Shell, job: &Job, signer: &Signer) -> Result<()> {
    match job.status {
        Status::Approved => send(shell, job),
        Status::Proposed | Status::Refused if now() < job.expires_at => {
            let proposal = Proposal::show(shell, job)?;
            proposal.sign(shell, signer.consent(shell, "Approve this job?")?)
        }
        status => {
            let status = if status == Status::Refused { Status::Expired } else { status };
            Err(Failure::new(
                format!("job {} cannot be approved: it is {status}", job.id.short()),
                "propose it again to run it anew",
            ))
        }
    }
}

fn send(shell: &mut Shell, approved: &Job) -> Result<()> {
    let (id, short) = (approved.spec, approved.id.short());
    let delivery = shell.call_long("Sending", &Deliver { id })?;
    if !delivery.delivered {
        shell.warn(format_args!(
            "the job has not left this machine yet ({}). Keep it on until `agents sync` succeeds.",
            delivery.detail
        ));
    }
    let mut json = serde_json::to_value(approved)?;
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
    let known = spec.secrets.first().and_then(|_| shell.call(&vault::List {}).ok());
    for vault::Secret { name, present, .. } in known.into_iter().flatten() {
        if spec.secrets.contains(&name) && !present.nodes.iter().any(|it| it.is(&spec.target)) {
            let step = format!("agents vault grant {name} {machine}");
            shell.warn(format_args!("{machine} would refuse it now; first run `{step}`"));
        }
    }
    // A machine tells only of its usual logins.
    let Some(provider) = spec.action.provider().filter(|_| spec.profile.is_none()) else { return };
    let presence = shell.call(&Probe { name: Some(spec.target.to_string()) }).ok().flatten();
    if let Some(obstacle) = presence.and_then(|it| it.obstacle(Some(provider), false)) {
        shell.warn(format_args!("{machine} would refuse it now: {obstacle}"));
    }
}
