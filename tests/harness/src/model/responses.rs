//! OpenAI's Responses API, as Codex uses it.

use serde_json::{Value, json};

use super::{Answer, Api, named_events};

pub(super) const API: Api =
    Api { is_turn, stream, run: |command| ("exec_command", json!({ "cmd": command })), write };

/// Codex lists its tools inside `input`, so having none tells nothing. Grok asks here for a title,
/// and names the tool to answer with. Codex's terminal asks for one too, with a schema.
fn is_turn(request: &Value) -> bool {
    !request["tool_choice"].is_object()
        && request["text"]["format"]["schema"]["properties"]["title"].is_null()
}

fn write(path: &str, content: &str) -> (&'static str, Value) {
    let lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
    ("apply_patch", format!("*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch").into())
}

fn stream(answer: Answer, _: &Value, number: usize) -> String {
    let item = match answer {
        Answer::Text(text) => json!({
            "type": "message", "id": format!("msg_{number}"), "role": "assistant",
            "content": [{ "type": "output_text", "text": text }],
        }),
        Answer::Call { tool, input: Value::String(input), .. } => json!({
            "type": "custom_tool_call", "call_id": format!("call_{number}"), "name": tool, "input": input,
        }),
        Answer::Call { tool, input, server } => json!({
            "type": "function_call", "call_id": format!("call_{number}"), "name": tool,
            "namespace": server.map(|server| format!("mcp__{server}")), "arguments": input.to_string(),
        }),
    };
    let id = format!("resp_{number}");
    let usage = json!({ "input_tokens": 10, "output_tokens": 5, "total_tokens": 15 });
    named_events([
        ("response.created", json!({ "response": { "id": id } })),
        ("response.output_item.done", json!({ "item": item })),
        ("response.completed", json!({ "response": { "id": id, "usage": usage } })),
    ])
}
