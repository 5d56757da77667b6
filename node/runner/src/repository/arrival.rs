//! Sets a job's work up for a person to go on with: its branch, and its uncommitted changes uncommitted.

use std::path::{Path, PathBuf};

use super::{Checkout, Git, RepositoryError};

type Result<T> = std::result::Result<T, RepositoryError>;

/// What agents run or obey, unasked, in a folder that they are started in.
const AGENT_SETTINGS: [&str; 6] = [".claude", ".codex", ".gemini", ".grok", ".agents", ".mcp.json"];
/// git keeps these while it is in the middle of something.
const UNFINISHED: [&str; 6] =
    ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG", "rebase-merge", "rebase-apply"];

/// A work tree at one moment.
#[derive(Clone, Copy)]
pub struct State<'a> {
    /// The commit that is checked out, unless there is none yet.
    pub head: Option<&'a str>,
    /// `head`, or a commit on top of it that holds the uncommitted changes.
    pub commit: &'a str,
}

/// A job's work, all of whose objects are in the repository.
pub struct Arrival<'a> {
    /// The job's branch.
    pub branch: &'a str,
    /// What the job was given.
    pub sent: State<'a>,
    /// What it has made of that.
    pub reached: State<'a>,
}

impl Checkout {
    /// Its folder.
    pub fn top(&self) -> &Path {
        &self.top
    }

    /// Makes the work arrive, and returns where. That is this work tree if `may_stay` and it holds
    /// nothing but what the job was given, and else a new one at `elsewhere`. A branch that is
    /// checked out already, or has commits of its own, is left as it is.
    pub fn receive(
        &self,
        work: &Arrival,
        may_stay: bool,
        elsewhere: &Path,
        scratch: &Path,
    ) -> Result<PathBuf> {
        let reference = format!("refs/heads/{}", work.branch);
        let is_on_branch =
            |commit| self.git.run(&["merge-base", "--is-ancestor", commit, &reference]).is_ok();
        if let Some(tree) =
            self.tree_on(&reference)?.filter(|_| work.reached.head.is_none_or(is_on_branch))
        {
            return Ok(tree);
        }
        self.fetch(work.reached.commit, work.branch)?;
        let elsewhere_name = elsewhere.to_string_lossy();
        if self.git.run(&["rev-parse", &reference])? != work.reached.commit {
            unhooked(
                &self.git,
                &["worktree", "add", "--quiet", "--", &elsewhere_name, work.branch],
            )?;
            return Ok(elsewhere.into());
        }
        let tree = if may_stay && self.is_as_sent(work, scratch)? {
            // What the job has undone of the uncommitted changes can still be had from here.
            unhooked(
                &self.git,
                &["update-ref", &format!("refs/sent/{}", work.branch), work.sent.commit],
            )?;
            unhooked(&self.git, &["add", "--all"])?;
            unhooked(
                &self.git,
                &[
                    "read-tree",
                    "-m",
                    "-u",
                    "--no-recurse-submodules",
                    work.sent.commit,
                    work.reached.commit,
                ],
            )?;
            &self.top
        } else {
            unhooked(
                &self.git,
                &[
                    "worktree",
                    "add",
                    "--quiet",
                    "--detach",
                    "--",
                    &elsewhere_name,
                    work.reached.commit,
                ],
            )?;
            elsewhere
        };
        let git = Git::within(tree);
        match work.reached.head {
            Some(head) => unhooked(&git, &["update-ref", &reference, head]),
            None => unhooked(&git, &["update-ref", "-d", &reference]),
        }?;
        unhooked(&git, &["symbolic-ref", "-m", "attach a job", "HEAD", &reference])?;
        unhooked(&git, &["reset", "--quiet"])?;
        Ok(tree.into())
    }

    /// The files in which the job has changed what an agent would run or obey here.
    pub fn changed_settings(&self, work: &Arrival) -> Result<Vec<String>> {
        let patterns = AGENT_SETTINGS.map(|name| format!(":(icase){name}"));
        self.changes(work, &[&["--"], &patterns.each_ref().map(String::as_str)[..]].concat())
    }

    fn changes(&self, work: &Arrival, options: &[&str]) -> Result<Vec<String>> {
        self.names(
            &[
                &["diff-tree", "-r", "-z", "--name-only", work.sent.commit, work.reached.commit],
                options,
            ]
            .concat(),
        )
    }

    fn tree_on(&self, reference: &str) -> Result<Option<PathBuf>> {
        let (trees, wanted) = (
            self.git.run(&["worktree", "list", "--porcelain", "-z"])?,
            format!("branch {reference}"),
        );
        let entry = trees.split("\0\0").find(|entry| entry.split('\0').any(|fact| fact == wanted));
        let Some(tree) =
            entry.and_then(|entry| entry.split('\0').next()?.strip_prefix("worktree "))
        else {
            return Ok(None);
        };
        // One whose folder was deleted would still keep the branch to itself.
        match Path::new(tree).exists() {
            true => Ok(Some(tree.into())),
            false => self.git.run(&["worktree", "remove", "--", tree]).map(|_| None),
        }
    }

    /// Whether all that would be replaced here is known to have gone to the job.
    fn is_as_sent(&self, work: &Arrival, scratch: &Path) -> Result<bool> {
        let head = self.git.run(&["rev-parse", "--verify", "--quiet", "HEAD"]).ok();
        let own_folder = PathBuf::from(self.git.run(&["rev-parse", "--absolute-git-dir"])?);
        let is_plain = |file: &String| file.starts_with("H ");
        if head.as_deref() != work.sent.head
            || self.git.run(&["symbolic-ref", "--quiet", "HEAD"]).is_err()
            || UNFINISHED.iter().any(|name| own_folder.join(name).exists())
            || !self.names(&["ls-files", "-v", "-z"])?.iter().all(is_plain)
        {
            return Ok(false);
        }
        // A staged version that is not the one on disk never went to the job, and nor did ignored files.
        let unstaged = self.names(&["diff", "--name-only", "--no-renames", "-z"])?;
        let staged = self.names(&["diff", "--name-only", "--no-renames", "-z", "--cached"])?;
        let ignored = self.names(&[
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ])?;
        let collides = |added: &String| {
            ignored.iter().any(|kept| {
                Path::new(added).starts_with(kept) || Path::new(kept).starts_with(added)
            })
        };
        if staged.iter().any(|file| unstaged.binary_search(file).is_ok())
            || self.changes(work, &["--diff-filter=A"])?.iter().any(collides)
        {
            return Ok(false);
        }
        let trial = self.git.with("GIT_INDEX_FILE", scratch.join("trial-index"));
        unhooked(&trial, &["read-tree", work.sent.commit])?;
        let _ = unhooked(&trial, &["update-index", "-q", "--refresh"]);
        let differences =
            trial.run(&["ls-files", "--modified", "--others", "--exclude-standard"])?;
        Ok(differences.is_empty() && staged.iter().all(|file| self.has_gone_along(work, file)))
    }

    /// A file that was staged by force since then is ignored, and so no difference.
    fn has_gone_along(&self, work: &Arrival, file: &str) -> bool {
        self.top.join(file).symlink_metadata().is_err()
            || self.git.run(&["cat-file", "-e", &format!("{}:{file}", work.sent.commit)]).is_ok()
    }

    fn names(&self, args: &[&str]) -> Result<Vec<String>> {
        Ok(self.git.run(args)?.split_terminator('\0').map(str::to_owned).collect())
    }
}

/// The user's hooks may be files of the work tree, which are now the job's.
fn unhooked(git: &Git, args: &[&str]) -> Result<String> {
    let settings = [
        "-c",
        "core.hooksPath=/dev/null",
        "-c",
        "core.fsmonitor=false",
        "-c",
        "core.splitIndex=false",
    ];
    git.run(&[&settings, args].concat())
}
