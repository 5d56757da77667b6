//! opencode.

use serde_json::{Value, json};

use super::{Installed, Known, Launch, Unavailable, user_files};
use crate::Protocol;

pub(super) const AGENT: Known = Known {
    protocol: Protocol::Acp,
    home_variable: "XDG_DATA_HOME",
    folder: |user_home, moved| moved.unwrap_or(user_home.join(".local/share")).join("opencode"),
    login: &["auth", "login"],
    asks_about: "every tool",
    prepare,
};

/// The hosts of its commonest model providers. Others go in the settings.
const HOSTS: [(&str, &[&str]); 6] = [
    ("anthropic", &["api.anthropic.com"]),
    ("github-copilot", &["api.githubcopilot.com"]),
    ("google", &["generativelanguage.googleapis.com"]),
    ("openai", &["api.openai.com", "auth.openai.com", "chatgpt.com"]),
    ("opencode", &["opencode.ai"]),
    ("openrouter", &["openrouter.ai"]),
];

fn prepare(launch: &mut Launch, install: &Installed) -> Result<(), Unavailable> {
    let mut settings =
        json!({ "autoupdate": false, "instructions": ["~/.agent/AGENTS.md"], "share": "disabled" });
    for file in ["opencode.json", "opencode.jsonc"] {
        let own = user_files::json(&install.user_home.join(".config/opencode").join(file))?;
        for (key, value) in user_files::pick(&own, &["model", "small_model", "provider"]) {
            settings[key] = value;
        }
    }
    if let Some(model) = launch.model.take() {
        settings["model"] = model.into();
    }
    let providers = settings["provider"].as_object().into_iter().flatten();
    providers.for_each(|(_, provider)| launch.reach_url(provider["options"]["baseURL"].as_str()));

    let file = install.folder().join("auth.json");
    let logins = user_files::json(&file)?;
    if logins.as_object().is_some_and(|logins| !logins.is_empty()) {
        launch.log_in_with(file)?;
        launch.login_folder = "opencode".into();
    } else if launch.hosts.is_empty() && launch.env.is_empty() {
        return Err(launch.logged_out());
    }
    for (provider, hosts) in HOSTS {
        let key = format!("{}_API_KEY", provider.to_uppercase());
        if logins[provider] != Value::Null || launch.has_any(&[&key]) {
            launch.reach(hosts);
        }
    }
    launch.add_env([
        ("OPENCODE_CONFIG_CONTENT", settings.to_string().as_str()),
        ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
        ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
        ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
        ("OPENCODE_DISABLE_PROJECT_CONFIG", "1"),
        ("OPENCODE_PERMISSION", r#"{"*":"ask"}"#),
    ]);
    // Along with a repository's settings, which could allow tools, it passes over this.
    launch.instructions = Some("AGENTS.md");
    launch.add_args(&["acp"]);
    Ok(())
}
