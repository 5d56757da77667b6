//! A child process that leaves nothing running behind it.

use std::{
    io,
    process::{Command, ExitStatus, Stdio},
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::{net::unix::pipe, process::Child};

use crate::output::Output;

/// How long to go on reading after the exit, in case something outside the group holds the pipe.
const LAST_WORDS: Duration = Duration::from_secs(1);

/// Dropping it kills its whole process group. A sandbox dies with its first process.
pub(crate) struct Process {
    pub(crate) child: Child,
    group: Group,
    printed: pipe::Receiver,
}

struct Group(Option<Pid>);

impl Drop for Group {
    fn drop(&mut self) {
        self.0.map(|group| kill_process_group(group, Signal::KILL));
    }
}

impl Process {
    /// Starts `command`. Without a `stdout` of its own, both its streams share one pipe and so keep their order.
    pub(crate) fn spawn(command: Command, stdin: Stdio, stdout: Option<Stdio>) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let stdout = stdout.map_or_else(|| writer.try_clone().map(Stdio::from), Ok)?;
        let mut command = tokio::process::Command::from(command);
        let child = command
            .stdin(stdin)
            .stdout(stdout)
            .stderr(writer)
            .process_group(0)
            .spawn()
            .map_err(|error| {
                io::Error::new(
                    error.kind(),
                    format!("cannot run `{}`: {error}", command.as_std().get_program().display()),
                )
            })?;
        let group = Group(child.id().and_then(|id| Pid::from_raw(id as i32)));
        Ok(Self { child, group, printed: pipe::Receiver::from_owned_fd(reader.into())? })
    }

    /// Waits for the exit, passing what it prints to `output`.
    pub(crate) async fn finish(mut self, output: &Output) -> io::Result<ExitStatus> {
        let mut drained = std::pin::pin!(output.drain(self.printed));
        tokio::select! {
            () = &mut drained => self.child.wait().await,
            status = self.child.wait() => {
                drop(self.group);
                let _ = tokio::time::timeout(LAST_WORDS, drained).await;
                status
            }
        }
    }
}
