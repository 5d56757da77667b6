use agents_api::{Client, Failure, Result};
use agents_daemon::stored::Membership;

use crate::shell::Shell;

/// Run the daemon in the foreground, as a service manager would
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Leave the caller's session, and report a failure to start as JSON
    #[arg(long, hide = true)]
    detached: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let serve = || {
            Membership::of(&shell.home)?;
            match agents_daemon::lock(&shell.home)? {
                Some(_lock) => agents_daemon::run(shell.home.clone(), crate::run_errand),
                None if self.detached => std::process::exit(Client::HOME_IS_BUSY.into()),
                None => Err(Failure::new(
                    "this home's daemon is already running",
                    "stop it first with `agents node stop`",
                )),
            }
        };
        if !self.detached {
            return serve();
        }
        rustix::process::setsid()?;
        serve().inspect_err(|failure| _ = serde_json::to_writer(std::io::stdout(), failure))
    }
}
