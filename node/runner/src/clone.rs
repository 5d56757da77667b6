//! A job's clone: making it, and reading its state back. Every git command on it runs in the job's
//! sandbox, and whatever such a command prints is the job's word.

pub(crate) mod cache;

use std::{
    io::{self, BufRead, BufReader, Read, Seek, Write},
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use agents_crdt::job::{Repository, Work};
use agents_log::files;
use tokio::task::spawn_blocking;

use crate::{
    context::Context,
    process::Process,
    push,
    repository::{Format, is_hash, lay_out},
};

/// In the job's folder: a bare repository with all that the job was sent, which it can only read.
pub(crate) const HISTORY: &str = "history";
/// In the job's folder, once the clone is whole. Until that is surely on disk too, it names the boot.
const MADE: &str = "cloned";
/// By then the kernel has written most of a new clone out, and the job is well under way.
const SETTLE: Duration = Duration::from_secs(30);

const CHECK_OUT: &str = include_str!("clone/check_out.sh");
const READ: &str = include_str!("clone/read.sh");
/// How [`READ`] says that the clone holds more than it has printed.
const MORE: i32 = 3;

/// Makes the clone, on the job's branch and with what was uncommitted still so.
pub(crate) async fn make(job: &Context, repository: &Repository) -> io::Result<()> {
    let (head, commit) = match &repository.progress {
        Some(work) => (&work.head, &work.commit),
        None => (&repository.head, &repository.commit),
    };
    let (dir, blobs, cache) =
        (job.workspace.dir.clone(), job.blobs.clone(), job.workspace.unpacked.clone());
    let (history, sent) = (dir.join(HISTORY), repository.clone());
    fs_err::create_dir(&history)?;
    let unpacked = spawn_blocking(move || cache.fill(&history, &sent, &blobs));

    // Nothing has run in the job's folder yet, so the node may still write there.
    let (git, branch) = (dir.join("work/.git"), job.spec.branch());
    lay_out(&git, Format::of(commit), &branch, &push::settings(job))?;
    for folder in ["hooks", "info", "refs/heads/agents"] {
        fs_err::create_dir(git.join(folder))?;
    }
    // A relative path holds inside the sandbox, and outside it for a clone that is kept.
    fs_err::write(git.join("objects/info/alternates"), format!("../../../{HISTORY}/objects\n"))?;
    if let Some(head) = head {
        fs_err::write(git.join("refs/heads").join(branch), format!("{head}\n"))?;
    }

    // The sandbox is put up meanwhile, and its script waits for a line.
    let script = job.script(CHECK_OUT, &[commit, head.as_deref().unwrap_or_default()]);
    let (input, mut go) = io::pipe()?;
    let checkout = Process::spawn(script, input.into(), None)?;
    unpacked.await?.map_err(|error| cannot_clone(&error))?;
    // If it is gone already, it has said why.
    let _ = go.write_all(b"\n");
    if !checkout.finish(&job.output).await?.success() {
        return Err(cannot_clone(&job.output.last_line()));
    }
    fs_err::write(dir.join(MADE), boot())?;
    tokio::spawn(settle(dir));
    Ok(())
}

/// The clone's state while the job goes on. If it is as in `known`, that is returned and nothing is stored.
pub(crate) async fn snapshot(
    job: &Context,
    repository: &Repository,
    known: Option<&Work>,
) -> io::Result<Option<Work>> {
    Ok(read(job, repository, known, "running").await?.0)
}

/// Its state once the job's processes are gone, and whether that is all of the job's work.
pub(crate) async fn gather(
    job: &Context,
    repository: &Repository,
    known: Option<&Work>,
) -> io::Result<(Option<Work>, bool)> {
    // Files that were never written would pass for files that the job has deleted.
    match files::read_if_present(&job.workspace.dir.join(MADE))? {
        Some(made) if made.is_empty() || made == boot() => {}
        _ => return Err(io::Error::other("its machine stopped before the clone was whole")),
    }
    read(job, repository, known, "ended").await
}

async fn read(
    job: &Context,
    repository: &Repository,
    known: Option<&Work>,
    state: &str,
) -> io::Result<(Option<Work>, bool)> {
    let base = repository.head.as_deref().unwrap_or_default();
    let known_head = known.and_then(|work| work.head.as_deref()).unwrap_or_default();
    let known_commit = known.map_or("", |work| &work.commit);
    let script = job.script(READ, &[state, base, &repository.commit, known_head, known_commit]);
    let mut printed = tempfile::tempfile_in(&job.workspace.dir)?;
    let process = Process::spawn(script, Stdio::null(), Some(printed.try_clone()?.into()))?;
    let Some(code @ (0 | MORE)) = process.finish(&job.output).await?.code() else {
        return Err(io::Error::other(job.output.explain("git cannot read the clone")));
    };

    printed.rewind()?;
    let (mut printed, mut line) = (BufReader::new(printed), String::new());
    (&mut printed).take(256).read_line(&mut line)?;
    let work = match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["proposed"] => None,
        ["known"] => known.cloned(),
        [commit, ref head @ ..] if head.iter().chain([&commit]).all(|it| is_hash(it)) => {
            let (header, blobs) = (bundle_header(base, commit), job.blobs.clone());
            let store = move || blobs.add(&mut rand::rng(), header.as_bytes().chain(printed));
            let (head, commit) = (head.first().map(|head| head.to_string()), commit.into());
            Some(Work { head, commit, bundle: spawn_blocking(store).await?? })
        }
        _ => return Err(io::Error::other("git gave no commit for the clone")),
    };
    Ok((work, code == 0))
}

/// As `git help format-bundle` has it. `git bundle` would need a ref in the clone.
fn bundle_header(base: &str, commit: &str) -> String {
    let needs = if base.is_empty() { String::new() } else { format!("-{base} \n") };
    let format = Format::of(commit).name();
    format!("# v3 git bundle\n@object-format={format}\n{needs}{commit} HEAD\n\n")
}

/// Lets the clone be trusted after a power cut, without making the job's start wait for the disk.
async fn settle(dir: PathBuf) {
    tokio::time::sleep(SETTLE).await;
    let flush = |dir: &Path| {
        rustix::fs::syncfs(std::fs::File::open(dir)?)?;
        files::write(&dir.join(MADE), b"")
    };
    std::thread::spawn(move || {
        flush(&dir).inspect_err(|error| tracing::warn!(%error, "cannot flush a job's clone"))
    });
}

fn boot() -> Vec<u8> {
    std::fs::read("/proc/sys/kernel/random/boot_id").unwrap_or_default()
}

fn cannot_clone(why: &dyn std::fmt::Display) -> io::Error {
    io::Error::other(format!("the repository could not be cloned: {why}"))
}
