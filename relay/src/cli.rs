//! The `agents-relay` command line.

use std::{
    net::SocketAddr,
    path::PathBuf,
    process::ExitCode,
    time::{Duration, Instant},
};

use agents_log::net::RelayUrl;
use clap::Parser;

use crate::{Data, DataError, Limits, Relay};

/// Stores and forwards the sealed entries of `agents` machines, and can read none of them
#[derive(Parser)]
#[command(name = "agents-relay", version)]
enum Command {
    /// Run the relay until it is interrupted
    Serve {
        /// The folder for all of its state
        #[arg(long, value_name = "DIR")]
        data: PathBuf,
        /// The TCP address to listen on; the same UDP port is used if it is free
        #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7400")]
        listen: SocketAddr,
        /// How machines reach the relay, if that is not the listening address
        #[arg(long, value_parser = web_url)]
        url: Option<RelayUrl>,
        #[command(flatten)]
        limits: Limits,
    },
    /// Print a ticket that admits one space, with all of its machines
    Invite {
        /// The folder of a relay that is running or has run
        #[arg(long, value_name = "DIR")]
        data: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

/// Runs the command that the arguments name.
pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Serve { data, listen, url, limits } => serve(Data::at(data), listen, url, limits),
        Command::Invite { data, json } => invite(&Data::at(data), json),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn serve(
    data: Data,
    listen: SocketAddr,
    url: Option<RelayUrl>,
    limits: Limits,
) -> anyhow::Result<()> {
    agents_log::service::run(async {
        let stop = agents_log::service::stop_signal()?;
        let relay = Relay::start(data, listen, url, limits).await?;
        tracing::info!(url = %relay.url(), "listening");
        stop.await;
        relay.stop().await;
        Ok(())
    })?
}

fn invite(data: &Data, json: bool) -> anyhow::Result<()> {
    // A script that has just started the relay may be here first.
    let deadline = Instant::now() + Duration::from_secs(3);
    let ticket = loop {
        match data.invite() {
            Err(DataError::NeverServed(_)) if Instant::now() < deadline => {
                std::thread::sleep(Duration::from_millis(10))
            }
            ticket => break ticket?,
        }
    };
    if json {
        println!(r#"{{"ticket":"{ticket}"}}"#)
    } else {
        println!("{ticket}")
    }
    Ok(())
}

fn web_url(text: &str) -> Result<RelayUrl, &'static str> {
    let url = text
        .parse::<RelayUrl>()
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/");
    url.ok_or("expected a scheme and a host with no path, such as https://relay.example.org")
}

/// The command line's definition, from which its reference is generated.
pub fn definition() -> clap::Command {
    <Command as clap::CommandFactory>::command()
}
