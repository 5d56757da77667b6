//! `agents`.

use std::process::ExitCode;

fn main() -> ExitCode {
    // The demo starts its relay under this name, so that it needs no second program.
    match std::env::args_os().next() {
        Some(name) if name == "agents-relay" => agents_relay::main(),
        _ => agents_cli::main(),
    }
}
