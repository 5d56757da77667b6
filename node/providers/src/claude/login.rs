//! Finds the login that Claude Code already has on this machine.
//!
//! A key in the daemon's own environment is never used: which shell happened to start the daemon must
//! not decide who pays for a job.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::{Settings, Vendor};

pub(super) const HOME_VARIABLE: &str = Vendor::Claude.home_variable();

const API_KEY: &str = "ANTHROPIC_API_KEY";
const CREDENTIALS: [&str; 3] = [API_KEY, "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];
const ENDPOINT: [&str; 2] = ["ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS"];

/// The subscription's file, if that is the login, and the variables to set.
pub(super) fn find(
    settings: &Settings,
    user_home: &Path,
) -> Option<(Option<PathBuf>, BTreeMap<String, String>)> {
    let has_credential =
        |env: &BTreeMap<String, String>| CREDENTIALS.iter().any(|name| env.contains_key(*name));
    if has_credential(&settings.env) {
        return Some((None, settings.env.clone()));
    }
    let moved =
        settings.home.clone().or_else(|| std::env::var_os(HOME_VARIABLE).map(PathBuf::from));
    let home = moved.clone().unwrap_or_else(|| user_home.join(".claude"));

    let own_settings = read_json(&home.join("settings.json"));
    let own =
        |name: &&str| Some((name.to_string(), own_settings["env"][name].as_str()?.to_owned()));
    let mut env: BTreeMap<_, _> = CREDENTIALS.iter().chain(&ENDPOINT).filter_map(own).collect();
    env.extend(settings.env.clone());
    if has_credential(&env) {
        return Some((None, env));
    }
    if let Some(subscription) = Some(home.join(".credentials.json")).filter(|file| file.is_file()) {
        return Some((Some(subscription), env));
    }
    // Logging in with a Console account leaves an API key among the program's state.
    let state = read_json(&moved.as_deref().unwrap_or(user_home).join(".claude.json"));
    env.insert(API_KEY.into(), state["primaryApiKey"].as_str()?.into());
    Some((None, env))
}

/// Claude Code, too, passes over a file that is missing or invalid.
fn read_json(path: &Path) -> Value {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}
