use agents_api::{Result, sync::Pause};

use crate::shell::Shell;

/// Close all connections until `sync resume`, also across restarts
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        shell.call(&Pause { paused: true })?;
        shell.print(&serde_json::json!({ "paused": true }), || {
            "Syncing is paused. You can go on working.".into()
        })
    }
}
