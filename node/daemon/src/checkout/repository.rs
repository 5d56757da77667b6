//! What git says about a repository, and the files whose change would make it say something else.
//!
//! Each file is fingerprinted before git reads it, so that a change in between is not missed.
//! None of the commands runs a hook.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
};

use agents_crdt::project::Clues;
use agents_log::files::Fingerprint;
use agents_runner::repository::{Git, RepositoryError};

use super::{folder_name, remote};

/// Where to look for the first commit. An orphan branch such as `gh-pages` has one of its own.
const DEFAULT_BRANCHES: [&str; 7] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
    "refs/heads/trunk",
    "HEAD",
];
/// Of all work trees together. A folder changes whenever a ref in it does.
const SHARED_FILES: [&str; 6] =
    ["config", "shallow", "packed-refs", "refs/heads", "refs/remotes/origin", "reftable"];
const WORK_TREE_FILES: [&str; 2] = ["HEAD", "config.worktree"];

#[derive(Default)]
pub(super) struct Repository {
    pub(super) top: PathBuf,
    pub(super) clues: Clues,
    /// The commit from which the first one was found.
    tip: Option<String>,
    watched: BTreeMap<PathBuf, Option<Fingerprint>>,
}

/// Whether `dir` is the top of a work tree.
pub(super) fn is_top(dir: &Path) -> bool {
    let dot_git = dir.join(".git");
    dot_git.metadata().is_ok_and(|found| found.is_file() || dot_git.join("HEAD").exists())
}

impl Repository {
    /// Asks git. What it said `before` saves walking the whole history again.
    pub(super) fn ask(top: &Path, before: Option<&Self>) -> Self {
        let mut repository = Self { top: top.to_owned(), ..Self::default() };
        if let Err(error) = repository.fill(before) {
            tracing::debug!(%error, "git does not say which project a folder belongs to");
            // A refusal ends with a `chown`, a repair, or a line in the user's settings.
            repository.watch([top.join(".git")]);
            if matches!(error, RepositoryError::NoGit) {
                repository.watched.clear();
            }
        }
        repository
    }

    pub(super) fn is_current(&self) -> bool {
        !self.watched.is_empty()
            && self.watched.iter().all(|(path, seen)| Fingerprint::of(path).ok() == *seen)
    }

    fn fill(&mut self, before: Option<&Self>) -> Result<(), RepositoryError> {
        let (git, dot_git) = (Git::looking_at(&self.top), self.top.join(".git"));
        self.watch(user_settings());
        // As a folder it changes with every `git status`. As a file it says where the repository is.
        self.watch([if dot_git.is_file() { dot_git } else { dot_git.join("config") }]);
        let own = self.top.join(git.run(&["rev-parse", "--git-dir"])?);
        let shared = self.top.join(git.run(&["rev-parse", "--git-common-dir"])?);
        self.watch(WORK_TREE_FILES.map(|file| own.join(file)));
        self.watch(SHARED_FILES.map(|file| shared.join(file)));

        self.read_settings(&git)?;
        self.clues.name = match &self.clues.remote {
            Some(remote) => remote.rsplit('/').next().unwrap_or(remote).to_owned(),
            None if own == shared => folder_name(&self.top),
            None => main_work_tree_name(&shared),
        };
        if !shared.join("shallow").exists() {
            self.watch(git.run(&["symbolic-ref", "HEAD"]).map(|branch| shared.join(branch)));
            self.find_first_commit(&git, before)?;
        }
        Ok(())
    }

    fn read_settings(&mut self, git: &Git) -> Result<(), RepositoryError> {
        let listing = git.run(&["config", "--list", "--name-only", "--show-origin", "--null"])?;
        let fields: Vec<_> = listing.split('\0').collect();
        let mut remotes = Vec::new();
        for [origin, key] in fields.as_chunks().0 {
            self.watch(origin.strip_prefix("file:").map(|file| self.top.join(file)));
            remotes.extend(key.strip_prefix("remote.").and_then(|key| key.strip_suffix(".url")));
        }
        if fields.contains(&"agents.project") {
            let name = git.run(&["config", "--get", "agents.project"])?;
            self.clues.setting = Some(name.trim().to_owned()).filter(|name| !name.is_empty());
        }
        remotes.sort_by_key(|name| *name != "origin");
        // Unlike the setting itself, `get-url` spells out the user's `insteadOf` shorthands.
        let url = |name| git.run(&["remote", "get-url", "--", name]).ok();
        self.clues.remote = remotes.into_iter().find_map(|name| remote::normalise(&url(name)?));
        Ok(())
    }

    fn find_first_commit(
        &mut self,
        git: &Git,
        before: Option<&Self>,
    ) -> Result<(), RepositoryError> {
        let list = |args: &[&str]| git.run(&[&["rev-list"], args, &["--"]].concat());
        let tips =
            list(&[&["--ignore-missing", "--no-walk=unsorted"], &DEFAULT_BRANCHES[..]].concat())?;
        let Some(tip) = tips.lines().next() else { return Ok(()) };
        let grew_from = |old: &str| {
            let added = list(&["--first-parent", "--parents", tip, &format!("^{old}")]);
            added.is_ok_and(|added| {
                added.lines().last().and_then(|l| l.split(' ').nth(1)) == Some(old)
            })
        };
        let same_root =
            |before: &&Self| before.tip.as_ref().is_some_and(|old| old == tip || grew_from(old));
        self.clues.first_commit = match before.filter(same_root) {
            Some(before) => before.clues.first_commit.clone(),
            None => Some(list(&["--first-parent", "--max-parents=0", tip])?),
        };
        self.tip = Some(tip.to_owned());
        Ok(())
    }

    fn watch(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        for path in paths {
            self.watched.entry(path).or_insert_with_key(|path| Fingerprint::of(path).ok());
        }
    }
}

/// The files that `git config --global` may write, whether or not they exist yet.
fn user_settings() -> impl Iterator<Item = PathBuf> {
    let under = |variable, file| env::var_os(variable).map(|dir| Path::new(&dir).join(file));
    let chosen = env::var_os("GIT_CONFIG_GLOBAL").map(PathBuf::from);
    let xdg = under("XDG_CONFIG_HOME", "git/config").or(under("HOME", ".config/git/config"));
    [chosen, xdg, under("HOME", ".gitconfig")].into_iter().flatten()
}

/// `shop` for `shop/.git`, `shop/.bare` and `shop.git`.
fn main_work_tree_name(shared: &Path) -> String {
    match (folder_name(shared), shared.parent()) {
        (hidden, Some(parent)) if hidden.starts_with('.') => folder_name(parent),
        (bare, _) => bare.trim_end_matches(".git").to_owned(),
    }
}
