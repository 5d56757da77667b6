//! What `move`, `resume` and `say` share: getting one attempt to a checkpoint, and signing the next.

use agents_api::{
    Failure, Result,
    job::{Continue, Job, Sandbox, Secure, Show, Status, Wait, Yield},
    node::{Choose, Node, Probe},
    sync,
};
use agents_shared::Millis;

use super::propose::conclude;
use crate::{secrets::Signer, shell::Shell, show};

/// How long to wait for news before going by what this machine knows.
pub(crate) const NEWS: Millis = 5000;

#[derive(clap::Args)]
pub(crate) struct Signing {
    /// Leave the next attempt for `agents job approve`; a running job is stopped all the same
    #[arg(long)]
    no_approve: bool,
}

/// The job, with what the other machines know of it.
pub(super) fn latest(shell: &mut Shell, id: String) -> Result<Job> {
    let job = shell.call(&Show { id })?;
    let _ = shell.call_long("Syncing", &sync::Now { timeout: Some(NEWS) });
    shell.call(&Show { id: job.id.to_string() })
}

pub(super) fn choose(
    shell: &mut Shell,
    job: &Job,
    name: String,
    except: Option<String>,
) -> Result<Node> {
    let (provider, sandboxed) =
        (job.action.provider().map(str::to_owned), job.sandbox != Sandbox::Waived);
    shell.call(&Choose { name, provider, sandboxed, except })
}

pub(super) fn is_reachable(shell: &mut Shell, job: &Job) -> bool {
    shell.call(&Probe { name: Some(job.node.clone()) }).is_ok_and(|presence| presence.is_some())
}

impl Signing {
    /// Comes first, so that no job is stopped for a signature that cannot be given.
    pub(crate) fn signer(&self, shell: &mut Shell) -> Result<Option<Signer>> {
        (!self.no_approve).then(|| Signer::new(shell)).transpose()
    }
}

/// Stops a running job at a checkpoint, and returns it as it ended.
pub(crate) fn stop(shell: &mut Shell, job: Job, signer: Option<&Signer>) -> Result<Job> {
    if job.status != Status::Running {
        return Ok(job);
    }
    let resume =
        format!("go on from its last checkpoint with `agents job resume {}`", job.id.short());
    if !is_reachable(shell, &job) {
        return Err(Failure::new(
            format!("{} cannot be reached, so the job cannot be stopped there", job.node),
            resume,
        ));
    }
    signer.map(|signer| signer.key(shell)).transpose()?;
    shell.call(&Yield { id: job.spec })?;
    loop {
        let job = shell.call_long(
            "Stopping it at a checkpoint",
            &Wait { id: job.attempt_name(), timeout: Some(NEWS) },
        )?;
        match (job.status.is_over(), &job.left_behind) {
            (true, Some(dir)) => shell.warn(format_args!(
                "some of its work cannot travel, and stays in {dir} on {}",
                job.node
            )),
            (true, None) => {}
            (false, _) if is_reachable(shell, &job) => continue,
            (false, _) => {
                return Err(Failure::new(
                    format!("{} went silent before the job had stopped", job.node),
                    resume,
                ));
            }
        }
        return Ok(job);
    }
}

pub(super) fn go_on(
    shell: &mut Shell,
    job: &Job,
    machine: Node,
    prompt: Option<String>,
    signer: Option<Signer>,
) -> Result<()> {
    let job = &secure(shell, job)?;
    if let Some(provider) =
        job.action.provider().filter(|_| job.started_at.is_some() && job.session.is_none())
    {
        shell.warn(format_args!(
            "no conversation of {provider} was saved, so it starts afresh: with its work so far, and all that it was asked"
        ));
    }
    let next = shell.call(&Continue { id: job.attempt_name(), node: machine.node, prompt })?;
    conclude(shell, &next, signer)
}

/// The job as of its latest checkpoint that can be fetched.
pub(super) fn secure(shell: &mut Shell, job: &Job) -> Result<Job> {
    let secured = shell.call_long("Fetching its checkpoint", &Secure { id: job.spec })?;
    if secured.saved_at < job.saved_at {
        let instead = secured
            .saved_at
            .map_or("its start".into(), |at| format!("the one of {}", show::time(at)));
        shell.warn(format_args!(
            "its last checkpoint never left {}, so this goes by {instead}",
            job.node
        ));
        if job.ended_at.is_some() {
            shell.confirm("Go on without its last work?")?;
        }
    }
    Ok(secured)
}

/// A job that has ended can still be looked at before another attempt goes on without a part of its work.
pub(super) fn accept_leftovers(shell: &Shell, job: &Job) -> Result<()> {
    let Some(dir) = &job.left_behind else { return Ok(()) };
    shell.warn(format_args!("the next attempt starts without the work in {dir} on {}", job.node));
    shell.confirm("Go on without it?")
}

pub(super) fn refuse_if_done(job: &Job) -> Result<()> {
    match job.status {
        Status::Done => Err(Failure::new(
            format!("job {} is done", job.id.short()),
            format!("give it more to do with `agents job say {} TEXT`", job.id.short()),
        )),
        _ => Ok(()),
    }
}

/// No running job is stopped for a machine that is known to be unable to go on with it.
pub(super) fn check(shell: &mut Shell, job: &Job, machine: &Node) -> Result<()> {
    let presence = shell.call(&Probe { name: Some(machine.node.clone()) })?;
    if presence.is_none() && job.status == Status::Running {
        shell.warn(format_args!(
            "{} cannot be reached, and the job would wait for it",
            machine.name
        ));
        shell.confirm("Stop the job all the same?")?;
    }
    accept_leftovers(shell, job)?;
    let obstacle =
        presence.and_then(|it| it.obstacle(job.action.provider(), job.sandbox != Sandbox::Waived));
    match obstacle.filter(|_| job.status == Status::Running) {
        Some(why) => Err(Failure::new(
            format!("{} would refuse the job: {why}", machine.name),
            "the job goes on where it is",
        )),
        None => Ok(()),
    }
}
