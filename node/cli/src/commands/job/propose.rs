use std::path::{Path, PathBuf};

use agents_api::{
    Failure, Hint, Result,
    job::{Action, Packed, Propose, Sandbox},
    node::Find,
};
use agents_runner::repository::{Checkout, RepositoryError};
use agents_shared::{Millis, limits};

use crate::{parse, shell::Shell};

/// Propose a job; nothing runs until it is approved
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("action").required(true))]
pub(crate) struct Args {
    /// The machine to run it on
    #[arg(long, value_name = "NAME")]
    node: String,
    /// Send this git repository along, uncommitted changes included; without it the job gets an empty folder
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// The agent to give the prompt to: `claude`
    #[arg(long, value_name = "NAME", group = "action", requires = "prompt")]
    provider: Option<String>,
    /// The agent's model, in place of its default
    #[arg(long, requires = "provider")]
    model: Option<String>,
    /// How long it may wait to start, up to a week [default: 1d]
    #[arg(long, value_name = "TIME", value_parser = parse::duration)]
    expires: Option<Millis>,
    /// How long it may run [default: 12h]
    #[arg(long, value_name = "TIME", value_parser = parse::duration)]
    time_limit: Option<Millis>,
    /// Run it with all the access of the daemon's user
    #[arg(long)]
    no_sandbox: bool,
    /// Give a command no network
    #[arg(long, conflicts_with_all = ["no_sandbox", "provider"])]
    no_network: bool,
    /// Sign it in the same step
    #[arg(long)]
    approve: bool,
    /// What to ask the agent, or `-` for standard input
    #[arg(requires = "provider")]
    prompt: Option<String>,
    /// A program and its arguments, in place of an agent
    #[arg(last = true, group = "action")]
    argv: Vec<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let action = match self.provider.zip(self.prompt) {
            Some((provider, prompt)) => {
                Action::Agent { provider, model: self.model, prompt: parse::text(prompt)? }
            }
            None => Action::Command(self.argv),
        };
        let sandbox = match (self.no_sandbox, self.no_network) {
            (true, _) => Sandbox::Waived,
            (_, true) => Sandbox::Offline,
            _ => Sandbox::Networked,
        };
        // What can fail quickly is tried before anything is packed or written.
        shell.call(&Find { name: self.node.clone() })?;
        let approver = self.approve.then(|| shell.approver()).transpose()?;
        let unlocked = approver
            .as_ref()
            .filter(|_| shell.options.passphrase_file.is_some())
            .map(|locked| shell.unlock(locked))
            .transpose()?;

        let scratch = shell.scratch()?;
        let progress = shell.progress("Packing");
        let repository = self.repo.map(|dir| pack(&dir, scratch.path())).transpose()?;
        let expires_in = self.expires.unwrap_or(limits::JOB_EXPIRY_DEFAULT);
        let job = shell.call(&Propose {
            node: self.node,
            repository,
            action,
            sandbox,
            expires_in,
            time_limit: self.time_limit.unwrap_or(limits::JOB_TIME_DEFAULT),
        })?;
        drop((scratch, progress));

        let next_step = format!("agents job approve {}", job.id.short());
        match approver {
            Some(locked) => super::approve::sign(shell, &job, |shell| {
                unlocked.map_or_else(|| shell.unlock(&locked), Ok)
            })
            .hint(format!("the job is proposed; sign it with `{next_step}`")),
            None => shell.print(&job, || {
                format!("Proposed {} for {}. To run it: {next_step}", job.id.short(), job.node)
            }),
        }
    }
}

/// Bundles the repository at `dir`, uncommitted changes included, into `scratch`.
pub(crate) fn pack(dir: &Path, scratch: &Path) -> Result<Packed> {
    let packed = Checkout::find(dir).and_then(|it| it.pack(scratch)).map_err(explain)?;
    Ok(Packed {
        name: packed.name,
        head: packed.head,
        commit: packed.commit,
        bundle: packed.bundle,
    })
}

pub(super) fn explain(error: RepositoryError) -> Failure {
    let hint = match &error {
        RepositoryError::NoGit => "install git",
        RepositoryError::NotARepository { .. } => {
            "name a git work tree as the repository, or make one with `git init`"
        }
        RepositoryError::Unsupported(_) => {
            "use a full clone (`git fetch --unshallow`) that has no LFS files"
        }
        RepositoryError::Nested(_) => {
            "if the job does not need it and it is untracked, list it in .git/info/exclude"
        }
        RepositoryError::Git(..) => "put right what git names, and try again",
        RepositoryError::Io(_) => "check that the disk has room",
    };
    Failure::new(error, hint)
}
