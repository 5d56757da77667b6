//! Google's `streamGenerateContent`, as Gemini CLI uses it.

use serde_json::{Value, json};

use super::{Answer, Api, offers_tools};

pub(super) const API: Api = Api {
    is_turn: offers_tools,
    stream,
    run: |command| ("run_shell_command", json!({ "command": command })),
    write: |path, content| ("write_file", json!({ "file_path": path, "content": content })),
};

fn stream(answer: Answer, _: &Value, _: usize) -> String {
    let part = match answer {
        Answer::Text(text) => json!({ "text": text }),
        Answer::Call { tool, input, server } => {
            let name = if let Some(server) = server {
                format!("mcp_{server}_{tool}")
            } else {
                tool.into()
            };
            json!({ "functionCall": { "name": name, "args": input } })
        }
    };
    let response = json!({
        "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }],
        "usageMetadata": { "promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15 },
    });
    format!("data: {response}\n\n")
}
