//! Grok Build, which takes servers and hooks for one launch only as part of an agent's definition.

use serde_json::{Map, Value, json};

use super::{Parts, Rendering, without_blanks};
use crate::{Document, merge};

/// The tables that it takes from `GROK_CONFIG`.
const OVERLAID: [&str; 2] = ["models", "features"];

pub(super) fn stored(parts: &Parts) -> Rendering {
    let ours = json!({
        "mcp_servers": parts.server_table(),
        "permission": {
            "allow": parts.tool_rules(|entry| &entry.allow, rule),
            "ask": parts.tool_rules(|entry| &entry.ask, rule),
        },
        "plugins": { "enabled": Vec::from_iter(parts.plugins.iter().map(|it| it.split('@').next())) },
    });
    let mut rendering = Rendering::with_settings("config.toml", parts, ours);
    rendering.file("AGENTS.md", parts.instructions.clone());
    rendering.skills("skills", &parts.skills);
    rendering.documents("agents", &parts.subagents);
    rendering.documents("commands", &parts.commands);
    if !parts.handlers().is_empty() {
        rendering
            .file("hooks/profile.json", format!("{:#}", json!({ "hooks": parts.hook_table() })));
    }
    // No setting turns its hooks off, but a line in this file turns off one, which may be the guard.
    if !parts.guards.is_empty() {
        rendering.files.insert("disabled-hooks".into(), String::new().into());
    }
    rendering
}

pub(super) fn passed(parts: &Parts, folder: &str) -> Rendering {
    let mut rendering = Rendering::default();
    let skills = parts.skills_and_commands();
    let instructions = rendering.instructions_with_skills(&parts.instructions, &skills, folder);
    if !instructions.is_empty() {
        rendering.args.push(format!("--rules={instructions}"));
    }
    if let Some(agent) = agent(parts) {
        rendering.file("agent.md", agent.to_markdown("profile"));
        rendering.args.push(format!("--agent={folder}/agent.md"));
    }
    let allowed = parts.tool_rules(|entry| &entry.allow, rule);
    rendering.args.extend(allowed.iter().map(|rule| format!("--allow={rule}")));
    // One that the agent's definition has too is replaced by that.
    let withdrawn = parts.withdrawn.iter().filter(|name| !parts.servers.contains_key(*name));
    let denied = withdrawn.map(|server| rule(server, "*")).chain(parts.denials.clone());
    rendering.args.extend(denied.map(|rule| format!("--deny={rule}")));

    let overlay =
        merge::fields(&parts.settings).filter(|(key, _)| OVERLAID.contains(&key.as_str()));
    let overlay = Map::from_iter(overlay.map(|(key, value)| (key.clone(), value.clone())));
    if !overlay.is_empty() {
        rendering.env.insert("GROK_CONFIG".into(), Value::from(overlay).to_string());
    }
    let is_overlaid = |name: &str| name.split('.').next().is_some_and(|it| OVERLAID.contains(&it));
    rendering.omit("settings", parts.settings_besides(is_overlaid));
    rendering.omit("`ask` rules", parts.tool_rules(|entry| &entry.ask, rule));
    rendering.omit("subagents", parts.subagents.keys());
    rendering.omit("plugins", &parts.plugins);
    rendering
}

/// With no text of its own, it is the usual agent.
fn agent(parts: &Parts) -> Option<Document> {
    let servers = parts.servers.iter().map(|(name, entry)| json!({ name: entry.fields }));
    let fields = json!({ "mcpServers": Vec::from_iter(servers), "hooks": parts.hook_table() });
    let fields = without_blanks(fields).as_object().filter(|it| !it.is_empty())?.clone();
    Some(Document {
        description: "The profile's servers and hooks".into(),
        fields,
        body: String::new(),
    })
}

fn rule(server: &str, tool: &str) -> String {
    format!("MCPTool({server}__{tool})")
}
