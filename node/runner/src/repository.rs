//! The user's own repository: packing it for a job, and taking a job's result into it.
//!
//! This runs in the user's process, not the daemon's.

mod git;

use std::path::{Path, PathBuf};

pub use self::git::Git;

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
    /// A bundle would hold only the id of the commit that is checked out there.
    #[error("`{0}` is a repository of its own, and submodules cannot travel with a job")]
    Nested(String),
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

/// A bundle of a checkout as it stood.
pub struct Packed {
    /// The name of its folder.
    pub name: String,
    /// The commit that was checked out, unless there is none yet.
    pub head: Option<String>,
    /// `head`, or a commit on top of it with the uncommitted changes.
    pub commit: String,
    /// The file.
    pub bundle: PathBuf,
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

    /// Bundles the checked-out commit, its history, and all changes that git does not ignore.
    /// Everything is written to `scratch`; the repository, its index and its refs stay as they are.
    pub fn pack(&self, scratch: &Path) -> Result<Packed, RepositoryError> {
        let facts = [
            "--is-shallow-repository",
            "--show-object-format",
            "--git-path",
            "objects",
            "--git-path",
            "index",
        ];
        let facts =
            self.git.run(&[&["rev-parse", "--path-format=absolute"], &facts[..]].concat())?;
        let [shallow, format, objects, index] = facts.lines().collect::<Vec<_>>()[..] else {
            return Err(RepositoryError::Unsupported("has a line break in its path"));
        };
        if shallow == "true" {
            return Err(RepositoryError::Unsupported("is a shallow clone"));
        }
        let head = self.git.run(&["rev-parse", "--verify", "--quiet", "HEAD^{commit}"]).ok();

        // A repository of our own borrows the user's objects and takes the new ones.
        let own = Git::within(scratch);
        own.run(&[
            "init",
            "--quiet",
            "--bare",
            "--template=",
            &format!("--object-format={format}"),
        ])?;
        fs_err::write(scratch.join("objects/info/alternates"), objects)?;
        if let Some(original) = agents_log::files::absent_is_fine(fs_err::metadata(index))? {
            fs_err::copy(index, scratch.join("index"))?;
            // git trusts a file's recorded size and time only if they are older than the index itself.
            std::fs::File::open(scratch.join("index"))?.set_modified(original.modified()?)?;
        }
        let staging = self
            .git
            .with("GIT_OBJECT_DIRECTORY", scratch.join("objects"))
            .with("GIT_INDEX_FILE", scratch.join("index"));
        let commit = snapshot(&staging, head.as_deref())?;
        own.run(&["--git-dir=.", "update-ref", "refs/heads/job", &commit])?;
        own.run(&["--git-dir=.", "bundle", "create", "--quiet", "job.bundle", "refs/heads/job"])?;

        let name = self.top.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Packed { name, head, commit, bundle: scratch.join("job.bundle") })
    }

    /// Whether the commit is here.
    pub fn has(&self, commit: &str) -> bool {
        self.git
            .run(&[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{commit}^{{commit}}"),
            ])
            .is_ok()
    }

    /// Takes in the objects of a bundle that a job was sent, without making a ref.
    pub fn unbundle(&self, bundle: &Path) -> Result<(), RepositoryError> {
        self.git.run(&["bundle", "unbundle", &bundle.to_string_lossy()]).map(drop)
    }

    /// Makes `branch` from a job's result, and returns its commit. A branch that has moved on is left alone.
    pub fn fetch(&self, bundle: &Path, branch: &str) -> Result<String, RepositoryError> {
        let (bundle, reference) = (bundle.to_string_lossy(), format!("refs/heads/{branch}"));
        let heads = self.git.run(&["bundle", "list-heads", &bundle, "HEAD"])?;
        let commit = heads.split(' ').next().unwrap_or_default();
        if self
            .git
            .run(&["merge-base", "--is-ancestor", "--end-of-options", commit, &reference])
            .is_err()
        {
            let options = [
                "--no-tags",
                "--no-write-fetch-head",
                "--no-recurse-submodules",
                "--no-auto-maintenance",
            ];
            let refspec = format!("HEAD:{reference}");
            self.git.run(
                &[&["-c", "fetch.fsckObjects=true", "fetch"], &options[..], &[&bundle, &refspec]]
                    .concat(),
            )?;
        }
        Ok(commit.to_owned())
    }
}

/// A commit with the work tree as it is, which is `head` itself if nothing has changed.
fn snapshot(git: &Git, head: Option<&str>) -> Result<String, RepositoryError> {
    if !git
        .run(&["ls-files", "--cached", "--others", "--exclude-standard", ":(attr:filter=lfs)"])?
        .is_empty()
    {
        return Err(RepositoryError::Unsupported("keeps files in Git LFS"));
    }
    git.run(&["-c", "core.splitIndex=false", "add", "--all"])?;
    if let Some(nested) =
        git.run(&["ls-files", "--stage"])?.lines().find(|file| file.starts_with("160000 "))
    {
        return Err(RepositoryError::Nested(
            nested.split('\t').next_back().unwrap_or_default().into(),
        ));
    }
    let tree = git.run(&["-c", "core.splitIndex=false", "write-tree"])?;
    let mut commit = vec![
        "commit-tree",
        "--no-gpg-sign",
        "-m",
        "Changes that were uncommitted when the job was proposed",
        &tree,
    ];
    if let Some(head) = head {
        if git.run(&["rev-parse", &format!("{head}^{{tree}}")])? == tree {
            return Ok(head.to_owned());
        }
        commit.extend(["-p", head]);
    }
    git.run(
        &[&["-c", "user.name=agents job", "-c", "user.email=job@agents.invalid"], &commit[..]]
            .concat(),
    )
}
