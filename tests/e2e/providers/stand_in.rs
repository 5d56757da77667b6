//! An agent that is only a table in config.toml and a shell script.

use agents_harness::{Machine, World, field, world};
use serde_json::json;

use super::{ask, assert_fails, await_request, events};

/// Speaks ACP as far as the prompt, whose call has the id 2.
const OPENING: &str = r#"
say() { printf '{"jsonrpc":"2.0",%s}\n' "$1"; }
chunk() { say '"method":"session/update","params":{"update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}}}'; }
stop() { say '"id":2,"result":{"stopReason":"'"$1"'"}'; }
echo 'A banner, which is not JSON'
read -r line; say '"id":0,"result":{"protocolVersion":1}'
read -r line; say '"id":1,"result":{"sessionId":"one"}'
read -r line
"#;

fn define(server: &Machine, name: &str, script: &str) {
    let script = format!("{OPENING}{script}");
    server.configure(&format!("[providers.{name}]\ncommand = 'sh'\nargs = ['-c', {script:?}]"));
}

fn alone(world: &World) -> Machine {
    let server = world.machine("server");
    server.enable(None);
    server
}

#[test]
fn an_agent_that_is_missing_dies_falls_silent_or_hangs_ends_its_job() {
    let world = world!();
    let server = alone(&world);
    server.configure("[jobs]\nsilence = '3s'\n[providers.missing]\ncommand = 'no-such-agent'");
    define(&server, "dies", "echo 'out of cheese' >&2; exit 3");
    define(&server, "silent", "echo 'still connecting' >&2; sleep 600");
    define(&server, "hangs", "chunk 'All '; chunk 'done.'; stop end_turn; sleep 600");
    define(&server, "gives-up", "chunk 'I would rather not.'; stop refusal");
    let [missing, dies, silent, hangs, gives_up] =
        ["missing", "dies", "silent", "hangs", "gives-up"]
            .map(|it| ask(&server, it, &["--no-sandbox", "Work"]));

    server.fails(&["job", "wait", &missing], "set `providers.missing.command`");
    assert_eq!(
        assert_fails(&server, &dies, "error", &["out of cheese", "job resume"])["exit_code"],
        3
    );
    assert_fails(&server, &silent, "silent", &["still connecting", "`jobs.silence`"]);
    assert_fails(&server, &gives_up, "error", &["refusal", "I would rather not."]);
    assert_eq!(server.await_job(&hangs, "done")["answer"], "All done.");
    let logs = server.ok(&["job", "logs", &hangs]);
    assert!(logs.contains("A banner") && logs.contains("did not exit by itself"), "{logs}");
}

#[test]
fn an_agent_is_heard_while_it_waits_for_a_person_and_that_is_no_silence() {
    let world = world!();
    let server = alone(&world);
    server.configure("[jobs]\nsilence = '2s'");
    let call = |id: u32, command: &str| {
        let options = json!([{ "kind": "allow_always", "optionId": "always" }, { "kind": "allow_once", "optionId": "once" }]);
        let call =
            json!({ "toolCallId": command, "kind": "execute", "rawInput": { "command": command } });
        let params = json!({ "toolCall": call, "options": options });
        format!("say '\"id\":{id},\"method\":\"session/request_permission\",\"params\":{params}'")
    };
    let script = format!(
        "{}; chunk Meanwhile; {}; read -r a; read -r b; case $a$b in *once*once*) chunk Both;; esac; stop end_turn",
        call(2, "make"),
        call(3, "make install")
    );
    define(&server, "eager", &script);

    let id = ask(&server, "eager", &["--no-sandbox", "Work"]);
    let requests = agents_harness::eventually("both are asked", || {
        server.json(&["job", "show", &id])["requests"]
            .as_array()
            .filter(|it| it.len() == 2)
            .cloned()
    });
    assert_eq!(events(&server, &id, "message")[0]["text"], "Meanwhile");
    std::thread::sleep(std::time::Duration::from_secs(3));
    let later = requests.iter().find(|it| it["input"]["command"] == "make install").unwrap();
    server.ok(&["job", "allow", &id, &field(later, "id"), "--yes"]);
    await_request(&server, &id, "make");
    server.ok(&["job", "allow", &id, "--yes"]);
    assert_eq!(server.await_job(&id, "done")["answer"], "Both");
}
