//! Claude Code.

use super::{Installed, Known, Launch, Unavailable, user_files};
use crate::{Protocol, Vendor};

pub(super) const AGENT: Known = Known {
    protocol: Protocol::StreamJson,
    home_variable: Vendor::Claude.home_variable(),
    folder: |user_home, moved| Vendor::Claude.folder(user_home, moved),
    login: &["auth", "login"],
    asks_about: "every tool",
    prepare,
};

const API_KEY: &str = "ANTHROPIC_API_KEY";
const BASE_URL: &str = "ANTHROPIC_BASE_URL";
const CREDENTIALS: [&str; 3] = [API_KEY, "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];
/// With one of these, the cloud's own credentials are in the settings too.
const CLOUDS: [&str; 3] =
    ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"];

fn prepare(launch: &mut Launch, install: &Installed) -> Result<(), Unavailable> {
    if !launch.has_any(&CREDENTIALS) && !launch.has_any(&CLOUDS) {
        use_own_login(launch, install)?;
    }
    if !launch.has_any(&[BASE_URL]) {
        launch.reach(&["api.anthropic.com"]);
    }
    launch.add_env([
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1"),
        ("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1"),
        ("ENABLE_CLAUDEAI_MCP_SERVERS", "false"),
    ]);
    launch.add_args(&[
        "--print",
        "--verbose",
        "--input-format=stream-json",
        "--output-format=stream-json",
        "--permission-prompt-tool=stdio",
        "--permission-mode=default",
        "--strict-mcp-config",
        // Nobody is there to answer, a job ends with its turn, and its work must stay in its clone.
        "--disallowed-tools=AskUserQuestion,EnterPlanMode,EnterWorktree,CronCreate,ScheduleWakeup",
        // An `ask` rule goes before any `allow` that the repository's own settings or hooks bring.
        r#"--settings={"permissions":{"ask":["*"]}}"#,
    ]);
    launch.add_model();
    Ok(())
}

fn use_own_login(launch: &mut Launch, install: &Installed) -> Result<(), Unavailable> {
    let settings = user_files::json(&install.folder().join("settings.json"))?;
    let own = settings["env"].as_object().into_iter().flatten();
    let own = own
        .filter(|(name, _)| name.starts_with("ANTHROPIC_") || CREDENTIALS.contains(&name.as_str()));
    launch.add_env(own.filter_map(|(name, value)| Some((name.as_str(), value.as_str()?))));
    launch.add_env(settings["model"].as_str().map(|model| ("ANTHROPIC_MODEL", model)));
    if launch.has_any(&CREDENTIALS) {
        return Ok(());
    }
    // The file stays after a logout, and may hold only the logins of MCP servers.
    let subscription = install.folder().join(".credentials.json");
    if user_files::json(&subscription)?["claudeAiOauth"].is_object() {
        launch.reach(&["platform.claude.com"]);
        launch.login_field = Some("claudeAiOauth");
        return launch.log_in_with(subscription);
    }
    // Logging in with a Console account leaves an API key among the program's state.
    let state = install.moved().unwrap_or(install.user_home.into()).join(".claude.json");
    let state = user_files::json(&state)?;
    let key = state["primaryApiKey"].as_str().ok_or_else(|| launch.logged_out())?;
    launch.add_env([(API_KEY, key)]);
    Ok(())
}
