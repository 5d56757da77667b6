//! What a job may do. Three parties have a say, and the strictest wins: the signed spec, the node's
//! configuration, and the repository's own file, which can therefore only tighten.

use std::{num::NonZeroUsize, path::PathBuf, time::Duration};

use agents_crdt::job::{Mode, Sandbox, Spec};
use jiff::SignedDuration;
use serde::Deserialize;

use crate::review::Restrictions;

/// Where a repository keeps its policy.
pub const REPOSITORY_POLICY: &str = ".agents/policy.toml";
/// No setting makes these pushable.
const PROTECTED: [&str; 3] = ["main", "master", "release"];

/// The `[jobs]` table of the node's configuration.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// How many run at once. Others wait their turn.
    pub slots: NonZeroUsize,
    /// The most that any job may touch.
    pub sandbox: Sandbox,
    /// The most that any agent may do unasked.
    pub mode: Mode,
    /// The longest that any job may run.
    pub time_limit: Option<SignedDuration>,
    /// The most turns that any agent may take.
    pub turns: Option<u32>,
    /// The most that any agent may spend, in US dollars.
    pub cost: Option<f64>,
    /// How long an agent may say nothing before it is given up on.
    pub silence: SignedDuration,
    /// A shell command that runs in each clone first.
    pub setup: Option<String>,
    /// Whether jobs may reach the usual package registries, and those that the user's tools are set to.
    pub registries: bool,
    /// More hosts that jobs may reach.
    pub domains: Vec<String>,
    /// Whether jobs may push at all.
    pub push: bool,
    /// Globs of the branches that a job may push besides its own.
    pub push_branches: Vec<String>,
    /// Globs of more branches that none may.
    pub protected_branches: Vec<String>,
    /// More files and folders that sandboxed jobs may read.
    pub readable: Vec<PathBuf>,
    /// How often a running job is saved.
    pub checkpoint_every: SignedDuration,
    /// How long another machine may be unreachable before this one proposes to resume its jobs.
    pub resume_after: SignedDuration,
}

/// [`REPOSITORY_POLICY`].
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RepositoryFile {
    jobs: Tightening,
    review: Restrictions,
}

/// Each setting means what it does in [`Policy`], but a list names the only things that stay allowed.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Tightening {
    slots: Option<NonZeroUsize>,
    sandbox: Option<Sandbox>,
    mode: Option<Mode>,
    time_limit: Option<SignedDuration>,
    turns: Option<u32>,
    cost: Option<f64>,
    domains: Option<Vec<String>>,
    push: Option<bool>,
    push_branches: Option<Vec<String>>,
    protected_branches: Vec<String>,
}

/// What holds for one job.
#[derive(Debug, Clone)]
pub struct Rules {
    /// How many jobs on its repository may run here at once.
    pub slots: NonZeroUsize,
    pub(crate) sandbox: Sandbox,
    pub(crate) mode: Mode,
    pub(crate) time_limit: Duration,
    pub(crate) turns: Option<u32>,
    /// In millionths of a US dollar.
    pub(crate) cost: Option<u64>,
    pub(crate) silence: Duration,
    pub(crate) setup: Vec<String>,
    pub(crate) registries: bool,
    pub(crate) domains: Allowed,
    /// Absent if it may push nothing. Otherwise its own branch is allowed besides these.
    pub(crate) push: Option<Allowed>,
    pub(crate) protected_branches: Vec<String>,
    pub(crate) readable: Vec<PathBuf>,
    pub(crate) checkpoint_every: Duration,
    pub(crate) review: Restrictions,
}

/// A name must match one of the owner's patterns, and one of the repository's if it has a list.
#[derive(Debug, Clone)]
pub(crate) struct Allowed {
    pub(crate) by_owner: Vec<String>,
    pub(crate) by_repository: Option<Vec<String>>,
}

/// The job is refused, since a restriction may be among what cannot be read.
#[derive(Debug, thiserror::Error)]
#[error(
    "the repository's {REPOSITORY_POLICY} cannot be read; correct it and propose the job again: {0}"
)]
pub struct Unreadable(String);

impl Default for Policy {
    fn default() -> Self {
        Self {
            slots: const { NonZeroUsize::new(4).unwrap() },
            sandbox: Sandbox::Waived,
            mode: Mode::Auto,
            time_limit: None,
            turns: None,
            cost: None,
            silence: SignedDuration::from_mins(30),
            setup: None,
            registries: true,
            domains: Vec::new(),
            push: true,
            push_branches: Vec::new(),
            protected_branches: Vec::new(),
            readable: Vec::new(),
            checkpoint_every: SignedDuration::from_mins(1),
            resume_after: SignedDuration::from_mins(10),
        }
    }
}

impl Policy {
    /// The rules for a job with this spec.
    pub fn rules(&self, spec: &Spec) -> Result<Rules, Unreadable> {
        let text = spec.repository.as_ref().and_then(|repository| repository.policy.as_deref());
        let file =
            toml::from_str(text.unwrap_or_default()).map_err(|error| Unreadable(error.to_string()));
        let (RepositoryFile { jobs: repository, review }, signed) = (file?, &spec.terms);
        let time_limits = [self.time_limit, repository.time_limit].map(|limit| limit.map(length));
        // A cost that is negative or no number allows nothing.
        let costs =
            [self.cost, repository.cost].map(|limit| limit.map(|dollars| (dollars * 1e6) as u64));
        let mut sandbox = strictest(signed.sandbox, [Some(self.sandbox), repository.sandbox]);
        if repository.domains.is_some() {
            sandbox = sandbox.min(Sandbox::Fenced);
        }
        Ok(Rules {
            slots: strictest(self.slots, [repository.slots]),
            sandbox,
            mode: strictest(signed.mode, [Some(self.mode), repository.mode]),
            time_limit: strictest(Duration::from_millis(signed.time_limit), time_limits),
            turns: [signed.turns, self.turns, repository.turns].into_iter().flatten().min(),
            cost: costs.into_iter().chain([signed.cost]).flatten().min(),
            silence: length(self.silence),
            setup: self.setup.iter().chain(&signed.setup).cloned().collect(),
            registries: self.registries,
            domains: Allowed {
                by_owner: [&self.domains[..], &signed.domains].concat(),
                by_repository: repository.domains,
            },
            push: (self.push && repository.push != Some(false)).then(|| Allowed {
                by_owner: self.push_branches.clone(),
                by_repository: repository.push_branches,
            }),
            protected_branches: [
                &PROTECTED.map(String::from)[..],
                &self.protected_branches,
                &repository.protected_branches,
            ]
            .concat(),
            readable: self.readable.clone(),
            checkpoint_every: length(self.checkpoint_every).max(Duration::from_millis(100)),
            review,
        })
    }
}

/// Whether a job's machine will be able to read this as [`REPOSITORY_POLICY`].
pub(crate) fn check_repository(text: &str) -> Result<(), toml::de::Error> {
    toml::from_str::<RepositoryFile>(text).map(drop)
}

fn strictest<T: Ord, const N: usize>(first: T, others: [Option<T>; N]) -> T {
    others.into_iter().flatten().fold(first, T::min)
}

fn length(duration: SignedDuration) -> Duration {
    duration.try_into().unwrap_or_default()
}
