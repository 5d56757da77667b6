//! What the two long-running programs, the daemon and the relay, need of their process.

use std::io::{self, IsTerminal};

use tokio::signal::unix::{SignalKind, signal};
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

/// Runs `main` with logging to standard error. `AGENTS_LOG` takes a filter such as `debug` or `iroh=debug`.
pub fn run<T>(main: impl Future<Output = T>) -> io::Result<T> {
    let filter = std::env::var("AGENTS_LOG").ok().and_then(|filter| filter.parse().ok());
    let filter = filter.unwrap_or_else(|| Targets::new().with_target("agents", Level::INFO));
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal());
    // Standard error may be a file on a full disk, which is no reason to stop.
    tracing_subscriber::registry()
        .with(lines.log_internal_errors(false).with_filter(filter))
        .init();
    let runtime = tokio::runtime::Runtime::new()?;
    let value = runtime.block_on(main);
    runtime.shutdown_background();
    Ok(value)
}

/// Resolves at the first SIGINT or SIGTERM after this call.
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
