//! Runs git and reads its answer.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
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

/// git, in one folder.
#[derive(Clone)]
pub struct Git {
    dir: PathBuf,
    env: Vec<(&'static str, PathBuf)>,
}

impl Git {
    pub(super) fn within(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), env: Vec::new() }
    }

    /// For questions about the repository at `dir`, which never reach the network.
    pub fn looking_at(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), env: LOOKING.map(|(name, value)| (name, value.into())).into() }
    }

    pub(super) fn with(&self, variable: &'static str, path: PathBuf) -> Self {
        Self { dir: self.dir.clone(), env: [&self.env[..], &[(variable, path)]].concat() }
    }

    /// Standard output, without its last line break.
    pub fn run(&self, args: &[&str]) -> Result<String, RepositoryError> {
        let mut command = Command::new("git");
        REDIRECTS.iter().for_each(|variable| _ = command.env_remove(variable));
        command.arg("-C").arg(&self.dir).args(args).envs(self.env.clone()).stdin(Stdio::null());
        let output = command.output().map_err(|_| RepositoryError::NoGit)?;
        let text = |bytes| String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned();
        if output.status.success() {
            return Ok(text(&output.stdout));
        }
        let subcommand =
            args.iter().find(|arg| !arg.starts_with('-') && !arg.contains('=')).unwrap_or(&"");
        Err(RepositoryError::Git(
            subcommand.to_string(),
            text(&output.stderr).replace("fatal: ", ""),
        ))
    }
}
