//! A peer on another machine is a job whose signed spec names its role.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use agents_api::{
    Failure, Result,
    job::{self, Action, Casting, Job, Propose, Role, Status, Wait, Withdraw},
    sync,
    team::{self, Attendance, Roll, WhoAmI},
};
use agents_shared::Millis;

use super::{Args, is_same};
use crate::{
    commands::job::{Conditions, NEWS, Pushing, Signing, conclude, stop, withdraw},
    shell::Shell,
};

const NO_TASK: &str = "Wait for messages.";
const GLANCE: Millis = 250;

#[derive(clap::Args)]
#[command(
    mut_group("Conditions", |group| group.requires("node")),
    mut_group("Pushing", |group| group.requires("node")),
    mut_group("Signing", |group| group.requires("node"))
)]
pub(super) struct Elsewhere {
    /// Run it as a signed job on this repository, on that machine or with `auto` on the best placed
    #[arg(long, value_name = "NAME")]
    pub(super) node: Option<String>,
    #[command(flatten)]
    conditions: Conditions,
    #[command(flatten)]
    pushing: Pushing,
    #[command(flatten)]
    signing: Signing,
}

impl Args {
    pub(super) fn run_on(self, node: String, shell: &mut Shell) -> Result<()> {
        let signer = self.elsewhere.signing.signer(shell)?;
        let _ = shell.call_long("Syncing", &sync::Now { timeout: Some(NEWS) });
        let rolls = shell.call(&team::List::default())?;
        let team = self.team(&rolls, &shell.call(&WhoAmI {})?)?;
        let earlier = earlier_jobs(shell, &rolls, &team, &self.name)?;
        self.check_vacant(&rolls, &team)?;

        let Self { provider, name, prompt, fresh, timeout, elsewhere, .. } = self;
        // A proposal that nobody signed is nothing to go on from.
        let has_run = |job: &&Job| job.started_at.is_some() || job.attempt > 1;
        let resumes = earlier.iter().find(has_run).filter(|_| !fresh).map(|job| job.spec);

        let prompt = prompt.filter(|it| !it.trim().is_empty()).unwrap_or(NO_TASK.into());
        let action = Action::Agent { provider: provider.to_string(), model: None, prompt };
        let proposal = elsewhere.conditions.proposal(shell, node, action)?;
        let (scratch, progress) = (shell.scratch()?, shell.progress("Packing"));
        let repository =
            Some(elsewhere.pushing.pack(&shell.home, Path::new("."), scratch.path())?);
        let role = Some(Casting { team, name: name.clone(), resumes });
        let job = shell.call(&Propose { repository, role, ..proposal })?;
        drop((scratch, progress));

        let is_signed = signer.is_some();
        conclude(shell, &job, signer)?;
        if is_signed { await_listening(shell, &job, &name, timeout) } else { Ok(()) }
    }
}

/// The jobs that had this role, newest first. It is refused if one has it still, or is about to.
pub(super) fn earlier_jobs(
    shell: &mut Shell,
    rolls: &[Roll],
    team: &str,
    name: &str,
) -> Result<Vec<Job>> {
    let jobs = jobs_of(shell, rolls, Some(team), name)?;
    let Some(job) = jobs.iter().find(|job| is_open(job)) else { return Ok(jobs) };
    let job = job.pending.as_deref().filter(|_| job.status.is_over()).unwrap_or(job);
    Err(Failure::new(
        format!("{name} is job {} on {}, which is {}", job.id.short(), job.node, job.status),
        format!("end it with `agents despawn {name}`, or take another name"),
    ))
}

/// Ends the job that has this role. Returns whether there was one.
pub(crate) fn despawn(
    shell: &mut Shell,
    team: Option<&str>,
    name: &str,
    force: bool,
) -> Result<bool> {
    let rolls = shell.call(&team::List::default())?;
    let mut open: Vec<_> =
        jobs_of(shell, &rolls, team, name)?.into_iter().filter(is_open).collect();
    let Some(job) = open.pop() else { return Ok(false) };
    if open.iter().any(|other| other.role != job.role) {
        return Err(Failure::new(
            format!("{name} is a job in several teams"),
            "name one with --team",
        ));
    }
    if force || job.status != Status::Running {
        withdraw(shell, &Withdraw { id: job.id.to_string(), decline: false })?;
        // So that its role is free on return, if its machine can be reached.
        shell.call_long("Stopping it", &Wait { id: job.attempt_name(), timeout: Some(NEWS) })?;
        return Ok(true);
    }
    let job = stop(shell, job, None).map_err(|failure| {
        Failure::new(failure.message, format!("cancel it with `agents despawn {name} --force`"))
    })?;
    if job.pending.is_some() {
        shell.call(&Withdraw { id: job.id.to_string(), decline: true })?;
    }
    shell.print(&job, || format!("Stopped job {} at a checkpoint.", job.id.short()))?;
    Ok(true)
}

fn await_listening(shell: &mut Shell, job: &Job, name: &str, timeout: Millis) -> Result<()> {
    let (started, progress) = (Instant::now(), shell.progress("Waiting for it to listen"));
    let id = job.id.short();
    let state = loop {
        let job = shell.call(&Wait { id: job.attempt_name(), timeout: Some(GLANCE) })?;
        let presence = job.role.map(|role| presence(shell, role)).transpose()?.flatten();
        match (job.status, presence) {
            (Status::Running, Some(Attendance::Listening)) => break "listening",
            (status, _) if status.is_over() => {
                let why = job.reason.unwrap_or(status.to_string());
                let hint = format!("see `agents job show {id}`");
                return Err(Failure::new(format!("{name} is not listening: {why}"), hint));
            }
            _ if started.elapsed() < Duration::from_millis(timeout) => {}
            (Status::Running, Some(Attendance::Active)) => {
                break "at work, and listens after this turn";
            }
            (status, _) => {
                return Err(Failure::new(
                    format!("{name} is not listening yet: job {id} is {status}"),
                    format!(
                        "watch `agents team list`, or call it off with `agents despawn {name}`"
                    ),
                ));
            }
        }
    };
    drop(progress);
    shell.note(format_args!("{name} is {state}."));
    Ok(())
}

fn presence(shell: &mut Shell, role: Role) -> Result<Option<Attendance>> {
    let rolls = shell.call(&team::List { team: Some(role.team.to_string()) })?;
    let mut members = rolls.iter().flat_map(|roll| &roll.members);
    Ok(members.find(|it| it.member.id == role.member).map(|it| it.presence))
}

/// Those of the member with this name, in `team` or in any.
fn jobs_of(shell: &mut Shell, rolls: &[Roll], team: Option<&str>, name: &str) -> Result<Vec<Job>> {
    let rolls = rolls.iter().filter(|roll| team.is_none_or(|team| is_same(&roll.name, team)));
    let members = rolls.flat_map(|roll| &roll.members).filter(|it| is_same(&it.member.name, name));
    let members: Vec<_> = members.map(|it| it.member.id).collect();
    let mut jobs = shell.call(&job::List::default())?;
    jobs.retain(|job| job.role.is_some_and(|role| members.contains(&role.member)));
    Ok(jobs)
}

fn is_open(job: &Job) -> bool {
    !job.status.is_over() || job.pending.is_some()
}
