//! The lines that Claude Code prints and reads. Unknown events and fields are passed over.

use serde_json::{Value, json};

use crate::Reaction;

/// Tools whose whole effect stays where the job runs, so that the sandbox is their limit.
const LOCAL_TOOLS: [&str; 12] = [
    "Agent",
    "Bash",
    "Edit",
    "Glob",
    "Grep",
    "MultiEdit",
    "NotebookEdit",
    "Read",
    "Skill",
    "Task",
    "TodoWrite",
    "Write",
];
const REFUSAL: &str =
    "This job runs unattended, and that reaches outside its sandbox. Go on without it.";

/// The line that starts the turn.
pub fn opening(prompt: &str) -> String {
    json!({ "type": "user", "message": { "role": "user", "content": prompt } }).to_string()
}

/// What follows from one line of standard output.
pub fn hear(line: &str) -> Reaction {
    let Ok(event) = serde_json::from_str::<Value>(line) else {
        return Reaction { show: format!("{line}\n"), ..Reaction::default() };
    };
    match event["type"].as_str() {
        Some("assistant" | "user") => {
            let blocks = event["message"]["content"].as_array().into_iter().flatten();
            Reaction { show: blocks.filter_map(describe).collect(), ..Reaction::default() }
        }
        Some("control_request") => answer(&event["request_id"], &event["request"]),
        Some("result") => Reaction { verdict: Some(verdict(&event)), ..Reaction::default() },
        _ => Reaction::default(),
    }
}

fn describe(block: &Value) -> Option<String> {
    match block["type"].as_str()? {
        "text" => Some(format!("{}\n", block["text"].as_str()?)),
        "tool_use" => Some(format!("> {} {}\n", block["name"].as_str()?, gist(&block["input"]))),
        "tool_result" if block["is_error"] == true => {
            Some(format!("! {}\n", block["content"].as_str()?))
        }
        _ => None,
    }
}

fn gist(input: &Value) -> &str {
    ["command", "file_path", "url", "query", "pattern", "description"]
        .iter()
        .find_map(|key| input[key].as_str())
        .unwrap_or("")
}

fn answer(id: &Value, request: &Value) -> Reaction {
    let tool = request["tool_name"].as_str().filter(|_| request["subtype"] == "can_use_tool");
    let success =
        |decision| json!({ "subtype": "success", "request_id": id, "response": decision });
    let (response, show) = match tool {
        Some(tool) if LOCAL_TOOLS.contains(&tool) => {
            (success(json!({ "behavior": "allow" })), String::new())
        }
        Some(tool) => (
            success(json!({ "behavior": "deny", "message": REFUSAL })),
            format!("refused: {tool}\n"),
        ),
        // Left unanswered, it would wait for ever.
        None => (
            json!({ "subtype": "error", "request_id": id, "error": "not supported" }),
            String::new(),
        ),
    };
    Reaction {
        show,
        reply: Some(json!({ "type": "control_response", "response": response }).to_string()),
        verdict: None,
    }
}

/// A usage limit comes with the subtype `success`, so `is_error` is what counts.
fn verdict(result: &Value) -> Result<String, String> {
    let words = [&result["result"], &result["errors"][0], &result["subtype"]]
        .into_iter()
        .find_map(Value::as_str);
    let words = words.unwrap_or_default().to_owned();
    if result["is_error"] == false { Ok(words) } else { Err(words) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decision(tool: &str) -> Value {
        let request = json!({ "type": "control_request", "request_id": "r", "request": { "subtype": "can_use_tool", "tool_name": tool } });
        let reply: Value =
            serde_json::from_str(&hear(&request.to_string()).reply.unwrap()).unwrap();
        reply["response"]["response"]["behavior"].clone()
    }

    #[test]
    fn only_tools_known_to_stay_in_the_sandbox_are_allowed() {
        assert_eq!(["Bash", "Write"].map(decision), ["allow", "allow"]);
        assert_eq!(
            ["WebFetch", "mcp__mail__send", "SomeNewTool"].map(decision),
            ["deny", "deny", "deny"]
        );
    }

    #[test]
    fn an_error_that_calls_itself_a_success_is_an_error() {
        let result =
            r#"{"type":"result","subtype":"success","is_error":true,"result":"limit reached"}"#;
        assert_eq!(hear(result).verdict, Some(Err("limit reached".into())));
    }
}
