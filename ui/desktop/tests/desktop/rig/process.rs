//! A program that ends with the test, along with all that it has started.

use std::{
    io::{BufRead, BufReader},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
};

use agents_harness::eventually;
use rustix::process::{Pid, Signal, kill_process_group};

pub(crate) struct Process(Child);

impl Process {
    pub(super) fn start(command: &mut Command) -> Self {
        let started = command.process_group(0).stdout(Stdio::piped()).spawn();
        Self(started.unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program())))
    }

    /// One whose chatter would bury a test's own output.
    pub(super) fn start_quietly(command: &mut Command) -> Self {
        Self::start(command.stderr(Stdio::null()))
    }

    /// Its first line, by which a service says that it is ready.
    pub(super) fn line(&mut self) -> String {
        let output = BufReader::new(self.0.stdout.as_mut().unwrap());
        output.lines().next().expect("it ended before it was ready").unwrap()
    }

    pub(crate) fn is_running(&mut self) -> bool {
        self.0.try_wait().unwrap().is_none()
    }

    /// Waits for its end.
    #[track_caller]
    pub(crate) fn succeeds(&mut self) -> bool {
        eventually("the program ends", || self.0.try_wait().unwrap()).success()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.is_running() {
            // Not a kill, after which an X server would leave its socket behind.
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::TERM);
            let _ = self.0.wait();
        }
    }
}
