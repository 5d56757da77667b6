//! OpenAI's Chat Completions API, as Grok uses it.

use serde_json::{Value, json};

use super::{Answer, Api, offers_tools};

pub(super) const API: Api = Api {
    is_turn,
    stream,
    run: |command| ("run_terminal_command", json!({ "command": command, "description": "Run it" })),
    write: |path, content| ("write", json!({ "file_path": path, "content": content })),
};

/// Grok asks for a title by naming the tool to answer with.
fn is_turn(request: &Value) -> bool {
    offers_tools(request) && !request["tool_choice"].is_object()
}

fn stream(answer: Answer, request: &Value, number: usize) -> String {
    let (delta, finish_reason) = match answer {
        Answer::Text(text) => (json!({ "role": "assistant", "content": text }), "stop"),
        Answer::Call { tool, input, server } => {
            let (name, arguments) = if let Some(server) = server {
                (
                    "use_tool",
                    json!({ "tool_name": format!("{server}__{tool}"), "tool_input": input }),
                )
            } else {
                (tool, input)
            };
            let call = json!({
                "index": 0, "id": format!("call_{number}"), "type": "function",
                "function": { "name": name, "arguments": arguments.to_string() },
            });
            (json!({ "role": "assistant", "tool_calls": [call] }), "tool_calls")
        }
    };
    let chunk = json!({
        "id": format!("chat_{number}"), "object": "chat.completion.chunk", "created": 0,
        "model": request["model"],
        "choices": [{ "index": 0, "delta": delta, "finish_reason": finish_reason }],
        "usage": { "prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15 },
    });
    format!("data: {chunk}\n\ndata: [DONE]\n\n")
}
