use agents_api::{Result, node::Inspect};

use crate::shell::Shell;

/// Start the daemon in the background, also after `disable`; other commands start it when they need it
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        agents_log::files::absent_is_fine(fs_err::remove_file(shell.home.disabled()))?;
        let status = shell.call(&Inspect {})?;
        shell.print(&status, || format!("{} is running as process {}.", status.name, status.pid))
    }
}
