//! The `agents` command line. Each command is one file under `commands`, whose `Args` are its help.

mod commands;
mod editor;
mod parse;
pub mod passphrase;
mod secrets;
mod shell;
mod show;

use std::process::ExitCode;

use agents_api::{
    Failure, Home, Result,
    errand::{Errand, Screen},
};
use agents_runner::{init, probe};
use agents_shared::text;
use clap::Parser;

use crate::{
    commands::Command,
    shell::{Options, Shell},
    show::{ERROR, HINT},
};

/// Tasks and signed jobs, shared between your machines through a relay that can read nothing
#[derive(Parser)]
#[command(name = "agents", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

/// Runs the command that the arguments name.
pub fn main() -> ExitCode {
    // Every command of a job starts here, and should not wait for the whole parser to be built.
    let mut args = std::env::args_os();
    match args.nth(1) {
        Some(first) if first == init::COMMAND => return init::main(args),
        Some(first) if first == probe::CLIENT => return probe::get(args),
        _ => {}
    }
    let Cli { command, options } = Cli::try_parse().unwrap_or_else(|brief| {
        // Only the chosen command was defined, which is quicker, but help must describe the others too.
        definition().try_get_matches().err().unwrap_or(brief).exit()
    });
    let Err(failure) = Shell::new(options).and_then(|mut shell| command.run(&mut shell)) else {
        return ExitCode::SUCCESS;
    };
    anstream::eprintln!("{ERROR}error:{ERROR:#} {}", text::block(failure.message.trim_end()));
    if let Some(hint) = failure.hint {
        anstream::eprintln!("{HINT}hint:{HINT:#} {}", text::block(&hint));
    }
    ExitCode::FAILURE
}

/// Runs an errand as the command that it is, with a window for its terminal.
pub fn run_errand(home: Home, errand: &Errand, screen: &dyn Screen) -> Result<()> {
    let parsed = Cli::try_parse_from(["agents".into()].into_iter().chain(errand.arguments()));
    let Cli { command, .. } = parsed.map_err(|error| {
        let said = error.to_string();
        let cause = said.lines().next().unwrap_or_default().trim_start_matches("error: ");
        Failure::new(cause, "correct that, and try again")
    })?;
    command.run(&mut Shell::for_errand(home, screen))
}

/// The command line's definition, from which its reference is generated.
pub fn definition() -> clap::Command {
    let mut definition = <Cli as clap::CommandFactory>::command();
    definition.build();
    definition
}
