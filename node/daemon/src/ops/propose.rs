//! Writing the spec of a job's first attempt, or of its next.

use std::{io, path::Path, sync::Arc};

use agents_api::{
    Failure, Hint, Result,
    job::{self as api, Casting, Continue, Propose},
    node::{self, Choose},
};
use agents_crdt::{
    Event,
    job::{Action, Conversation, JobEvent, Role, Sandbox, Spec},
    record::Kind,
};
use agents_log::{blob::Blob, now};
use agents_runner::Outfit;
use agents_shared::{Digest, Incarnation, JobId, limits};
use tokio::task::block_in_place;

use super::{Perform, job, presence::presence, repository::repository};
use crate::{config::Config, node::Node, snapshots};

/// What an agent is told when its conversation is resumed with nothing new to say.
const GO_ON: &str = "You were interrupted, and are now in a new copy of the repository with your \
    commits and uncommitted changes. Files that git ignores are gone, and so are the processes that you \
    started. Check what your last step did, and go on with the task.";
/// What follows the prompt when an attempt has work to go on with, but no conversation.
const AFRESH: &str = "You were asked this before, and the repository holds what you did then, but that \
    conversation is lost. Look at its commits and uncommitted changes first.";

impl Perform for Propose {
    async fn perform(self, node: &Arc<Node>) -> Result<api::Job> {
        check(&self)?;
        let target = choose(node, self.node.clone(), &self.action, self.terms.sandbox).await?;
        check_provider(node, &target, &self.action).await?;
        let (config, files) = match self.profile {
            Some(_) => Some(snapshots::job::latest(node).await?).unzip(),
            None => (None, None),
        };
        block_in_place(|| {
            let find_task = |task| {
                node.read(|ledger, replica| ledger.reader(replica, now()).id(Kind::Task, task))
            };
            let (task, incarnation) =
                (self.task.as_deref().map(find_task).transpose()?, incarnation(node, &target)?);
            let secrets = super::vault::names_for_spec(node, self.secrets)?;
            let role = self.role.as_ref().map(|it| cast(node, it, &self.action)).transpose()?;
            let conversation = self.conversation.map(|packed| {
                Result::Ok(Conversation {
                    session: packed.session,
                    files: store(node, &packed.files)?,
                })
            });
            let proposed_at = now();
            let mut spec = Spec {
                space: node.here.space,
                nonce: Digest::random(&mut rand::rng()),
                target: target.key,
                incarnation,
                attempt: 1,
                first: None,
                repository: self.repository.map(|packed| repository(node, packed)).transpose()?,
                action: self.action,
                conversation: conversation.transpose()?,
                task,
                role,
                profile: self.profile,
                config,
                secrets,
                terms: self.terms,
                proposed_at,
                expires_at: proposed_at + self.expires_in,
            };
            // What its machine would refuse it for is better heard now.
            let needed = Outfit::of(&spec, files.as_ref())?.secrets;
            spec.secrets = super::vault::names_for_spec(node, [spec.secrets, needed].concat())?;
            match self.role.and_then(|casting| casting.resumes) {
                Some(previous) => write(node, as_next(node, spec, previous, &target)?),
                None => write(node, spec),
            }
        })
    }
}

impl Perform for Continue {
    async fn perform(self, node: &Arc<Node>) -> Result<api::Job> {
        let (spec, _) = block_in_place(|| job::load(node, job::find(node, &self.id)?))?;
        let target = choose(node, self.node, &spec.action, spec.terms.sandbox).await?;
        block_in_place(|| propose_next(node, spec.id(), &target, self.prompt))
    }
}

/// Proposes an attempt that goes on from the last checkpoint of `previous`, on the same terms.
pub(crate) fn propose_next(
    node: &Node,
    previous: JobId,
    target: &node::Node,
    prompt: Option<String>,
) -> Result<api::Job> {
    write(node, next_spec(node, previous, target, prompt)?)
}

/// Makes the member, without a seat: nothing on this machine is to be woken for it.
fn cast(node: &Node, Casting { team, name, .. }: &Casting, action: &Action) -> Result<Role> {
    let agent = action
        .provider()
        .ok_or_else(|| Failure::new("a command cannot be a member of a team", "name a provider"))?;
    let known = node.read(|ledger, replica| Ok(ledger.reader(replica, now()).team(team).ok()))?;
    if known.is_some_and(|team| team.member(name).is_ok_and(|member| member.agent.is_none())) {
        return Err(Failure::new(format!("{name} is a person in {team}"), "take another name"));
    }
    let (team, member) = node.write(|ledger, replica| {
        ledger.perform(replica, &mut rand::rng(), now(), None, |desk| {
            desk.join_team(team, name, Some(agent))
        })
    })?;
    Ok(Role { team, member })
}

/// The prompt and the terms of `fresh`, with the work and the conversation of `previous`.
fn as_next(node: &Node, fresh: Spec, previous: JobId, target: &node::Node) -> Result<Spec> {
    let mut next = next_spec(node, previous, target, Some(api::describe(&fresh.action)))?;
    let is_same_repository = match (&mut next.repository, fresh.repository) {
        (Some(old), Some(new)) => {
            let remote = std::mem::replace(&mut old.remote, new.remote.clone());
            old.name == new.name && remote.zip(new.remote).is_none_or(|(old, new)| old == new)
        }
        (old, new) => old.is_none() && new.is_none(),
    };
    if !is_same_repository
        || (next.role, next.action.provider()) != (fresh.role, fresh.action.provider())
    {
        return Err(Failure::new(
            format!("the role's last job, {}, had another repository or agent", next.job().short()),
            "start it anew with --fresh",
        ));
    }
    next.secrets = fresh.secrets;
    Ok(Spec { task: fresh.task, terms: fresh.terms, expires_at: fresh.expires_at, ..next })
}

fn next_spec(
    node: &Node,
    previous: JobId,
    target: &node::Node,
    prompt: Option<String>,
) -> Result<Spec> {
    let (mut spec, job) = job::load(node, previous)?;
    let attempts = job::attempts(node, previous)?;
    // The id of a first attempt is the hash of its spec, which is about to change.
    let (first, start) = (spec.job(), job.reached(&spec));
    // An attempt that saved no new conversation has yet to act on its prompt.
    let has_talked = start.conversation != spec.conversation;
    if let Action::Agent { prompt, .. } = &mut spec.action
        && (start.conversation.is_none() && start.work.is_some() && !prompt.contains(AFRESH))
    {
        *prompt += &format!("\n\n{AFRESH}");
    }
    match (&mut spec.action, prompt) {
        (Action::Agent { prompt, .. }, Some(more)) if !has_talked => {
            *prompt += &format!("\n\n{more}")
        }
        (Action::Agent { prompt, .. }, more) if has_talked => {
            *prompt = more.unwrap_or(GO_ON.into())
        }
        (Action::Command(_), Some(_)) => {
            return Err(Failure::new(
                "the job is a command, and has no agent to tell",
                "run it again with `agents job resume`",
            ));
        }
        _ => {}
    }
    check_action(&spec.action)?;
    if let Some(repository) = &mut spec.repository {
        repository.progress = start.work;
    }
    let proposed_at = now();
    Ok(Spec {
        nonce: Digest::random(&mut rand::rng()),
        target: target.key,
        incarnation: incarnation(node, target)?,
        attempt: attempts.next_number(),
        first: Some(first),
        conversation: start.conversation,
        proposed_at,
        expires_at: proposed_at + limits::JOB_EXPIRY_DEFAULT,
        ..spec
    })
}

fn write(node: &Node, spec: Spec) -> Result<api::Job> {
    let id = spec.id();
    node.record(&Event::Job(JobEvent::Proposed(Box::new(spec))))?;
    job::show(node, id)
}

async fn choose(
    node: &Arc<Node>,
    name: String,
    action: &Action,
    sandbox: Sandbox,
) -> Result<node::Node> {
    let (provider, sandboxed) = (action.provider().map(str::to_owned), sandbox != Sandbox::Waived);
    Choose { name, provider, sandboxed, except: None }.perform(node).await
}

fn incarnation(node: &Node, target: &node::Node) -> Result<Incarnation> {
    let known =
        node.read(|ledger, _| Ok(ledger.view.machine(&target.key).map(|it| it.incarnation)))?;
    known.ok_or_else(|| {
        Failure::new(
            format!("`{}` has not been heard from yet", target.name),
            "run `agents sync` there, then here",
        )
    })
}

pub(super) fn store(node: &Node, file: &Path) -> Result<Blob> {
    let stored: io::Result<_> =
        fs_err::File::open(file).and_then(|file| node.space.blobs().add(&mut rand::rng(), file));
    stored.explain("cannot store what the job needs", "check that the disk has room")
}

/// An agent that this machine has never heard of may be in the target's configuration.
async fn check_provider(node: &Node, target: &node::Node, action: &Action) -> Result<()> {
    let Some(name) = action.provider() else { return Ok(()) };
    let configured =
        block_in_place(|| Config::load(&node.home)).is_ok_and(|it| it.providers.contains_key(name));
    if agents_providers::NAMES.contains(&name) || configured {
        return Ok(());
    }
    let known = presence(node, target.key)
        .await
        .map(|it| it.providers.into_iter().map(|it| it.name).collect::<Vec<_>>());
    let known = known.unwrap_or_else(|| agents_providers::NAMES.map(String::from).into());
    match known.iter().any(|known| known == name) {
        true => Ok(()),
        false => Err(Failure::new(
            format!("there is no provider `{name}`"),
            format!(
                "the providers are: {}; for one that only {} has, it must be online",
                known.join(", "),
                target.name
            ),
        )),
    }
}

fn check(proposal: &Propose) -> Result<()> {
    check_action(&proposal.action)?;
    let terms = &proposal.terms;
    let (message, hint) = if !(1..=limits::JOB_EXPIRY).contains(&proposal.expires_in) {
        ("a job must expire within a week", "use, for example, --expires 10m or --expires 7d")
    } else if terms.time_limit == 0 {
        ("the job has no time to run", "use, for example, --time-limit 2h")
    } else if terms.setup.iter().chain(&terms.domains).map(String::len).sum::<usize>()
        > limits::NOTE
    {
        (
            "the setup command and the hosts are longer than 64 KiB",
            "put the command in a script of the repository",
        )
    } else if proposal.action.provider().is_none()
        && (terms.turns.is_some() || terms.cost.is_some())
    {
        ("a command has no turns and no cost to limit", "use --time-limit")
    } else {
        return Ok(());
    };
    Err(Failure::new(message, hint))
}

fn check_action(action: &Action) -> Result<()> {
    match api::describe(action) {
        text if text.trim().is_empty() => {
            Err(Failure::new("the job has nothing to do", "give a prompt, or a command after `--`"))
        }
        text if text.len() > limits::TEXT => Err(Failure::new(
            "the prompt or command is longer than 1 MiB",
            "put it in a file of the repository",
        )),
        _ => Ok(()),
    }
}
