//! What every way of proposing a job does with its repository.

use std::path::Path;

use agents_api::{
    Client, Failure, Home, Result,
    job::{Chains, Packed},
};
use agents_runner::repository::{Checkout, RepositoryError};

#[derive(clap::Args)]
pub(crate) struct Pushing {
    /// Do not let it push to the repository's remote
    #[arg(long)]
    no_push: bool,
}

impl Pushing {
    pub(crate) fn pack(&self, home: &Home, dir: &Path, scratch: &Path) -> Result<Packed> {
        let packed = pack(home, dir, scratch)?;
        Ok(Packed { remote: packed.remote.filter(|_| !self.no_push), ..packed })
    }
}

/// Bundles the repository at `dir`, uncommitted changes included, into `scratch`.
pub(crate) fn pack(home: &Home, dir: &Path, scratch: &Path) -> Result<Packed> {
    let checkout = Checkout::find(dir).map_err(explain)?;
    let earlier = Client::start(home)?.call(&Chains {})?;
    let agents_runner::repository::Packed { name, remote, policy, head, commit, reused, added } =
        checkout.pack(scratch, &earlier).map_err(explain)?;
    Ok(Packed { name, remote, policy, head, commit, reused, added })
}

pub(super) fn explain(error: RepositoryError) -> Failure {
    let hint = match &error {
        RepositoryError::NoGit => "install git",
        RepositoryError::NotARepository { .. } => {
            "name a git work tree as the repository, or make one with `git init`"
        }
        RepositoryError::Unsupported(_) => "use a full clone, made without --depth or --filter",
        RepositoryError::Lfs(_) => "propose the job from a branch that has no such files",
        RepositoryError::Nested(_) => {
            "if the job does not need it and it is untracked, list it in .git/info/exclude"
        }
        RepositoryError::Policy(_) => "correct or remove it; no job runs without its restrictions",
        RepositoryError::Diverged(_) => "rename it with `git branch --move`, and fetch again",
        RepositoryError::Git(..) => "put right what git names, and try again",
        RepositoryError::Io(_) => "check that the disk has room",
    };
    Failure::new(error, hint)
}
