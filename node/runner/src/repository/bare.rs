//! Repositories of our own. They are laid out by hand, which saves a process on the way to a job's start.

use std::{io, path::Path};

use super::{Checkout, Git, RepositoryError};

/// How a repository names its objects.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Sha1,
    Sha256,
}

impl Format {
    pub(crate) fn of(commit: &str) -> Self {
        if commit.len() == 64 { Self::Sha256 } else { Self::Sha1 }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Sha1 => "sha1",
            Self::Sha256 => "sha256",
        }
    }
}

/// Makes an empty git folder, as `git help repository-layout` has it, on the unborn `branch`.
pub(crate) fn lay_out(dir: &Path, format: Format, branch: &str, settings: &str) -> io::Result<()> {
    for folder in ["objects/info", "objects/pack", "refs/heads"] {
        fs_err::create_dir_all(dir.join(folder))?;
    }
    let version = match format {
        Format::Sha1 => "0",
        Format::Sha256 => "1\n[extensions]\n\tobjectFormat = sha256",
    };
    let config = format!("[core]\n\trepositoryFormatVersion = {version}\n{settings}");
    fs_err::write(dir.join("config"), config)?;
    fs_err::write(dir.join("HEAD"), format!("ref: refs/heads/{branch}\n"))
}

/// A repository with no work tree, in which none of the user's settings apply.
pub struct Bare(Git);

/// What happened to one file.
#[derive(Debug)]
pub struct Change {
    /// Where it is.
    pub path: String,
    /// Lines, unless it is binary.
    pub added: Option<u64>,
    /// Likewise.
    pub removed: Option<u64>,
}

impl Bare {
    /// One in `dir` for the history of `commit`. It reads the objects of `lender`, and never writes there.
    pub fn new(
        dir: &Path,
        commit: &str,
        lender: Option<&Checkout>,
    ) -> Result<Self, RepositoryError> {
        let format = Format::of(commit);
        Self::create(dir, format, lender.filter(|it| it.format().is_ok_and(|it| it == format)))
    }

    pub(super) fn create(
        dir: &Path,
        format: Format,
        lender: Option<&Checkout>,
    ) -> Result<Self, RepositoryError> {
        lay_out(dir, format, "job", "[core]\n\tbare = true\n\tfsync = none\n")?;
        if let Some(objects) = lender.map(|it| it.git_path("objects")).transpose()? {
            let alternates = dir.join("objects/info/alternates");
            fs_err::write(alternates, objects.as_os_str().as_encoded_bytes())?;
        }
        let git = Git::looking_at(dir).with("GIT_DIR", ".").with("GIT_CONFIG_NOSYSTEM", "1");
        Ok(Self(git.with("GIT_CONFIG_GLOBAL", "/dev/null")))
    }

    /// git, in this repository.
    pub fn git(&self) -> &Git {
        &self.0
    }

    /// The patch from one commit to another.
    pub fn patch(&self, from: &str, to: &str) -> Result<Vec<u8>, RepositoryError> {
        self.compare(&["--patch", "--find-renames"], from, to)
    }

    /// The files that differ between two commits.
    pub fn changes(&self, from: &str, to: &str) -> Result<Vec<Change>, RepositoryError> {
        let listing = self.compare(&["--numstat", "-z"], from, to)?;
        let change = |line: &str| {
            let mut fields = line.splitn(3, '\t');
            let (added, removed) = (fields.next()?.parse().ok(), fields.next()?.parse().ok());
            Some(Change { path: fields.next()?.into(), added, removed })
        };
        Ok(String::from_utf8_lossy(&listing).split('\0').filter_map(change).collect())
    }

    fn compare(&self, how: &[&str], from: &str, to: &str) -> Result<Vec<u8>, RepositoryError> {
        let diff =
            ["-c", "core.quotePath=false", "diff-tree", "-r", "--no-ext-diff", "--no-textconv"];
        self.0.bytes(&[&diff, how, &["--end-of-options", from, to]].concat())
    }
}

impl Checkout {
    pub(super) fn format(&self) -> Result<Format, RepositoryError> {
        let name = self.git.run(&["rev-parse", "--show-object-format"])?;
        let known = [Format::Sha1, Format::Sha256].into_iter().find(|it| it.name() == name);
        known.ok_or(RepositoryError::Unsupported("names its objects by an unknown hash"))
    }
}
