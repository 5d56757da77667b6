//! Turns a work tree, as it stands, into what a job's spec says of its repository.

use std::path::{Path, PathBuf};

use agents_crdt::job::Bundle;
use agents_log::files;
use agents_shared::limits;

use super::{Bare, Checkout, Git, RepositoryError, chain};
use crate::{REPOSITORY_POLICY, policy};

/// A checkout as it stood.
pub struct Packed {
    /// The name of its folder.
    pub name: String,
    /// Where it pushes to, without credentials.
    pub remote: Option<String>,
    /// The text of its policy file.
    pub policy: Option<String>,
    /// The commit that was checked out, unless there is none yet.
    pub head: Option<String>,
    /// `head`, or a commit on top of it with the uncommitted changes.
    pub commit: String,
    /// Bundles of earlier jobs that hold the start of its history.
    pub reused: Vec<Bundle>,
    /// The tip and the file of each bundle that follows those.
    pub added: Vec<(String, PathBuf)>,
}

impl Checkout {
    /// Bundles the checked-out commit, its history, and all changes that git does not ignore, less what
    /// one of the `earlier` chains holds. Everything is written to `scratch`; the repository, its index
    /// and its refs stay as they are.
    pub fn pack(&self, scratch: &Path, earlier: &[Vec<Bundle>]) -> Result<Packed, RepositoryError> {
        if self.git.run(&["rev-parse", "--is-shallow-repository"])? == "true" {
            return Err(RepositoryError::Unsupported("is a shallow clone"));
        }
        let head = self.git.run(&["rev-parse", "--verify", "--quiet", "HEAD^{commit}"]).ok();
        let own = Bare::create(scratch, self.format()?, Some(self))?;
        let (own, commit) = (own.git(), self.snapshot(scratch, head.as_deref())?);
        let policy = self.policy(own, &commit)?;

        let reused = head.as_ref().map(|head| chain::reusable(own, head, earlier)).transpose()?;
        let (reused, mut added) = (reused.unwrap_or_default(), Vec::new());
        let mut reached = reused.last().map(|bundle| &bundle.tip);
        for tip in head.iter().chain([&commit]) {
            if reached != Some(tip) {
                let file = format!("{tip}.bundle");
                fs_err::write(scratch.join("refs/heads/job"), format!("{tip}\n"))?;
                let range = reached.map_or("job".into(), |reached| format!("{reached}..job"));
                own.run(&["bundle", "create", "--quiet", &file, &range])
                    .map_err(|error| self.if_partial().unwrap_or(error))?;
                added.push((tip.clone(), scratch.join(file)));
                reached = Some(tip);
            }
        }
        let name = self.top.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Packed { name, remote: self.remote(), policy, head, commit, reused, added })
    }

    /// A commit with the work tree as it is, which is `head` itself if nothing has changed.
    fn snapshot(&self, scratch: &Path, head: Option<&str>) -> Result<String, RepositoryError> {
        let (theirs, index) = (self.git_path("index")?, scratch.join("index"));
        if let Some(original) = files::absent_is_fine(fs_err::metadata(&theirs))? {
            fs_err::copy(theirs, &index)?;
            // git trusts a file's recorded size and time only if they are older than the index itself.
            std::fs::File::open(&index)?.set_modified(original.modified()?)?;
        }
        let git = self.git.with("GIT_OBJECT_DIRECTORY", scratch.join("objects"));
        let git = git.with("GIT_INDEX_FILE", index);

        let lfs = ["ls-files", "--cached", "--others", "--exclude-standard", ":(attr:filter=lfs)"];
        if let Some(file) = git.run(&lfs)?.lines().next() {
            return Err(RepositoryError::Lfs(file.into()));
        }
        git.run(&["-c", "core.splitIndex=false", "add", "--all"])?;
        let staged = git.run(&["ls-files", "--stage"])?;
        let nested = staged.lines().find_map(|file| file.strip_prefix("160000 ")?.split_once('\t'));
        if let Some((_, path)) = nested {
            return Err(RepositoryError::Nested(path.into()));
        }
        let tree = git.run(&["-c", "core.splitIndex=false", "write-tree"])?;
        let mut commit = vec!["-c", "user.name=agents job", "-c", "user.email=job@agents.invalid"];
        let message = "Changes that were uncommitted when the job was proposed";
        commit.extend(["commit-tree", "--no-gpg-sign", "-m", message, &tree]);
        if let Some(head) = head {
            if git.run(&["rev-parse", &format!("{head}^{{tree}}")])? == tree {
                return Ok(head.to_owned());
            }
            commit.extend(["-p", head]);
        }
        git.run(&commit)
    }

    /// The policy file in `commit`. One that the user sees must never go unheeded.
    fn policy(&self, git: &Git, commit: &str) -> Result<Option<String>, RepositoryError> {
        let refuse = |why: &str| Err(RepositoryError::Policy(why.into()));
        let entry = git.run(&["ls-tree", "--long", commit, REPOSITORY_POLICY])?;
        let [mode, _, blob, size, ..] = entry.split_whitespace().collect::<Vec<_>>()[..] else {
            use std::io::ErrorKind::{NotADirectory, NotFound};
            return match self.top.join(REPOSITORY_POLICY).symlink_metadata() {
                Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
                Err(error) => refuse(&format!("cannot be read: {error}")),
                Ok(_) => refuse("would not travel: git ignores it, or it is behind a symlink"),
            };
        };
        match mode {
            "120000" => return refuse("is a symlink"),
            "100644" | "100755" if size.parse().is_ok_and(|it: usize| it <= limits::NOTE) => {}
            "100644" | "100755" => return refuse("is larger than 64 KiB"),
            _ => return refuse("is not a file"),
        }
        let Ok(text) = String::from_utf8(git.bytes(&["cat-file", "blob", blob])?) else {
            return refuse("is not UTF-8");
        };
        match policy::check_repository(&text) {
            Ok(()) => Ok(Some(text)),
            Err(why) => refuse(&format!("is not valid: {why}")),
        }
    }

    /// A partial clone travels if it happens to lack nothing.
    fn if_partial(&self) -> Option<RepositoryError> {
        let promisors = self.git.run(&["config", "--get-regexp", r"^remote\..*\.promisor$"]);
        promisors.ok().map(|_| RepositoryError::Unsupported("is a partial clone"))
    }
}
