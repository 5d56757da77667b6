//! The `PATH` that the user has in a terminal. A daemon that a service manager started has a bare one,
//! without what nvm, `~/.local/bin` and their like add.

use std::{
    ffi::{OsStr, OsString},
    os::unix::{ffi::OsStringExt, process::CommandExt},
    path::Path,
    process::{Command, Stdio},
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process_group};

/// How long a shell may take over its start-up files.
const PATIENCE: Duration = Duration::from_secs(3);
const FALLBACK: &str = "/usr/local/bin:/usr/bin:/bin";
/// It goes to a file, whatever the start-up files print. The inner shell is for those, such as fish,
/// that keep `PATH` as a list.
const REPORT: &str = r#"/bin/sh -c 'printf %s "$PATH" >"$AGENTS_PATH_FILE"'"#;

/// The folders that the user's shell searches, and then the daemon's own. The shell is asked at first use.
#[derive(Debug, Clone, Default)]
pub struct SearchPath(Arc<OnceLock<OsString>>);

impl AsRef<OsStr> for SearchPath {
    fn as_ref(&self) -> &OsStr {
        self.0.get_or_init(discover)
    }
}

fn discover() -> OsString {
    let shell = std::env::var_os("SHELL");
    // Bash reads .bashrc only when it is not a login shell, and .profile only when it is.
    let from_shell = std::thread::scope(|scope| {
        [&["-i"][..], &["-l", "-i"]]
            .map(|flags| scope.spawn(|| ask(shell.as_ref()?.as_ref(), flags)))
            .map(|asking| asking.join().ok().flatten())
    });
    let own = std::env::var_os("PATH").unwrap_or(FALLBACK.into());
    let inherited: Vec<_> = std::env::split_paths(&own).collect();
    let added = from_shell.iter().flatten().flat_map(std::env::split_paths);
    let mut folders = Vec::new();
    for folder in added.filter(|folder| !inherited.contains(folder)).chain(inherited.clone()) {
        if folder.is_absolute() && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    std::env::join_paths(folders).unwrap_or(own)
}

fn ask(shell: &Path, flags: &[&str]) -> Option<OsString> {
    let file = tempfile::NamedTempFile::new().ok()?;
    // An interactive shell would take over the terminal, if it shared a session that has one.
    let has_terminal = std::fs::File::open("/dev/tty").is_ok();
    let mut command = Command::new(if has_terminal { Path::new("setsid") } else { shell });
    if has_terminal {
        command.arg(shell);
    } else {
        command.process_group(0);
    }
    command.args(flags).args(["-c", REPORT]).env("AGENTS_PATH_FILE", file.path()).current_dir("/");
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
    let deadline = Instant::now() + PATIENCE;
    while child.try_wait().ok()?.is_none() {
        if Instant::now() > deadline {
            tracing::warn!(?shell, "the shell did not tell its PATH in time");
            let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
            let _ = child.kill().and_then(|()| child.wait());
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    std::fs::read(file.path()).ok().map(OsString::from_vec)
}
