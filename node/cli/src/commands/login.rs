use agents_api::{Failure, Hint, Origin, Result};
use agents_daemon::config::Config;
use agents_profiles::{DEFAULT, isolate};
use agents_providers::{Installed, Vendor};
use agents_runner::SearchPath;
use serde_json::json;

use super::{
    launch::{check_provider, refuse_other_profile},
    profile::{read_source, told},
};
use crate::shell::Shell;

/// Run a coding agent's own sign-in on this machine; it needs no browser here
#[derive(clap::Args)]
pub(crate) struct Args {
    /// One of those that `agents providers` lists
    provider: String,
    /// Sign in for this profile, and not in the agent's usual home
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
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
        let profile = self.own_profile(shell)?;
        if name.parse() == Ok(Vendor::Gemini) {
            shell.note("Choose to sign in with Google, paste the code, and then type /quit.");
        }
        let mut login = installed.login();
        login.args(&self.args).env("PATH", &search_path).current_dir(&user_home);
        if let Some(profile) = &profile {
            isolate(&mut login, &shell.home.data, profile)?;
            super::launch::record(&mut login, None);
        }
        if shell.options.json {
            login.stdout(std::io::stderr());
        }
        let status =
            login.status().explain(format_args!("cannot run `{name}`"), "install it again")?;
        if !status.success() {
            return Err(Failure::new(
                format!("the sign-in of `{name}` ended with {status}"),
                match profile {
                    Some(_) => {
                        "try again, or name a key in [env] of the profile's agents.toml".into()
                    }
                    None => {
                        format!("try again, or put a key in `providers.{name}.env` in config.toml")
                    }
                },
            ));
        }
        if let Some(profile) = profile {
            let outcome = json!({ "provider": name, "profile": profile, "logged_in": true });
            return shell.print(&outcome, || format!("The profile {profile} can use `{name}`."));
        }
        installed.launch(None).explain(
            "the sign-in left nothing that a job can use",
            "a job cannot read a keyring",
        )?;
        shell.print(&json!({ "provider": name, "logged_in": true }), || {
            format!("Jobs on this machine can use `{name}`.")
        })
    }

    /// The profile, if it has homes of its own.
    fn own_profile(&self, shell: &Shell) -> Result<Option<String>> {
        let Some(profile) = self.profile.clone().or(Origin::here().profile) else {
            return Ok(None);
        };
        refuse_other_profile(&profile)?;
        if profile == DEFAULT {
            return Ok(None);
        }
        let vendor = self.provider.parse().map_err(|_| {
            let hint = "those are claude, codex, gemini and grok";
            Failure::new(
                format!("`{}` is not among the agents that have profiles", self.provider),
                hint,
            )
        })?;
        check_provider(&read_source(shell)?.resolve(&profile, None).map_err(told)?, vendor)?;
        Ok(Some(profile))
    }
}
