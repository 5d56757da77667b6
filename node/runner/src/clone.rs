//! A job's clone: making it, and reading its state back. Every git command runs in the job's sandbox.

use std::{io, process::Stdio};

use agents_crdt::job::{Repository, Work};

use crate::{context::Context, process::Process, workspace::INPUT};

pub(crate) const RESULT: &str = "result.bundle";

/// `$1` is the signed commit, `$2` the job's branch and `$3` the hash algorithm. The bundle's own refs play no part.
const CLONE: &str = r#"
git init --quiet --template= --object-format="$3" --initial-branch="$2"
git bundle unbundle ../input.bundle >/dev/null
git reset --quiet --hard "$1"
"#;

/// Commits what was left uncommitted, and prints a bundle of all that the proposer lacks.
/// `$1` is the starting commit and `$2`, if not empty, the commit that the proposer has.
/// Exit code 3 says that there is more: changes that could not be committed, nested repositories, or
/// commits on other branches. The job's processes are gone, so a lock that is left is stale.
const GATHER: &str = r#"
git() { command git -c core.hooksPath=/dev/null -c commit.gpgSign=false "$@"; }
more=0
{
    rm -f .git/index.lock
    git add --all --ignore-errors || more=3
    git diff --cached --quiet || git commit --quiet --message="Changes that the job left uncommitted" || more=3
} >&2
new=$(git rev-list --max-count=1 HEAD "^$1")
[ -z "$new" ] || git bundle create --quiet - HEAD ${2:+"^$2"}
elsewhere=$(git rev-list --max-count=1 --all --not HEAD "$1")
[ -z "$elsewhere" ] || more=3
case $(git ls-files --stage) in 160000\ * | *"
160000 "*) more=3 ;; esac
exit $more
"#;

pub(crate) async fn make(job: &Context, repository: &Repository) -> io::Result<()> {
    let bundle =
        repository.bundles.last().ok_or_else(|| io::Error::other("the job has no bundle"))?;
    io::copy(
        &mut job.blobs.read(&bundle.blob)?,
        &mut fs_err::File::create(job.workspace.dir.join(INPUT))?,
    )?;
    let format = if repository.commit.len() == 64 { "sha256" } else { "sha1" };
    let script = job.script(CLONE, &[&repository.commit, &job.spec.branch(), format]);
    match Process::spawn(script, Stdio::null(), None)?.finish(&job.output).await?.success() {
        true => Ok(()),
        false => Err(io::Error::other(job.output.explain("the repository could not be cloned"))),
    }
}

/// The clone's state while the job goes on. If it is as in `known`, that is returned and nothing is stored.
pub(crate) async fn snapshot(
    _: &Context,
    _: &Repository,
    known: Option<&Work>,
) -> io::Result<Option<Work>> {
    Ok(known.cloned())
}

/// Its state once the job's processes are gone, and whether that is all of the job's work.
pub(crate) async fn gather(
    job: &Context,
    repository: &Repository,
    _known: Option<&Work>,
) -> io::Result<(Option<Work>, bool)> {
    let bundle = std::fs::File::create(job.workspace.dir.join(RESULT))?;
    let script =
        job.script(GATHER, &[&repository.commit, repository.head.as_deref().unwrap_or_default()]);
    let status =
        Process::spawn(script, Stdio::null(), Some(bundle.into()))?.finish(&job.output).await?;
    let work = |bundle| Work { head: None, commit: repository.commit.clone(), bundle };
    match status.code() {
        Some(code @ (0 | 3)) => Ok((job.seal(RESULT)?.map(work), code == 0)),
        _ => Err(io::Error::other(job.output.last_line())),
    }
}
