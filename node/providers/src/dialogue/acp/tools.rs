//! Puts an ACP tool call in Claude Code's names, which the reviewer's rules are written in. What
//! cannot be put so keeps a name of its own, which no rule for another tool matches.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{
    ToolUse,
    dialogue::{items, text},
};

/// Agents' own tools that are known by name, because their kind says too little or the wrong thing.
const BY_NAME: [(&str, &str); 15] = [
    ("activate_skill", "Skill"),
    ("get_command_or_subagent_output", "TaskOutput"),
    ("glob", "Glob"),
    ("google_web_search", "WebSearch"),
    ("kill_command_or_subagent", "TaskStop"),
    ("list_background_processes", "TaskOutput"),
    ("list_dir", "Glob"),
    ("list_directory", "Glob"),
    ("read_background_output", "TaskOutput"),
    ("search_tool", "ToolSearch"),
    ("spawn_subagent", "Agent"),
    ("todo_write", "TodoWrite"),
    ("update_topic", "TodoWrite"),
    ("web_search", "WebSearch"),
    ("write_todos", "TodoWrite"),
];

/// At least one use.
pub(super) fn uses(call: &Value) -> Vec<ToolUse> {
    let (raw, title, name) = (&call["rawInput"], &call["title"], own_name(call));
    let mcp = &call["_meta"]["gemini-cli"]["mcp"];
    let as_given = || if raw.is_object() { raw.clone() } else { json!({ "description": title }) };
    if mcp.is_object() {
        return vec![ToolUse::mcp(&mcp["server_name"], &mcp["tool_name"], &as_given())];
    }
    if let Some(tool) = raw["tool_name"].as_str().filter(|_| name == Some("use_tool")) {
        return vec![ToolUse::new(format!("mcp__{tool}"), raw["tool_input"].clone())];
    }
    if let Some((_, tool)) = BY_NAME.iter().find(|(own, _)| Some(*own) == name) {
        return vec![ToolUse::new(*tool, as_given())];
    }
    let on_files =
        |tool| paths(call).into_iter().map(move |path| on_file(tool, path, call)).collect();
    let uses: Vec<_> = match text(&call["kind"]) {
        "execute" => {
            // Gemini gives no arguments, and has the command as the title.
            let command = raw["command"].as_str().or(title.as_str().filter(|_| raw.is_null()));
            Vec::from_iter(
                command.map(|command| ToolUse::new("Bash", json!({ "command": command }))),
            )
        }
        "read" => on_files("Read"),
        "edit" | "delete" | "move" => on_files("Edit"),
        "search" => {
            let pattern = raw.get("pattern").unwrap_or(title);
            vec![ToolUse::new("Grep", json!({ "pattern": pattern, "path": paths(call).first() }))]
        }
        "fetch" => {
            let fetch = |url| ToolUse::new("WebFetch", json!({ "url": url, "prompt": title }));
            urls(raw["url"].as_str().unwrap_or(text(title))).map(fetch).collect()
        }
        _ => Vec::new(),
    };
    if uses.is_empty() {
        let name = name.or(call["kind"].as_str()).unwrap_or("other");
        return vec![ToolUse::new(format!("acp__{name}"), as_given())];
    }
    uses
}

/// Grok says it outright, and Gemini begins a call's id with it.
fn own_name(call: &Value) -> Option<&str> {
    let in_id = text(&call["toolCallId"]).split_once("__").map(|(name, _)| name);
    call["_meta"]["x.ai/tool"]["name"].as_str().or(in_id)
}

fn paths(call: &Value) -> BTreeSet<&str> {
    let listed = items(&call["locations"]).chain(items(&call["content"])).map(|it| &it["path"]);
    let given = ["file_path", "filePath", "filepath", "path"].map(|key| &call["rawInput"][key]);
    let listed: BTreeSet<_> = listed.filter_map(Value::as_str).collect();
    if listed.is_empty() { given.into_iter().filter_map(Value::as_str).collect() } else { listed }
}

fn on_file(tool: &str, path: &str, call: &Value) -> ToolUse {
    let diff = items(&call["content"]).find(|it| it["type"] == "diff" && it["path"] == path);
    match diff.map(|diff| (text(&diff["oldText"]), &diff["newText"])) {
        Some(("", new)) => ToolUse::new("Write", json!({ "file_path": path, "content": new })),
        Some((old, new)) => {
            ToolUse::new("Edit", json!({ "file_path": path, "old_string": old, "new_string": new }))
        }
        None => ToolUse::new(tool, json!({ "file_path": path })),
    }
}

/// Gemini's tool takes a prompt, and fetches every address in it.
fn urls(words: &str) -> impl Iterator<Item = &str> {
    let addresses = words.split_whitespace().filter(|word| word.contains("://"));
    addresses.map(|word| word.trim_matches('"'))
}
