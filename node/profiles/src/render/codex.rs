//! Codex, which takes any setting for one launch, but looks for skills only in its own folders.

use agents_providers::connect::trusted_hash;
use serde_json::{Value, json};

use super::{Parts, Rendering, without_blanks};
use crate::{arguments::CONFIG, merge};

pub(super) fn stored(parts: &Parts) -> Rendering {
    let mut rendering = Rendering::with_settings("config.toml", parts, servers_and_plugins(parts));
    rendering.file("AGENTS.md", parts.instructions.clone());
    rendering.skills("skills", &parts.skills_and_commands());
    add_subagents(&mut rendering, parts);
    // As arguments, they are trusted wherever the home is.
    add_arguments(&mut rendering, "", &with_hooks(json!({}), parts));
    rendering
}

pub(super) fn passed(parts: &Parts, folder: &str) -> Rendering {
    // The server that its sessions otherwise share has the variables of whichever started it.
    let mut rendering = Rendering { args: vec!["--no-daemon".into()], ..Rendering::default() };
    let skills = parts.skills_and_commands();
    let instructions = rendering.instructions_with_skills(&parts.instructions, &skills, folder);
    add_subagents(&mut rendering, parts);
    let roles = parts.subagents.iter().map(|(name, subagent)| {
        let file = format!("{folder}/agents/{name}.toml");
        (name.clone(), json!({ "description": subagent.description, "config_file": file }))
    });
    let ours = without_blanks(json!({
        "agents": Value::from_iter(roles),
        "developer_instructions": Some(instructions).filter(|text| !text.is_empty()),
    }));
    let mut settings = parts.settings.clone();
    for more in [ours, servers_and_plugins(parts)] {
        merge::unite(&mut settings, &more);
    }
    add_arguments(&mut rendering, "", &with_hooks(settings, parts));
    rendering
}

fn add_subagents(rendering: &mut Rendering, parts: &Parts) {
    for (name, subagent) in &parts.subagents {
        let (description, body) = (&subagent.description, &subagent.body);
        let role =
            json!({ "name": name, "description": description, "developer_instructions": body });
        let path = format!("agents/{name}.toml");
        rendering.file(&path, merge::print(&path, &role));
    }
    rendering.omit_subagent_fields(parts);
}

/// One for each value, so that the user's own can stand beside it in a table. A table with an unusual
/// key goes whole: Codex splits a name at every dot, even inside quotes.
fn add_arguments(rendering: &mut Rendering, prefix: &str, settings: &Value) {
    let is_bare = |key: &String| {
        !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    for (key, value) in merge::fields(settings) {
        if value.as_object().is_some_and(|it| !it.is_empty() && it.keys().all(is_bare)) {
            add_arguments(rendering, &format!("{prefix}{key}."), value);
        } else {
            let value = merge::to_toml(value).expect("resolving refuses what TOML cannot hold");
            rendering.args.push(format!("{CONFIG}{prefix}{key}={value}"));
        }
    }
}

fn servers_and_plugins(parts: &Parts) -> Value {
    let mut servers = parts.server_table();
    for (name, entry) in &parts.servers {
        for (tools, mode) in [(&entry.allow, "approve"), (&entry.ask, "prompt")] {
            for tool in tools.iter().filter(|tool| *tool != "*") {
                servers[name]["tools"][tool]["approval_mode"] = mode.into();
            }
        }
    }
    let plugins = parts.plugins.iter().map(|name| (name.clone(), json!({ "enabled": true })));
    without_blanks(json!({ "mcp_servers": servers, "plugins": Value::from_iter(plugins) }))
}

/// It skips a hook unless that has a hash, filed under where the hook came from and its place there.
/// That place depends on the hooks that `settings` have already.
fn with_hooks(mut settings: Value, parts: &Parts) -> Value {
    let switch = (!parts.guards.is_empty()).then_some(true);
    let ours = json!({ "hooks": parts.hook_table(), "features": { "hooks": switch } });
    merge::unite(&mut settings, &without_blanks(ours));
    let mut state = json!({});
    for handler in parts.handlers() {
        let (event, group) = (snake_case(handler.event), handler.group());
        let hash = trusted_hash(&event, &json!(handler.matcher), &handler.fields);
        let groups = merge::items(&settings["hooks"][handler.event]).iter().enumerate();
        for (place, _) in groups.filter(|(_, it)| **it == group) {
            let key = format!("/<session-flags>/config.toml:{event}:{place}:0");
            state[key] = json!({ "enabled": true, "trusted_hash": hash });
        }
    }
    merge::unite(&mut settings, &without_blanks(json!({ "hooks": { "state": state } })));
    settings
}

fn snake_case(name: &str) -> String {
    let letters = name.char_indices().flat_map(|(at, letter)| {
        [(at > 0 && letter.is_ascii_uppercase()).then_some('_'), Some(letter.to_ascii_lowercase())]
    });
    letters.flatten().collect()
}
