//! Grok Build.

use serde_json::{Value, json};

use super::{Installed, Known, Launch, Unavailable, user_files};
use crate::{Protocol, Vendor};

pub(super) const AGENT: Known = Known {
    protocol: Protocol::Acp,
    home_variable: Vendor::Grok.home_variable(),
    folder: |user_home, moved| Vendor::Grok.folder(user_home, moved),
    login: &["login", "--device-auth"],
    asks_about: "every tool",
    prepare,
};

const API_KEY: &str = "XAI_API_KEY";
const ENDPOINTS: [&str; 3] = ["cli_chat_proxy_base_url", "models_base_url", "xai_api_base_url"];
/// An `ask` rule goes before any `allow` that the repository's own settings bring.
const SETTINGS: &str = r#"
disable_web_search = true
permission.ask = ["*"]
cli.auto_update = false
managed_mcps.enabled = false
relay.enabled = false
telemetry.trace_upload = false

[features]
ask_user_question = false
backend_tools = false
feedback = false
image_gen = false
managed_config = false
remote_fetch = false
telemetry = false
video_gen = false
"#;
/// This counts in no other file.
const REQUIREMENTS: &str = "ui.disable_bypass_permissions_mode = true\n";

fn prepare(launch: &mut Launch, install: &Installed) -> Result<(), Unavailable> {
    let folder = install.folder();
    let own = user_files::toml(&folder.join("config.toml"))?;
    let name = launch.model.as_deref().or(own["models"]["default"].as_str());
    let name = name.unwrap_or_default().to_owned();
    let (model, endpoints) =
        (&own["model"][&name], user_files::pick(&own["endpoints"], &ENDPOINTS));
    let urls = endpoints.values().chain([&model["base_url"], &model["api_base_url"]]);
    urls.for_each(|url| launch.reach_url(url.as_str()));

    let named =
        model["env_key"].as_array().map_or(std::slice::from_ref(&model["env_key"]), |all| all);
    let named: Vec<_> = named.iter().filter_map(Value::as_str).collect();
    if !(model["api_key"].is_string() || launch.has_any(&named) || launch.has_any(&[API_KEY])) {
        if let Some(variable) = named.first() {
            return Err(Unavailable::NoKey(launch.name.clone(), variable.to_string()));
        }
        launch.log_in_with(folder.join("auth.json"))?;
        launch.reach(&["auth.x.ai"]);
    }
    if model["base_url"].is_null() || launch.login_file.is_some() {
        launch.reach(&["api.x.ai", "cli-chat-proxy.grok.com"]);
    }

    let mut carried = user_files::pick(&own, &["auth", "grok_com_config"]);
    carried.insert("endpoints".into(), endpoints.into());
    let mut models = user_files::pick(&own["models"], &["default"]);
    // It would otherwise send the prompt to its vendor, for a title.
    models.extend(model["base_url"].is_string().then(|| ("session_summary".into(), json!(name))));
    carried.insert("models".into(), models.into());
    carried.extend(model.is_object().then(|| ("model".into(), json!({ name: model }))));
    launch.files.push(("config.toml", user_files::toml_with(SETTINGS, carried)));
    launch.files.push(("requirements.toml", REQUIREMENTS.into()));
    launch.add_env([
        ("GROK_DISABLE_AUTOUPDATER", "1"),
        ("GROK_TELEMETRY_ENABLED", "0"),
        // Each is a further call to the model, for a screen that nobody sees.
        ("GROK_SESSION_RECAP", "0"),
        ("GROK_TITLE_REFRESH", "0"),
        ("GROK_TURN_SUMMARY", "0"),
    ]);
    // npm's launcher runs this if it is there, and would otherwise unpack a copy for every job.
    if launch.program.ends_with("@xai-official/grok/bin/grok")
        && let Ok(unpacked) = folder.join("bin/grok").canonicalize()
    {
        launch.program = unpacked;
    }
    // Without trust it reads no AGENTS.md.
    launch.add_args(&["--trust", "agent", "--no-leader"]);
    launch.add_model();
    launch.add_args(&["stdio"]);
    Ok(())
}
