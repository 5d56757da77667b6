//! GitHub Copilot CLI.

use super::{Installed, Known, Launch, Unavailable};
use crate::Protocol;

pub(super) const AGENT: Known = Known {
    protocol: Protocol::Acp,
    home_variable: "COPILOT_HOME",
    folder: |user_home, moved| moved.unwrap_or(user_home.join(".copilot")),
    login: &["login"],
    asks_about: "what it chooses",
    prepare,
};

const TOKENS: [&str; 3] = ["COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"];

fn prepare(launch: &mut Launch, install: &Installed) -> Result<(), Unavailable> {
    if launch.has_any(&["COPILOT_PROVIDER_BASE_URL"]) {
        launch.add_env([("COPILOT_OFFLINE", "true")]);
    } else {
        if !launch.has_any(&TOKENS) {
            // Where there is no keyring, the token is kept here.
            launch.log_in_with(install.folder().join("config.json"))?;
        }
        launch.reach(&[
            "api.github.com",
            "api.githubcopilot.com",
            "api.business.githubcopilot.com",
            "api.enterprise.githubcopilot.com",
            "api.individual.githubcopilot.com",
        ]);
    }
    launch.add_args(&["--acp", "--no-auto-update", "--no-ask-user", "--disable-builtin-mcps"]);
    launch.add_model();
    Ok(())
}
