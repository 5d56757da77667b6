//! What every command has at hand: the home, the daemon, and the person at the terminal or a window.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    path::PathBuf,
    time::Duration,
};

use agents_api::{
    Client, Failure, Hint, Home, Operation, Result, Scratch,
    errand::{Screen, Update},
    form::Form,
};
use agents_shared::text;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::show::{self, WARNING};

#[derive(Default, clap::Args)]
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

pub(crate) struct Shell<'a> {
    pub(crate) home: Home,
    pub(crate) options: Options,
    /// For an errand: what stands in for the terminal.
    pub(crate) screen: Option<&'a dyn Screen>,
    client: Option<Client>,
}

impl<'a> Shell<'a> {
    pub(crate) fn new(options: Options) -> Result<Self> {
        Ok(Self { home: Home::locate()?, options, screen: None, client: None })
    }

    pub(crate) fn for_errand(home: Home, screen: &'a dyn Screen) -> Self {
        let options = Options { json: true, ..Options::default() };
        Self { home, options, screen: Some(screen), client: None }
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
        if let Some(screen) = self.screen {
            screen.tell(Update::Value { value: serde_json::to_value(value)? });
            return Ok(());
        }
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
        match self.screen {
            Some(screen) => screen.tell(Update::Note { text: show::for_window(&text.to_string()) }),
            None => anstream::eprintln!("{text}"),
        }
    }

    pub(crate) fn warn(&self, warning: impl Display) {
        let text = text::block(&warning.to_string());
        match self.screen {
            Some(screen) => screen.tell(Update::Warning { text }),
            None => anstream::eprintln!("{WARNING}warning:{WARNING:#} {text}"),
        }
    }

    /// Shows what is about to be signed.
    pub(crate) fn show(&self, form: &Form) {
        match self.screen {
            Some(screen) => screen.show(form),
            None => self.note(show::form(form)),
        }
    }

    /// Fails once an errand's window has been closed, which on a terminal Ctrl-C sees to.
    pub(crate) fn check_watched(&self) -> Result<()> {
        match self.screen.is_some_and(Screen::is_gone) {
            true => Err(Failure::new("its window was closed", "start it again")),
            false => Ok(()),
        }
    }

    /// Gives up a long wait as [`Self::check_watched`] says.
    pub(crate) async fn while_watched<T>(
        &self,
        wait: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let mut wait = std::pin::pin!(wait);
        loop {
            match tokio::time::timeout(Duration::from_millis(200), &mut wait).await {
                Ok(outcome) => return outcome,
                Err(_) => self.check_watched()?,
            }
        }
    }

    /// A spinner on the terminal, until it is dropped.
    pub(crate) fn progress(&self, work: &'static str) -> ProgressBar {
        self.screen.inspect(|screen| screen.tell(Update::Progress { text: work.into() }));
        if self.screen.is_some() || !io::stderr().is_terminal() {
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
        } else if let Some(screen) = self.screen {
            return screen.confirm(question);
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
