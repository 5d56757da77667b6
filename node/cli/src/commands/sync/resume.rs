use agents_api::{Result, sync::Pause};

use crate::shell::Shell;

/// Connect again after `sync pause`
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        shell.call(&Pause { paused: false })?;
        shell.print(&serde_json::json!({ "paused": false }), || "Syncing is on.".into())
    }
}
