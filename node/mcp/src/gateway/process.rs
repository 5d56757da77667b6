//! The transport to a server that is a process on this machine.

use std::{
    collections::VecDeque,
    ffi::OsString,
    path::PathBuf,
    pin::pin,
    process::{ExitStatus, Stdio},
    sync::Arc,
    time::Duration,
};

use agents_api::{Failure, Hint, Result};
use agents_shared::text;
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use tokio::{
    process::{Child, ChildStderr, ChildStdout, Command},
    sync::mpsc::UnboundedSender,
    time::{sleep, timeout},
};

use super::{
    definition::Program,
    lines::{self, Lines},
    log::Log,
    message::{LIMIT, Message},
    secrets::Secrets,
    upstream::Wire,
};

/// All that a server inherits. An agent's own environment may hold its API key.
const INHERITED: [&str; 10] =
    ["HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"];
/// How long it has to end after its input is closed, and again after SIGTERM.
const GRACE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(20);
/// How long the output of an ended server is read, which a child of it may hold open.
const DRAIN: Duration = Duration::from_millis(500);
/// Bytes in a line of standard error.
const COMPLAINT: usize = 64 << 10;
/// Lines of standard error that go into the report of its end, and characters of each.
const LAST_WORDS: (usize, usize) = (3, 160);

/// Runs the server until the other end of `wire` is dropped. Any other end is a failure.
pub(super) async fn carry(
    program: &Program,
    secrets: &Secrets,
    log: &Arc<Log>,
    wire: Wire,
) -> Result<()> {
    let mut child = spawn(program, secrets)?;
    let group = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
    let (Some(group), Some(stdin), Some(stdout), Some(stderr)) =
        (group, child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        unreachable!("a new child has an id, and the pipes that were asked for");
    };
    let writing = tokio::spawn(lines::write(stdin, wire.receiver));
    let complaints = tokio::spawn(keep_complaints(stderr, log.clone()));
    let mut reading = pin!(read(stdout, &wire.sender, log));
    let read = tokio::select! {
        read = &mut reading => read,
        _ = child.wait() => timeout(DRAIN, reading).await.unwrap_or(Ok(())),
        () = wire.sender.closed() => Ok(()),
    };
    let was_stopped = wire.sender.is_closed();
    writing.abort();
    let status = stop(&mut child, group).await?;
    let last_words = timeout(DRAIN, complaints).await.ok().and_then(|words| words.ok());
    if was_stopped {
        return Ok(());
    }
    read?;
    let said = last_words.filter(|words| !words.is_empty()).map(|words| format!(": {words}"));
    Err(Failure::new(
        format!("it ended ({status}){}", said.unwrap_or_default()),
        "a call that was under way may have taken effect; the next one starts the server again",
    ))
}

/// The file that would be run.
pub(super) fn locate(program: &Program) -> Result<PathBuf> {
    if !program.cwd.is_dir() {
        let message = format!("its folder {} does not exist", program.cwd.display());
        return Err(Failure::new(message, "make it, or correct `cwd`"));
    }
    let path = program.env.get("PATH").map(OsString::from).or_else(|| std::env::var_os("PATH"));
    which::which_in(&program.command, path, &program.cwd).map_err(|_| {
        let message = format!("the program `{}` is not installed", program.command);
        Failure::new(message, "install it, or give its whole path as `command`")
    })
}

fn spawn(program: &Program, secrets: &Secrets) -> Result<Child> {
    let mut command = Command::new(locate(program)?);
    command.args(&program.args).current_dir(&program.cwd).env_clear();
    command.envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    for (name, template) in &program.env {
        command.env(name, &*secrets.fill(template));
    }
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let spawned = command.process_group(0).kill_on_drop(true).spawn();
    spawned.explain(format_args!("cannot run `{}`", program.command), "check `command` and `env`")
}

async fn read(stdout: ChildStdout, sender: &UnboundedSender<Message>, log: &Log) -> Result<()> {
    let mut lines = Lines::new(stdout, LIMIT);
    while let Some(line) = lines.next().await {
        // There is no telling whose answer it was, and that call would wait for ever.
        let line = line.map_err(|_| {
            let message = format!("it was stopped for a message of over {} MiB", LIMIT >> 20);
            Failure::new(message, "ask it for less at a time")
        })?;
        match serde_json::from_str(&line) {
            Ok(message) => _ = sender.send(message),
            Err(_) => _ = log.write(&line),
        }
    }
    Ok(())
}

/// Logs standard error, and returns the end of it.
async fn keep_complaints(stderr: ChildStderr, log: Arc<Log>) -> String {
    let (mut lines, mut last) = (Lines::new(stderr, COMPLAINT), VecDeque::new());
    while let Some(line) = lines.next().await {
        let line = line.unwrap_or_else(|_| "(a line that is too long to keep)".into());
        if !line.is_empty() {
            last.push_back(text::excerpt(&log.write(&line), LAST_WORDS.1));
            last.drain(..last.len().saturating_sub(LAST_WORDS.0));
        }
    }
    Vec::from(last).join(" / ")
}

/// Ends the whole group, since the server is often a child of `npx` or a shell.
async fn stop(child: &mut Child, group: Pid) -> Result<ExitStatus> {
    let _ = timeout(GRACE, child.wait()).await;
    let _ = kill_process_group(group, Signal::TERM);
    let emptied = async {
        let _ = child.wait().await;
        while test_kill_process_group(group).is_ok() {
            sleep(POLL).await;
        }
    };
    if timeout(GRACE, emptied).await.is_err() {
        let _ = kill_process_group(group, Signal::KILL);
    }
    // It may have left the group.
    let _ = child.start_kill();
    Ok(child.wait().await?)
}
