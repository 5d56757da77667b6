//! Codex.

use serde_json::{Value, json};

use super::{Installed, Known, Launch, Unavailable, user_files};
use crate::{Protocol, Vendor};

pub(super) const AGENT: Known = Known {
    protocol: Protocol::AppServer,
    home_variable: Vendor::Codex.home_variable(),
    folder: |user_home, moved| Vendor::Codex.folder(user_home, moved),
    login: &["login", "--device-auth", "--config=cli_auth_credentials_store=\"file\""],
    asks_about: "commands, edits",
    prepare,
};

/// The user's settings that say which model is used, where, and on whose account.
const CARRIED: [&str; 9] = [
    "model",
    "model_provider",
    "model_context_window",
    "model_reasoning_effort",
    "service_tier",
    "openai_base_url",
    "chatgpt_base_url",
    "forced_login_method",
    "forced_chatgpt_workspace_id",
];
/// A login shell would replace the job's `PATH`, and what is typed into a terminal is not asked about.
const SETTINGS: &str = r#"
allow_login_shell = false
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false

[features]
apps = false
browser_use = false
computer_use = false
daemon_auto_start = false
goals = false
image_generation = false
plugins = false
remote_plugin = false
shell_snapshot = false
tool_suggest = false
unbounded_connection_retries = false
unified_exec_tty = false
"#;

fn prepare(launch: &mut Launch, install: &Installed) -> Result<(), Unavailable> {
    let own = user_files::toml(&install.folder().join("config.toml"))?;
    let mut carried = user_files::pick(&own, &CARRIED);
    let name = own["model_provider"].as_str().unwrap_or_default();
    let provider = &own["model_providers"][name];
    if provider.is_object() {
        carried.insert("model_providers".into(), json!({ name: provider }));
        launch.reach_url(provider["base_url"].as_str());
    }
    if let Some(variable) = provider["env_key"].as_str() {
        launch.add_env(user_files::dotenv(&install.folder().join(".env"), &[variable])?);
        if !launch.has_any(&[variable]) {
            return Err(Unavailable::NoKey(launch.name.clone(), variable.into()));
        }
    } else if provider.is_null() || provider["requires_openai_auth"] == true {
        use_openai(launch, install, &own)?;
    }
    launch.files.push(("config.toml", user_files::toml_with(SETTINGS, carried)));
    // It reads this in a repository only if it trusts that, and then it would obey its rules too.
    launch.instructions = Some("AGENTS.md");
    launch.add_args(&["app-server"]);
    Ok(())
}

fn use_openai(launch: &mut Launch, install: &Installed, own: &Value) -> Result<(), Unavailable> {
    launch.reach(&["api.openai.com"]);
    launch.reach_url(own["openai_base_url"].as_str());
    // The app server takes no key from its environment.
    match ["CODEX_API_KEY", "OPENAI_API_KEY"].iter().find_map(|name| launch.env.get(*name)) {
        Some(key) => launch.files.push(("auth.json", json!({ "OPENAI_API_KEY": key }).to_string())),
        None => {
            launch.log_in_with(install.folder().join("auth.json"))?;
            launch.reach(&["chatgpt.com", "auth.openai.com"]);
            launch.reach_url(own["chatgpt_base_url"].as_str());
        }
    }
    Ok(())
}
