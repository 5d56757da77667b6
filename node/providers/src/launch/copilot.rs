//! GitHub Copilot CLI.

use super::{Installed, Known, Launch, Unavailable, user_files};
use crate::Protocol;

pub(super) const AGENT: Known = Known {
    protocol: Protocol::Acp,
    home_variable: "COPILOT_HOME",
    folder: |user_home, moved| moved.unwrap_or(user_home.join(".copilot")),
    login: &["login", "--device-code"],
    asks_about: "what it chooses",
    prepare,
};

const TOKENS: [&str; 3] = ["COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"];

fn prepare(launch: &mut Launch, install: &Installed) -> Result<(), Unavailable> {
    if launch.has_any(&["COPILOT_PROVIDER_BASE_URL"]) {
        launch.add_env([("COPILOT_OFFLINE", "true")]);
    } else {
        if !launch.has_any(&TOKENS) {
            // Where there is no keyring, the token is among its settings. It is never refreshed.
            let own = user_files::json(&install.folder().join("config.json"))?;
            let mut login = own.as_object().cloned().unwrap_or_default();
            let is_about = |key: &str, word| key.to_lowercase().replace('_', "").contains(word);
            login.retain(|key, _| is_about(key, "token") || is_about(key, "loggedinuser"));
            if !login.keys().any(|key| is_about(key, "token")) {
                return Err(launch.logged_out());
            }
            launch.files.push(("config.json", serde_json::Value::from(login).to_string()));
        }
        launch.reach(&[
            "api.github.com",
            "api.githubcopilot.com",
            "api.business.githubcopilot.com",
            "api.enterprise.githubcopilot.com",
            "api.individual.githubcopilot.com",
        ]);
    }
    launch.add_args(&[
        "--acp",
        "--no-auto-update",
        "--no-ask-user",
        "--no-remote-export",
        "--disable-builtin-mcps",
    ]);
    launch.add_model();
    Ok(())
}
