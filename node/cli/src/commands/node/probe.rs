use agents_api::{Result, node::TestSandbox};

use crate::{commands::doctor, shell::Shell};

/// Test the sandbox that this machine's jobs run in, and say how to fix what fails
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let checks = shell.call_long("Testing the sandbox", &TestSandbox {})?;
        doctor::report(shell, &checks)
    }
}
