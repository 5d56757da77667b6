//! Claude Code, which takes everything for one launch.

use serde_json::{Value, json};

use super::{Parts, Rendering, without_blanks};
use crate::merge;

pub(super) fn stored(parts: &Parts) -> Rendering {
    let mut rendering = Rendering::with_settings("settings.json", parts, ours(parts));
    add_content(&mut rendering, parts, "CLAUDE.md", "");
    rendering
}

pub(super) fn passed(parts: &Parts, folder: &str) -> Rendering {
    let mut rendering = Rendering::default();
    add_content(&mut rendering, parts, "content/CLAUDE.md", "content/.claude/");
    // An added folder can be edited by the agent, so the settings lie outside it.
    if !rendering.files.is_empty() {
        rendering.args.push(format!("--add-dir={folder}/content"));
        rendering.env.insert("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD".into(), "1".into());
    }
    let mut settings = parts.settings.clone();
    merge::unite(&mut settings, &ours(parts));
    if settings != json!({}) {
        rendering.file("settings.json", format!("{settings:#}"));
        rendering.args.push(format!("--settings={folder}/settings.json"));
    }
    rendering
}

fn add_content(rendering: &mut Rendering, parts: &Parts, instructions: &str, prefix: &str) {
    rendering.file(instructions, parts.instructions.clone());
    rendering.skills(&format!("{prefix}skills"), &parts.skills);
    rendering.documents(&format!("{prefix}agents"), &parts.subagents);
    rendering.documents(&format!("{prefix}commands"), &parts.commands);
    // Its own list of servers is in the file that has the account.
    if !parts.servers.is_empty() {
        rendering
            .args
            .push(format!("--mcp-config={}", json!({ "mcpServers": parts.server_table() })));
    }
}

fn ours(parts: &Parts) -> Value {
    let rule = |server: &str, tool: &str| format!("mcp__{server}__{}", tool.replace('.', "_"));
    without_blanks(json!({
        "disableAllHooks": (!parts.guards.is_empty()).then_some(false),
        "enabledPlugins": Value::from_iter(parts.plugins.iter().map(|name| (name.clone(), true))),
        "hooks": parts.hook_table(),
        "permissions": {
            "allow": parts.tool_rules(|entry| &entry.allow, rule),
            "ask": parts.tool_rules(|entry| &entry.ask, rule),
        },
    }))
}
