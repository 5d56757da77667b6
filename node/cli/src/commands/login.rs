use agents_api::{Failure, Hint, Result};
use agents_daemon::config::Config;
use agents_providers::{Installed, Vendor};
use agents_runner::SearchPath;
use serde_json::json;

use crate::shell::Shell;

/// Run a coding agent's own sign-in on this machine; it needs no browser here
#[derive(clap::Args)]
pub(crate) struct Args {
    /// One of those that `agents providers` lists
    provider: String,
    /// More arguments for the sign-in, such as `--console`
    #[arg(last = true)]
    args: Vec<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let (name, search_path) = (&self.provider, SearchPath::default());
        let settings = Config::load(&shell.home)?.providers.remove(name).unwrap_or_default();
        let user_home = std::env::home_dir().unwrap_or_default();
        let installed = Installed::find(name, &settings, &user_home, search_path.as_ref())
            .hint("`agents providers` lists them")?;
        if name.parse() == Ok(Vendor::Gemini) {
            shell.note("Choose to sign in with Google, paste the code, and then type /quit.");
        }
        let mut login = installed.login();
        login.args(&self.args).env("PATH", &search_path).current_dir(&user_home);
        if shell.options.json {
            login.stdout(std::io::stderr());
        }
        let status =
            login.status().explain(format_args!("cannot run `{name}`"), "install it again")?;
        if !status.success() {
            return Err(Failure::new(
                format!("the sign-in of `{name}` ended with {status}"),
                format!("try again, or put a key in `providers.{name}.env` in config.toml"),
            ));
        }
        installed.launch(None).explain(
            "the sign-in left nothing that a job can use",
            "a job cannot read a keyring",
        )?;
        shell.print(&json!({ "provider": name, "logged_in": true }), || {
            format!("Jobs on this machine can use `{name}`.")
        })
    }
}
