//! Codex, which takes any setting for one launch, but looks for skills only in its own folders.

use std::collections::BTreeMap;

use agents_providers::connect::trusted_hash;
use serde_json::{Value, json};

use super::{Parts, Rendering, without_blanks};
use crate::merge;

pub(super) fn stored(parts: &Parts) -> Rendering {
    let mut rendering = Rendering::with_settings("config.toml", parts, servers_and_plugins(parts));
    rendering.file("AGENTS.md", parts.instructions.clone());
    rendering.skills("skills", &parts.skills_and_commands());
    add_subagents(&mut rendering, parts);
    // As arguments, they are trusted wherever the home is.
    add_arguments(&mut rendering, &trusted_hooks(parts));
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
    for more in [ours, servers_and_plugins(parts), trusted_hooks(parts)] {
        merge::unite(&mut settings, &more);
    }
    add_arguments(&mut rendering, &settings);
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

/// One for each top-level key: it splits a longer name at every dot, even inside quotes.
fn add_arguments(rendering: &mut Rendering, settings: &Value) {
    for (key, value) in merge::fields(settings) {
        let value = merge::to_toml(value).expect("resolving refuses what TOML cannot hold");
        rendering.args.push(format!("--config={key}={value}"));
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
fn trusted_hooks(parts: &Parts) -> Value {
    let (mut hooks, mut counts) = (parts.hook_table(), BTreeMap::<_, usize>::new());
    for handler in parts.handlers() {
        let (event, count) = (snake_case(handler.event), counts.entry(handler.event).or_default());
        let hash = trusted_hash(&event, &json!(handler.matcher), &handler.fields);
        let key = format!("/<session-flags>/config.toml:{event}:{count}:0");
        hooks["state"][key]["trusted_hash"] = hash.into();
        *count += 1;
    }
    without_blanks(json!({ "hooks": hooks }))
}

fn snake_case(name: &str) -> String {
    let letters = name.char_indices().flat_map(|(at, letter)| {
        [(at > 0 && letter.is_ascii_uppercase()).then_some('_'), Some(letter.to_ascii_lowercase())]
    });
    letters.flatten().collect()
}
