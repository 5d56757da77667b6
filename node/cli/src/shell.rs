//! What every command has at hand: the home, the daemon, and the person at the terminal.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    path::PathBuf,
    time::Duration,
};

use agents_api::{Client, Failure, Hint, Home, Operation, Result, Scratch};
use agents_shared::text;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::show::WARNING;

#[derive(clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub(crate) struct Options {
    /// Print JSON: one value, or for a stream one on each line
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Skip a confirmation; never a signature
    #[arg(long, short, global = true)]
    pub(crate) yes: bool,
    /// Read the passphrase from the first line of a file, not from the terminal
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) passphrase_file: Option<PathBuf>,
}

pub(crate) struct Shell {
    pub(crate) home: Home,
    pub(crate) options: Options,
    client: Option<Client>,
}

impl Shell {
    pub(crate) fn new(options: Options) -> Result<Self> {
        Ok(Self { home: Home::locate()?, options, client: None })
    }

    /// Has the daemon perform an operation, starting it if need be.
    pub(crate) fn call<O: Operation>(&mut self, operation: &O) -> Result<O::Reply> {
        match &mut self.client {
            Some(client) => client,
            none => none.insert(connect(&self.home)?),
        }
        .call(operation)
    }

    /// Like [`Self::call`], showing that `work` is going on.
    pub(crate) fn call_long<O: Operation>(
        &mut self,
        work: &'static str,
        operation: &O,
    ) -> Result<O::Reply> {
        let _progress = self.progress(work);
        self.call(operation)
    }

    /// Stops the daemon if it runs, and returns whether it did. The home is then this process's for
    /// as long as the file is held.
    pub(crate) fn take_home(&mut self) -> Result<(bool, std::fs::File)> {
        self.client = None;
        let mut stopped = false;
        loop {
            if let Some(lock) = agents_daemon::lock(&self.home)? {
                return Ok((stopped, lock));
            }
            // It may go before it has answered.
            stopped |= Client::connect(&self.home)
                .map(|mut client| client.call(&agents_api::node::Stop {}))
                .is_some();
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// Prints `value` as JSON, or else what `for_people` makes.
    pub(crate) fn print(
        &self,
        value: &impl Serialize,
        for_people: impl FnOnce() -> String,
    ) -> Result<()> {
        let mut text = if self.options.json { serde_json::to_string(value)? } else { for_people() };
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        // JSON has no raw escape character to strip, and may be large.
        written(if self.options.json {
            io::stdout().write_all(text.as_bytes())
        } else {
            anstream::stdout().write_all(text.as_bytes())
        })
    }

    /// Tells the person something that is not the command's result.
    pub(crate) fn note(&self, text: impl Display) {
        anstream::eprintln!("{text}");
    }

    pub(crate) fn warn(&self, warning: impl Display) {
        anstream::eprintln!("{WARNING}warning:{WARNING:#} {}", text::block(&warning.to_string()));
    }

    /// A spinner on the terminal, until it is dropped.
    pub(crate) fn progress(&self, work: &'static str) -> ProgressBar {
        if !io::stderr().is_terminal() {
            return ProgressBar::hidden();
        }
        let style =
            ProgressStyle::with_template("{spinner} {msg} {elapsed}").expect("a valid template");
        let spinner = ProgressBar::new_spinner()
            .with_style(style)
            .with_message(work)
            .with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(100));
        spinner
    }

    /// Asks before something that cannot be undone.
    pub(crate) fn confirm(&self, question: &str) -> Result<()> {
        if self.options.yes {
            return Ok(());
        }
        if !io::stdin().is_terminal() {
            return Err(Failure::new(
                "this needs a confirmation, and there is no terminal to ask on",
                "pass --yes to go ahead",
            ));
        }
        eprint!("{question} [y/N] ");
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => Ok(()),
            _ => Err(Failure::new("not confirmed", "nothing was changed")),
        }
    }

    /// Gives a person who has been shown something the chance to say no. Typing the passphrase is
    /// that chance, and a script that passes it in a file has decided already.
    pub(crate) fn confirm_signature(&self, question: &str) -> Result<()> {
        if self.options.passphrase_file.is_some() && io::stdin().is_terminal() {
            self.confirm(question)
        } else {
            Ok(())
        }
    }

    pub(crate) fn scratch(&self) -> Result<Scratch> {
        Scratch::new(&self.home).hint("check that the disk has room")
    }

    /// Syncs what was just signed, and warns if that is not possible yet.
    pub(crate) fn spread(&mut self) {
        if let Err(failure) = self.call_long("Syncing", &agents_api::sync::Now::default()) {
            self.warn(format_args!(
                "it holds on this machine, and reaches the others once it can ({})",
                failure.message
            ));
        }
    }
}

/// Inside a job that is a member of a team, there is only the socket of that role.
fn connect(home: &Home) -> Result<Client> {
    let Some(socket) = std::env::var_os(agents_runner::POST_VARIABLE) else {
        return Client::start(home);
    };
    Client::at(socket.as_ref()).ok_or_else(|| {
        Failure::new("the node cannot be reached", "a job can send only while its agent runs")
    })
}

/// A reader that has seen enough, like `head`, is no error.
pub(crate) fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        other => Ok(other?),
    }
}

/// Runs the few steps of a command that use the network from its own process.
pub(crate) fn runtime() -> Result<tokio::runtime::Runtime> {
    Ok(tokio::runtime::Runtime::new()?)
}
