//! The list of tools: its size, and its page in the manual.

use std::{fmt::Write, path::Path};

use agents_harness::{field, world};
use serde_json::Value;

/// Every prompt of every session holds the list. It must never pass 12,000, whatever tools are added.
const BUDGET: usize = 10_600;
const HEADING: &str = "\n## Tools\n";

fn tools() -> Vec<Value> {
    world!().machine("laptop").mcp().tools()
}

#[test]
fn the_list_of_tools_is_small_and_plain() {
    let tools = tools();
    for tool in &tools {
        let hints = &tool["annotations"];
        assert!(hints["readOnlyHint"] == true || hints["destructiveHint"] == false, "{tool}");
        for property in tool["inputSchema"]["properties"].as_object().unwrap().values() {
            let simplest = property.get("items").unwrap_or(property);
            assert!(
                ["string", "integer", "boolean"].contains(&&*field(simplest, "type")),
                "{tool}"
            );
        }
    }
    let size = Value::from(tools).to_string().len();
    assert!(size <= BUDGET, "it takes {size} bytes");
}

#[test]
fn the_manual_lists_the_current_tools() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/mcp.md");
    let written = std::fs::read_to_string(&path).unwrap();
    let mut page = written.split_once(HEADING).unwrap().0.to_owned() + HEADING;
    page +=
        "\nGenerated from the server's own list: `UPDATE_DOCS=1 cargo test --test e2e manual`.\n";
    tools().iter().for_each(|tool| describe(tool, &mut page));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(path, page).unwrap();
    }
    assert!(written == page, "run the command under its last heading");
}

fn describe(tool: &Value, page: &mut String) {
    let (name, about, schema) =
        (field(tool, "name"), field(tool, "description"), &tool["inputSchema"]);
    let effect = if tool["annotations"]["readOnlyHint"] == true { " Read-only." } else { "" };
    write!(page, "\n### `{name}`\n\n{about}.{effect}\n\n").unwrap();
    *page += "| Argument | Type | Meaning |\n|---|---|---|\n";
    for (name, property) in schema["properties"].as_object().unwrap() {
        let is_required =
            schema["required"].as_array().is_some_and(|all| all.contains(&name.as_str().into()));
        let mark = if is_required { " (required)" } else { "" };
        let meaning = property["description"].as_str().unwrap_or_default();
        writeln!(page, "| `{name}`{mark} | {} | {meaning} |", type_of(property)).unwrap();
    }
}

fn type_of(property: &Value) -> String {
    match (property.get("items"), property["enum"].as_array()) {
        (Some(item), _) => format!("array of {}", type_of(item)),
        (_, Some(words)) => words.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "),
        _ => field(property, "type"),
    }
}
