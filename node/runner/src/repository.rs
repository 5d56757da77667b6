//! The user's own repository: packing it for a job, and taking a job's result into it.
//!
//! This runs in the user's process, not the daemon's.

mod arrival;
mod bare;
mod chain;
mod git;
mod pack;
pub(crate) mod remote;

use std::path::{Path, PathBuf};

pub(crate) use self::bare::{Format, lay_out};
pub use self::{
    arrival::{Arrival, State},
    bare::{Bare, Change},
    git::Git,
    pack::Packed,
};
use crate::REPOSITORY_POLICY;

/// What the reflog says of a branch that [`Checkout::fetch`] set.
const FETCHED: &str = "agents job fetch";

/// Why a repository could not be packed or fetched into.
#[derive(Debug, thiserror::Error)]
pub enum RepositoryError {
    /// git is not there.
    #[error("git is not installed, or not on the PATH")]
    NoGit,
    /// The folder is not inside a work tree.
    #[error("{} is not a git repository ({reason})", dir.display())]
    NotARepository {
        /// The folder.
        dir: PathBuf,
        /// What git said.
        reason: String,
    },
    /// A bundle of it would be incomplete.
    #[error("the repository {0}, which cannot travel with a job")]
    Unsupported(&'static str),
    /// A bundle would hold only a pointer to the file.
    #[error("`{0}` is kept in Git LFS, which cannot travel with a job")]
    Lfs(String),
    /// A bundle would hold only the id of the commit that is checked out there.
    #[error("`{0}` is a repository of its own, and submodules cannot travel with a job")]
    Nested(String),
    /// A restriction may be among what cannot be read.
    #[error("{REPOSITORY_POLICY} {0}")]
    Policy(String),
    /// The branch holds commits of the user's that the job's result lacks.
    #[error("the branch {0} has commits that are not the job's")]
    Diverged(String),
    /// git failed.
    #[error("`git {0}` failed: {1}")]
    Git(String, String),
    /// A scratch file could not be written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// A work tree.
pub struct Checkout {
    top: PathBuf,
    git: Git,
}

impl Checkout {
    /// The work tree that `dir` is in.
    pub fn find(dir: &Path) -> Result<Self, RepositoryError> {
        let top =
            Git::within(dir).run(&["rev-parse", "--show-toplevel"]).map_err(
                |error| match error {
                    RepositoryError::Git(_, reason) => {
                        RepositoryError::NotARepository { dir: dir.to_owned(), reason }
                    }
                    other => other,
                },
            )?;
        Ok(Self { git: Git::within(top.as_ref()), top: top.into() })
    }

    /// git, in this repository.
    pub fn git(&self) -> &Git {
        &self.git
    }

    /// Points `branch` at `commit`, whose objects must be here. A branch that already has it is left
    /// alone, and one is only rewound if nothing but an earlier checkpoint was ever put on it.
    pub fn fetch(&self, commit: &str, branch: &str) -> Result<(), RepositoryError> {
        let reference = format!("refs/heads/{branch}");
        let is_ancestor = |older: &str, newer: &str| {
            let test = ["merge-base", "--is-ancestor", "--end-of-options", older, newer];
            self.git.run(&test).is_ok()
        };
        if is_ancestor(commit, &reference) {
            return Ok(());
        }
        let is_ours = || {
            let last = ["log", "-g", "-1", "--no-show-signature", "--format=%gs", &reference, "--"];
            self.git.run(&last).is_ok_and(|last| last.starts_with(FETCHED))
        };
        if self.git.has(&reference) && !is_ancestor(&reference, commit) && !is_ours() {
            return Err(RepositoryError::Diverged(branch.into()));
        }
        // Unlike `update-ref`, this checks that the history is whole and the branch not checked out.
        let fetch = "-c core.logAllRefUpdates=true fetch --quiet --no-tags --no-write-fetch-head \
            --no-recurse-submodules --no-auto-maintenance .";
        let refspec = format!("+{commit}:{reference}");
        let fetch: Vec<_> = fetch.split_whitespace().chain([refspec.as_str()]).collect();
        self.git.with("GIT_REFLOG_ACTION", FETCHED).run(&fetch).map(drop)
    }

    fn git_path(&self, name: &str) -> Result<PathBuf, RepositoryError> {
        match self.git.run(&["rev-parse", "--path-format=absolute", "--git-path", name])? {
            path if path.contains('\n') => {
                Err(RepositoryError::Unsupported("has a line break in its path"))
            }
            path => Ok(path.into()),
        }
    }
}

/// Whether the text names an object in full, and so cannot be taken for a ref or an option.
pub fn is_hash(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}
