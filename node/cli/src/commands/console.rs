use std::process::{Command, Stdio};

use agents_api::{
    Result,
    console::{Close, Link, Open},
};
use agents_daemon::console::Setup;

use crate::shell::{Shell, runtime};

/// Open the console in your browser, by a link that works once
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only print the link
    #[arg(long)]
    no_open: bool,
    /// Serve it on this port of 127.0.0.1, for example to forward it by SSH [default: any, and then the same]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    port: Option<u16>,
    /// Sign every browser out, and stop serving it
    #[arg(long, conflicts_with_all = ["no_open", "port"])]
    close: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        if self.close {
            shell.call(&Close {})?;
            return shell.print(&serde_json::json!({}), || "The console is closed.".into());
        }
        if !shell.home.identity().exists() {
            runtime()?.block_on(self.set_up(shell))?;
            // The page has been sent to the daemon, but a forwarded port is free only now.
            if self.port.is_none() {
                return Ok(());
            }
        }
        let link = shell.call(&Open { port: self.port })?;
        offer(shell, &link, !self.no_open)
    }

    async fn set_up(&self, shell: &Shell<'_>) -> Result<()> {
        let setup =
            Setup::open(shell.home.clone(), crate::run_errand, self.port.unwrap_or(0)).await?;
        offer(shell, &setup.link, !self.no_open)?;
        shell.note("This machine is not set up yet. Leave this running until it is.");
        setup.finish().await;
        Ok(())
    }
}

/// Prints the link, and with `open` gives it to the browser too.
pub(super) fn offer(shell: &Shell, link: &Link, open: bool) -> Result<()> {
    shell.print(link, || link.url.clone())?;
    if open {
        let mut opener = Command::new("xdg-open");
        opener.arg(&link.url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        if std::os::unix::process::CommandExt::process_group(&mut opener, 0).spawn().is_err() {
            shell.note("There is no xdg-open here, so open that link yourself.");
        }
    }
    Ok(())
}
