use std::{
    ffi::OsString,
    io::{self, Write},
    os::unix::process::{CommandExt, ExitStatusExt},
    process::{Command, ExitStatus, Stdio},
};

use agents_api::{
    Failure, Hint, Origin, Result,
    vault::{List, Open, Values},
};
use agents_log::service::stop_signal;
use agents_providers::Secrets;
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncRead, AsyncReadExt};

use super::list::doubt;
use crate::shell::{Shell, runtime};

/// Run a command with secrets as its variables
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Give it this secret; may be repeated [default: all that open here, or in a profile all of that profile's]
    #[arg(long, value_name = "NAME")]
    secret: Vec<String>,
    /// A program and its arguments
    #[arg(last = true, required = true)]
    argv: Vec<OsString>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let names = if self.secret.is_empty() { all_that_open(shell)? } else { self.secret };
        let Values(values) = shell.call(&Open { names })?;
        let mut command = Command::new(&self.argv[0]);
        command.args(&self.argv[1..]).envs(&values);
        let ended = match Origin::here().profile {
            None => Err(command.exec()),
            // Here an agent is the caller, and what is printed goes to its model.
            Some(_) => {
                let secrets = Secrets::default();
                secrets.add(values.values());
                runtime()?.block_on(run_masked(command, &secrets))
            }
        };
        let attempt = format!("cannot run `{}`", self.argv[0].display());
        let status = ended.explain(attempt, "check its name, and that it is on the PATH")?;
        std::process::exit(status.code().or(status.signal().map(|it| 128 + it)).unwrap_or(1))
    }
}

fn all_that_open(shell: &mut Shell) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for secret in shell.call(&List {})?.into_iter().filter(|it| it.here || it.superseded) {
        // A thief may have planted one such as BASH_ENV, so these go only where they are named.
        match doubt(&secret) {
            Some(why) => shell.warn(format_args!("{} is left out ({why})", secret.name)),
            None => names.push(secret.name),
        }
    }
    match names.is_empty() {
        true => Err(Failure::new("no secret opens here", "see `agents vault list`")),
        false => Ok(names),
    }
}

async fn run_masked(command: Command, secrets: &Secrets) -> io::Result<ExitStatus> {
    let (stopped, mut command) = (stop_signal()?, tokio::process::Command::from(command));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (out, err) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
    let exit = async {
        tokio::select! {
            status = child.wait() => return status,
            () = stopped => {}
        }
        child
            .id()
            .and_then(|id| Pid::from_raw(id as i32))
            .map(|pid| kill_process(pid, Signal::TERM));
        child.wait().await
    };
    // A copy that fails closes its pipe, which tells the command as it would without one between.
    tokio::join!(exit, copy(out, io::stdout(), secrets), copy(err, io::stderr(), secrets)).0
}

async fn copy(
    mut from: impl AsyncRead + Unpin,
    mut to: impl Write,
    secrets: &Secrets,
) -> io::Result<()> {
    let (mut sieve, mut buffer) = (secrets.sieve(), vec![0; 64 << 10]);
    while let count @ 1.. = from.read(&mut buffer).await? {
        to.write_all(&sieve.pass(&buffer[..count]))?;
        to.flush()?;
    }
    to.write_all(&sieve.finish())?;
    to.flush()
}
