use agents_api::Result;

use crate::shell::Shell;

/// Stop the daemon; running jobs end as interrupted
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let stopped = shell.home.lock().exists() && shell.take_home()?.0;
        shell.print(&serde_json::json!({ "stopped": stopped }), || {
            if stopped { "Stopped." } else { "The daemon was not running." }.into()
        })
    }
}
