use agents_api::{
    Failure, Result,
    job::{self, Action, Approval, Approve, Deliver, Job, ReadSpec, Sandbox, Show, Spec, Status},
    roster,
};
use agents_log::now;
use agents_shared::{SigningKey, text};

use crate::{
    shell::Shell,
    show::{self, STRONG},
};

/// Show a job's spec and sign it, so that its machine runs it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id
    id: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let (job, locked) = (shell.call(&Show { id: self.id })?, shell.approver()?);
        sign(shell, &job, |shell| shell.unlock(&locked))
    }
}

/// Shows the spec, signs those very bytes, and returns once the job no longer needs this machine.
pub(super) fn sign(
    shell: &mut Shell,
    job: &Job,
    unlock: impl FnOnce(&Shell) -> Result<SigningKey>,
) -> Result<()> {
    let id = job.id;
    let approved = match job.status {
        Status::Approved => job.clone(),
        Status::Proposed | Status::Refused if now() < job.expires_at => {
            let spec = shell.call(&ReadSpec { id: id.to_string() })?;
            shell.note(describe(&spec, &job.node));
            shell.confirm_signature("Approve this job?")?;
            let key = unlock(shell)?;
            let approval =
                Approval::sign(&key, &spec, shell.call(&roster::Read {})?.context, now());
            drop(key);
            shell.call(&Approve { id, approval })?
        }
        status => {
            let status = if status == Status::Refused { Status::Expired } else { status };
            return Err(Failure::new(
                format!("job {} cannot be approved: it is {status}", id.short()),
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
        true => format!(
            "Approved {}. All that it needs is on {}.",
            id.short(),
            text::line(&delivery.detail)
        ),
        false => format!("Approved {}, but not sent yet.", id.short()),
    })
}

/// Every field of the spec. The pattern has no `..`, so a new field cannot be signed unseen.
fn describe(spec: &Spec, machine: &str) -> String {
    let Spec {
        space: _,
        nonce: _,
        target,
        incarnation: _,
        attempt,
        repository,
        action,
        profile,
        config,
        secrets,
        sandbox,
        time_limit,
        proposed_at,
        expires_at,
    } = spec;
    let (heading, agent) = match action {
        Action::Command(_) => ("Command", String::new()),
        Action::Agent { provider, model, .. } => {
            ("Prompt", format!("{provider}, {}", model.as_deref().unwrap_or("default model")))
        }
    };
    let repository = repository.as_ref().map_or("none".into(), |repository| {
        let changes = if repository.head.as_ref() == Some(&repository.commit) {
            ""
        } else {
            ", with uncommitted changes"
        };
        format!(
            "{} at {}{changes} ({})",
            repository.name,
            repository.commit,
            bytesize::ByteSize(repository.bundle.size)
        )
    });
    let sandbox = match sandbox {
        Sandbox::Offline => "on, without network",
        Sandbox::Networked => "on, with network",
        Sandbox::Waived => {
            "WAIVED: it can do all that the daemon's user can, and read that machine's keys"
        }
    };
    let fields = [
        ("Job", spec.id().to_string()),
        ("Machine", format!("{machine} ({})", target.short())),
        ("Repository", repository),
        ("Agent", agent),
        ("Profile", show::optional(profile.as_ref())),
        ("Config", show::optional(*config)),
        ("Secrets", secrets.join(", ")),
        ("Sandbox", sandbox.into()),
        ("Time limit", show::duration(*time_limit)),
        ("Attempt", attempt.to_string()),
        ("Proposed", show::time(*proposed_at)),
        ("Expires", show::time(*expires_at)),
    ];
    // The margin keeps the text from passing as part of the form, and the form comes last so that a
    // long text cannot push it off the screen.
    let text = text::exact(&job::describe(action));
    let quoted: String = text.lines().map(|line| format!("  | {line}\n")).collect();
    let size = format!(
        "{}, {} bytes, shown above",
        show::count(text.lines().count(), "line", "lines"),
        text.len()
    );
    let fields = fields
        .into_iter()
        .chain([(heading, size)])
        .map(|(name, value)| (name, text::exact(&value)));
    format!("{STRONG}{heading}{STRONG:#}\n{quoted}\n{}", show::fields(fields))
}
