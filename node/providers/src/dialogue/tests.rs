//! What the real agents were seen to send, in cases that no scripted model brings about.

use serde_json::json;

use super::*;

fn cues(name: &str, resume: Option<&str>, heard: &[Value]) -> Vec<Cue> {
    let settings = crate::Settings { command: Some("/bin/sh".into()), ..Default::default() };
    let own = crate::Installed::find("own", &settings, "/".as_ref(), "".as_ref()).unwrap();
    let launch =
        Launch { name: name.into(), protocol: Protocol::of(name), ..own.launch(None).unwrap() };
    let opening =
        Opening { prompt: "Work".into(), folder: "/work".into(), resume: resume.map(String::from) };
    let (mut dialogue, mut cues) = (Dialogue::open(&launch, opening), Vec::new());
    for message in heard {
        assert!(dialogue.hear(message.to_string().as_bytes()));
        while let Some(cue) = dialogue.next_cue() {
            if let Cue::Ask(Question { uses, request }) = &cue {
                let question = Question { uses: uses.clone(), request: request.clone() };
                dialogue.answer(question, Err("Not now".into()));
            }
            cues.push(cue);
        }
    }
    cues
}

/// Each use that is asked about, as its tool and one argument.
fn asked(name: &str, heard: &[Value]) -> Vec<String> {
    let questions = cues(name, None, heard).into_iter().filter_map(|cue| match cue {
        Cue::Ask(question) => Some(question.uses),
        _ => None,
    });
    let gist =
        |it: &ToolUse| ["command", "file_path", "url"].map(|key| text(&it.input[key])).concat();
    questions.flatten().map(|it| format!("{} {}", it.tool, gist(&it))).collect()
}

fn permission(call: Value) -> Value {
    json!({ "id": 0, "method": "session/request_permission", "params": { "toolCall": call } })
}

#[test]
fn a_session_that_is_not_found_ends_the_turn_unprompted() {
    let ready = json!({ "id": 0, "result": { "agentCapabilities": { "loadSession": true } } });
    let lost = json!({ "id": 1, "error": { "code": -32603, "message": "gone" } });
    let claude = json!({ "type": "result", "is_error": true, "errors": ["gone"], "startup_failure_reason": "resume_target_not_found" });
    for (name, heard) in [
        ("claude", &[claude][..]),
        ("codex", &[ready.clone(), lost.clone()]),
        ("grok", &[ready, lost]),
    ] {
        let cues = cues(name, Some("earlier"), heard);
        assert_eq!(cues.last(), Some(&Cue::End(Outcome::NotResumed, "gone".into())));
        assert!(
            !cues.iter().any(|cue| matches!(cue, Cue::Send(it) if it.to_string().contains("Work")))
        );
    }
}

#[test]
fn codex_is_asked_about_both_ends_of_a_move_and_about_a_shell_that_is_not_the_systems() {
    let change = json!({ "path": "/work/a", "kind": { "type": "update", "move_path": "/etc/b" } });
    let run = |command| json!({ "id": 1, "method": "item/commandExecution/requestApproval", "params": { "command": command } });
    let heard = [
        json!({ "method": "turn/started" }),
        json!({ "method": "item/started", "params": { "item": { "type": "fileChange", "id": "i", "changes": [change] } } }),
        json!({ "id": 0, "method": "item/fileChange/requestApproval", "params": { "itemId": "i" } }),
        run("/usr/bin/bash -c 'ls -l'"),
        run("./bash -c 'ls -l'"),
    ];
    assert_eq!(
        asked("codex", &heard),
        ["Edit /work/a", "Edit /etc/b", "Bash ls -l", "Bash ./bash -c 'ls -l'"]
    );
}

#[test]
fn acp_tools_get_claude_codes_names_or_one_that_no_rule_for_those_matches() {
    let mcp = json!({ "gemini-cli": { "mcp": { "server_name": "mail", "tool_name": "send" } } });
    let calls = [
        json!({ "toolCallId": "web_fetch__1", "kind": "fetch", "title": "From prompt: \"see https://a.example/ and http://b.example/\"" }),
        json!({ "toolCallId": "google_web_search__2", "kind": "search" }),
        json!({ "toolCallId": "3", "kind": "other", "_meta": mcp }),
        json!({ "toolCallId": "4", "kind": "execute", "title": "ls", "rawInput": { "script": "rm -r ." } }),
    ];
    assert_eq!(
        asked("gemini", &calls.map(permission)),
        [
            "WebFetch https://a.example/",
            "WebFetch http://b.example/",
            "WebSearch ",
            "mcp__mail__send ",
            "acp__execute "
        ]
    );
}

#[test]
fn copilots_note_of_a_refusal_is_not_its_answer() {
    let note = json!({ "sessionUpdate": "agent_message_chunk", "content": { "text": "Info: Operation cancelled by user" } });
    let heard = [
        json!({ "id": 0, "result": {} }),
        json!({ "id": 1, "result": { "sessionId": "one" } }),
        permission(json!({ "toolCallId": "1" })),
        json!({ "method": "session/update", "params": { "update": note } }),
        json!({ "id": 2, "result": { "stopReason": "end_turn" } }),
    ];
    let last = cues("copilot", None, &heard).pop();
    assert!(
        matches!(&last, Some(Cue::Send(it)) if it["params"]["prompt"][0]["text"] == "Not now"),
        "{last:?}"
    );
}
