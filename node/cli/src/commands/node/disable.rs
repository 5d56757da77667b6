use agents_api::Result;
use agents_daemon::stored::Membership;

use crate::shell::Shell;

/// Stop the daemon and keep commands from starting it, until `node start`; all data stays
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let name = Membership::of(&shell.home)?.name;
        agents_log::files::write(&shell.home.disabled(), b"")?;
        shell.take_home()?;
        shell.print(&serde_json::json!({ "name": name, "disabled": true }), || {
    format!("Disabled {name}. It is still a member; to cut it off, run `agents node revoke {name}` on another machine.")
})
    }
}
