//! A child process that leaves nothing running behind it.

mod family;

use std::{
    io,
    ops::{Deref, DerefMut},
    process::{Command, ExitStatus, Stdio},
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process};
use tokio::{net::unix::pipe, process::Child};

pub(crate) use self::family::Family;
use crate::{
    init::{GLANCE, GRACE, KILL_TIME},
    output::{Inlet, Output},
    sandbox,
};

/// How long to go on reading after the exit, in case something that cannot be killed holds the pipe.
const LAST_WORDS: Duration = Duration::from_secs(1);
const PIPE_SIZE: usize = 64 << 10;

/// A command that a workspace made, and that therefore runs under an [init](crate::init).
pub(crate) struct Process {
    pub(crate) child: Supervised,
    /// Dropped after `child`: once it closes, the init kills without warning.
    printed: pipe::Receiver,
}

/// Dropping it asks its processes to end, and blocks the job's thread until they are gone. So whatever
/// comes next finds the job's folders at rest.
pub(crate) struct Supervised {
    child: Child,
    /// Then the child is bubblewrap, which passes no signal on to the init.
    is_sandboxed: bool,
}

/// Dropping it keeps what is left in the pipe, such as what a process said when it was asked to end.
struct Printed<'a>(pipe::Receiver, Inlet<'a>);

impl Process {
    /// Starts `command`. Without a `stdout` of its own, both its streams share one pipe and so keep their order.
    pub(crate) fn spawn(command: Command, stdin: Stdio, stdout: Option<Stdio>) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let stdout = stdout.map_or_else(|| writer.try_clone().map(Stdio::from), Ok)?;
        let program = command.get_program().to_owned();
        let mut command = tokio::process::Command::from(command);
        command.stdin(stdin).stdout(stdout).stderr(writer).process_group(0);
        let child = command.spawn().map_err(|error| {
            io::Error::new(error.kind(), format!("cannot run `{}`: {error}", program.display()))
        })?;
        let child = Supervised { child, is_sandboxed: program == sandbox::PROGRAM };
        Ok(Self { child, printed: pipe::Receiver::from_owned_fd(reader.into())? })
    }

    /// Waits for the exit, passing what it prints to `output`.
    pub(crate) async fn finish(self, output: &Output) -> io::Result<ExitStatus> {
        let Self { child, printed } = self;
        let mut printed = Printed(printed, output.inlet());
        let mut drained = std::pin::pin!(printed.1.drain(&mut printed.0));
        // Declared last, so that it is dropped while the pipe is still open.
        let mut child = child;
        tokio::select! {
            () = &mut drained => child.wait().await,
            status = child.wait() => {
                let _ = tokio::time::timeout(LAST_WORDS, drained).await;
                status
            }
        }
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        let deadline = Instant::now() + GRACE + KILL_TIME;
        // An init that is still starting misses the signal, so it is sent again.
        while let Ok(None) = self.child.try_wait()
            && let Some(pid) = self.child.id().and_then(|id| Pid::from_raw(id as i32))
        {
            if Instant::now() > deadline {
                return drop(self.child.start_kill());
            }
            let init =
                if self.is_sandboxed { Family::now().children(pid).next() } else { Some(pid) };
            init.map(|init| kill_process(init, Signal::TERM));
            std::thread::sleep(GLANCE);
        }
    }
}

impl Drop for Printed<'_> {
    fn drop(&mut self) {
        let mut rest = vec![0; PIPE_SIZE];
        if let Ok(count) = rustix::io::read(&self.0, &mut rest[..]) {
            self.1.write(&rest[..count]);
        }
    }
}

impl Deref for Supervised {
    type Target = Child;

    fn deref(&self) -> &Child {
        &self.child
    }
}

impl DerefMut for Supervised {
    fn deref_mut(&mut self) -> &mut Child {
        &mut self.child
    }
}
