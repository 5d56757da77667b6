use agents_api::{Result, log::Rebuild, node::Inspect};

use crate::shell::Shell;

/// Throw the view away and fold the log again
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        shell.call_long("Rebuilding", &Rebuild {})?;
        let status = shell.call(&Inspect {})?;
        shell.print(&status, || format!("Rebuilt the view from {} entries.", status.entries))
    }
}
