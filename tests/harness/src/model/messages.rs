//! Anthropic's Messages API, as Claude Code uses it.

use serde_json::{Value, json};

use super::{Answer, Api, named_events, offers_tools};

pub(super) const API: Api = Api {
    is_turn: offers_tools,
    stream,
    run: |command| ("Bash", json!({ "command": command })),
    write: |path, content| ("Write", json!({ "file_path": path, "content": content })),
};

fn stream(answer: Answer, request: &Value, number: usize) -> String {
    let (block, delta, stop_reason) = match answer {
        Answer::Text(text) => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": text }),
            "end_turn",
        ),
        Answer::Call { tool, input, server } => {
            let name = if let Some(server) = server {
                format!("mcp__{server}__{tool}")
            } else {
                tool.into()
            };
            (
                json!({ "type": "tool_use", "id": format!("toolu_{number}"), "name": name, "input": {} }),
                json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
                "tool_use",
            )
        }
    };
    let usage = json!({ "input_tokens": 10, "output_tokens": 5 });
    let message = json!({
        "id": format!("msg_{number}"), "type": "message", "role": "assistant",
        "model": request["model"], "content": [], "usage": usage,
    });
    named_events([
        ("message_start", json!({ "message": message })),
        ("content_block_start", json!({ "index": 0, "content_block": block })),
        ("content_block_delta", json!({ "index": 0, "delta": delta })),
        ("content_block_stop", json!({ "index": 0 })),
        ("message_delta", json!({ "delta": { "stop_reason": stop_reason }, "usage": usage })),
        ("message_stop", json!({})),
    ])
}
