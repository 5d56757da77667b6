//! Gemini CLI.

use serde_json::json;

use super::{Installed, Known, Launch, Unavailable, user_files};
use crate::{Protocol, Vendor};

pub(super) const AGENT: Known = Known {
    protocol: Protocol::Acp,
    home_variable: Vendor::Gemini.home_variable(),
    folder: |user_home, moved| Vendor::Gemini.folder(user_home, moved),
    // It has no command for this, and asks when it starts.
    login: &[],
    asks_about: "every tool",
    prepare,
};

const API_KEY: &str = "GEMINI_API_KEY";
const VERTEX_KEY: &str = "GOOGLE_API_KEY";
const BASE_URL: &str = "GOOGLE_GEMINI_BASE_URL";
const CARRIED: [&str; 8] = [
    API_KEY,
    VERTEX_KEY,
    BASE_URL,
    "GEMINI_MODEL",
    "GOOGLE_CLOUD_LOCATION",
    "GOOGLE_CLOUD_PROJECT",
    "GOOGLE_GENAI_API_VERSION",
    "GOOGLE_VERTEX_BASE_URL",
];
/// As an administrator's policy, this goes before all that a repository's settings allow. A subagent's
/// requests are not passed on over ACP, so it would wait for ever.
const POLICY: &str = r#"
[[rule]]
toolName = "*"
decision = "ask_user"
priority = 900

[[rule]]
toolName = ["ask_user", "enter_plan_mode", "invoke_agent"]
decision = "deny"
priority = 901
"#;

fn prepare(launch: &mut Launch, install: &Installed) -> Result<(), Unavailable> {
    let folder = install.folder();
    let own = user_files::json(&folder.join("settings.json"))?;
    // A key in the node's settings goes before the user's own choice.
    let chosen = own["security"]["auth"]["selectedType"].as_str();
    let chosen = chosen.filter(|_| !launch.has_any(&[API_KEY, VERTEX_KEY]));
    for file in [folder.join(".env"), install.user_home.join(".env")] {
        launch.add_env(user_files::dotenv(&file, &CARRIED)?);
    }
    let may_use = |method| chosen.is_none_or(|chosen| chosen == method);
    let method = if may_use("gemini-api-key") && launch.has_any(&[API_KEY]) {
        if !launch.has_any(&[BASE_URL]) {
            launch.reach(&["generativelanguage.googleapis.com"]);
        }
        "gemini-api-key"
    } else if may_use("vertex-ai") && launch.has_any(&[VERTEX_KEY]) {
        launch.reach(&["aiplatform.googleapis.com"]);
        "vertex-ai"
    } else if may_use("oauth-personal") {
        launch.log_in_with(folder.join("oauth_creds.json"))?;
        launch.login_folder = Vendor::Gemini.subfolder().into();
        launch.reach(&["cloudcode-pa.googleapis.com", "oauth2.googleapis.com"]);
        // Without this, it would ask yet another host for the account's address.
        let accounts = user_files::json(&folder.join("google_accounts.json"))?;
        let accounts = json!({ "active": accounts["active"], "old": [] });
        launch.files.push((".gemini/google_accounts.json", accounts.to_string()));
        "oauth-personal"
    } else {
        let variable = if may_use("vertex-ai") { VERTEX_KEY } else { API_KEY };
        return Err(Unavailable::NoKey(launch.name.clone(), variable.into()));
    };
    let settings = json!({
        "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
        "model": user_files::pick(&own["model"], &["name"]),
        "privacy": { "usageStatisticsEnabled": false },
        "security": { "auth": { "selectedType": method } },
    });
    launch.files.push((".gemini/settings.json", settings.to_string()));
    launch.files.push((".gemini/job-policy/ask.toml", POLICY.into()));
    launch.add_env([
        ("GEMINI_CLI_NO_RELAUNCH", "true"),
        ("GEMINI_SANDBOX", "false"),
        ("GEMINI_TELEMETRY_ENABLED", "false"),
        ("NO_BROWSER", "true"),
    ]);
    launch.add_args(&[
        "--acp",
        "--skip-trust",
        "--approval-mode=default",
        // To Gemini, `~` is what its variable names.
        "--admin-policy=~/.gemini/job-policy",
    ]);
    launch.add_model();
    Ok(())
}
