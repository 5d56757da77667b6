//! Runs git and reads its answer.

use std::{
    ffi::{OsStr, OsString},
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

use super::RepositoryError;

/// Set inside git hooks, where they would point every command at the hook's own repository.
const REDIRECTS: [&str; 10] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_GRAFT_FILE",
    "GIT_SHALLOW_FILE",
    "GIT_NAMESPACE",
    "GIT_REPLACE_REF_BASE",
];

/// For commands that only look: no transport, so that a partial clone cannot fetch what it lacks,
/// history as every clone has it, and no settings from whichever `git -c` started this process.
const LOOKING: [(&str, &str); 5] = [
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_CONFIG_PARAMETERS", ""),
    ("GIT_CONFIG_COUNT", "0"),
];

/// The most that is read of a bundle's header, which lists the commits that it builds on.
const HEADER: u64 = 16 << 20;

/// git, in one folder.
#[derive(Clone)]
pub struct Git {
    dir: PathBuf,
    env: Vec<(&'static str, OsString)>,
}

impl Git {
    pub(crate) fn within(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), env: Vec::new() }
    }

    /// For questions about the repository at `dir`, which never reach the network.
    pub fn looking_at(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), env: LOOKING.map(|(name, value)| (name, value.into())).into() }
    }

    pub(crate) fn with(&self, variable: &'static str, value: impl AsRef<OsStr>) -> Self {
        let env = [&self.env[..], &[(variable, value.as_ref().into())]].concat();
        Self { dir: self.dir.clone(), env }
    }

    /// Standard output, without its last line break.
    pub fn run(&self, args: &[&str]) -> Result<String, RepositoryError> {
        self.bytes(args).map(|bytes| text(&bytes))
    }

    /// Whether the commit is here.
    pub fn has(&self, commit: &str) -> bool {
        let commit = format!("{commit}^{{commit}}");
        let test = ["rev-parse", "--verify", "--quiet", "--end-of-options", &commit];
        self.with("GIT_NO_LAZY_FETCH", "1").run(&test).is_ok()
    }

    /// Takes in the objects of a bundle, without making a ref. The bundle's own refs play no part.
    /// `options` are those of `git index-pack`.
    pub fn unbundle(&self, bundle: impl Read, options: &[&str]) -> Result<(), RepositoryError> {
        let mut bundle = BufReader::with_capacity(256 << 10, bundle);
        for line in (&mut bundle).take(HEADER).split(b'\n') {
            if line?.is_empty() {
                break;
            }
        }
        let args = [&["index-pack", "--stdin", "--fix-thin"], options].concat();
        let mut command = self.command(&args);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut git = command.spawn().map_err(|_| RepositoryError::NoGit)?;
        let (mut input, mut errors) = (git.stdin.take(), git.stderr.take());
        let mut stderr = Vec::new();
        // It may have more to complain of than a pipe holds.
        let fed = std::thread::scope(|threads| {
            threads.spawn(|| errors.as_mut().map(|errors| errors.read_to_end(&mut stderr)));
            input.take().map(|mut input| io::copy(&mut bundle, &mut input)).transpose()
        });
        let output = Output { status: git.wait()?, stdout: Vec::new(), stderr };
        match fed {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => answer(&args, output).map(drop),
        }
    }

    pub(super) fn bytes(&self, args: &[&str]) -> Result<Vec<u8>, RepositoryError> {
        answer(args, self.command(args).output().map_err(|_| RepositoryError::NoGit)?)
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        REDIRECTS.iter().for_each(|variable| _ = command.env_remove(variable));
        command.arg("-C").arg(&self.dir).args(args).envs(self.env.clone()).stdin(Stdio::null());
        command
    }
}

fn answer(args: &[&str], output: Output) -> Result<Vec<u8>, RepositoryError> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let subcommand =
        args.iter().find(|arg| !arg.starts_with('-') && !arg.contains('=')).unwrap_or(&"");
    Err(RepositoryError::Git(subcommand.to_string(), text(&output.stderr).replace("fatal: ", "")))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned()
}
