//! The server's life: handshakes, bad lines, a missing daemon, and its end.

use std::{
    io::{BufRead, BufReader},
    os::unix::net::UnixListener,
    path::Path,
};

use agents_api::{Client, Home};
use agents_harness::{Agent, Mcp, Model, Turn, Vendor, field, world};
use serde_json::json;

use super::{column, laptop};

#[test]
fn a_machine_that_is_not_set_up_lists_tools_and_says_what_to_do() {
    let world = world!();
    let laptop = world.machine("laptop");
    let mut mcp = Mcp::start(&mut laptop.command(&["mcp", "--context"]));
    assert!(!mcp.tools().is_empty());
    mcp.fails("task_add", json!({ "title": "Glaze" }), "run `agents node enable");
    assert!(!laptop.home.exists());
    laptop.enable(None);
    assert_eq!(mcp.ok("task_list", json!({})), json!({ "tasks": [] }));
}

#[test]
fn the_daemon_is_needed_only_for_a_call_and_may_stop_between_two() {
    let world = world!();
    let laptop = laptop(&world);
    laptop.stop();
    let mut mcp = laptop.mcp();
    mcp.tools();
    assert!(Client::connect(&Home::at(laptop.home.clone())).is_none());
    mcp.ok("task_add", json!({ "title": "1" }));
    laptop.stop();
    mcp.ok("task_add", json!({ "title": "2" }));
    laptop.kill();
    mcp.ok("task_add", json!({ "title": "3" }));
    assert!(mcp.close());
    assert_eq!(laptop.titles(), ["1", "2", "3"]);
}

#[test]
fn a_write_that_the_daemon_may_have_made_is_not_sent_again() {
    let world = world!();
    let laptop = world.machine("laptop");
    std::fs::create_dir(&laptop.home).unwrap();
    let daemon = UnixListener::bind(Home::at(laptop.home.clone()).socket()).unwrap();
    let mut mcp = laptop.mcp();
    mcp.send_call("task_add", json!({ "title": "Glaze" }));
    let request = BufReader::new(daemon.accept().unwrap().0).lines().next().unwrap().unwrap();
    assert!(request.contains("task.add") && request.contains(r#""caller":"Mcp""#), "{request}");

    assert!(
        Mcp::outcome(mcp.receive()).unwrap_err().contains("check whether this one took effect")
    );
    daemon.set_nonblocking(true).unwrap();
    assert!(daemon.accept().is_err());
}

#[test]
fn a_discovery_probe_can_be_followed_by_either_kind_of_session() {
    let world = world!();
    let laptop = laptop(&world);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "Modern Client", "version": "1" },
    });
    let [mut classic, mut modern] = [(); 2].map(|()| {
        let mut mcp = Mcp::spawn(&mut laptop.command(&["mcp"]));
        assert!(mcp.request("server/discover", json!({}))["error"].is_object());
        let found = mcp.request("server/discover", json!({ "_meta": meta }));
        assert!(field(&found["result"], "instructions").contains("`context`"), "{found}");
        mcp
    });
    assert_eq!(classic.initialize()["protocolVersion"], "2025-11-25");
    let call = json!({ "name": "knowledge_add", "arguments": { "title": "Kiln" }, "_meta": meta });
    Mcp::outcome(modern.request("tools/call", call)).unwrap();
    assert_eq!(classic.ok("knowledge_show", json!({ "id": "Kiln" }))["source"], "Modern-Client");
}

#[test]
fn bad_lines_do_not_end_a_session() {
    let world = world!();
    let laptop = laptop(&world);
    let mut mcp = Mcp::spawn(&mut laptop.command(&["mcp"]));
    let noise: [&[u8]; 5] =
        [b"hello", b"", b"\xff\xfe\0", br#"{"id":"#, br#"{"jsonrpc":"2.0","id":7,"result":{}}"#];
    noise.iter().for_each(|line| mcp.write(line));
    mcp.initialize();
    noise.iter().for_each(|line| mcp.write(line));
    mcp.write("[1, 2]");
    assert_eq!(mcp.receive()["error"]["code"], -32600);

    let huge =
        json!({ "name": "task_add", "arguments": { "title": "A", "body": "x".repeat(17 << 20) } });
    assert_eq!(mcp.request("tools/call", huge)["error"]["code"], -32600);
    assert_eq!(mcp.request("tools/burn", json!({}))["error"]["code"], -32601);
    assert_eq!(mcp.request("tools/call", json!({ "name": "burn" }))["error"]["code"], -32602);
    assert!(
        mcp.request("tools/call", json!({ "name": "task_add", "arguments": 3 }))["error"]
            .is_object()
    );
    assert_eq!(mcp.ok("task_list", json!({})), json!({ "tasks": [] }));
}

#[test]
fn what_was_read_before_the_input_ended_is_answered_in_order() {
    let world = world!();
    let laptop = laptop(&world);
    assert!(Mcp::spawn(&mut laptop.command(&["mcp"])).close());
    let mut mcp = laptop.mcp();
    let titles: Vec<_> = (0..100).map(|number| number.to_string()).collect();
    let ids: Vec<_> =
        titles.iter().map(|title| mcp.send_call("task_add", json!({ "title": title }))).collect();
    mcp.write(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": ids[99] } }).to_string());
    mcp.send_call("task_list", json!({ "limit": 100 }));
    assert!(mcp.close());
    assert_eq!(ids.iter().map(|_| mcp.receive()["id"].take()).collect::<Vec<_>>(), ids);
    assert_eq!(column(&Mcp::outcome(mcp.receive()).unwrap()["tasks"], "title"), titles);
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn the_official_typescript_client_uses_every_tool() {
    let world = world!();
    let laptop = laptop(&world);
    let output = std::process::Command::new(which::which("node").unwrap())
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mcp-client/client.js"))
        .args([env!("CARGO_BIN_EXE_agents"), &laptop.name])
        .env_clear()
        .envs([("HOME", &laptop.user_home), ("AGENTS_HOME", &laptop.home)])
        .current_dir(&laptop.user_home)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(laptop.titles(), ["Fire the kiln", "Mix the glaze"]);
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn an_agent_shows_its_model_a_reply_once_though_it_is_sent_in_two_forms() {
    for vendor in [Vendor::Claude, Vendor::Codex, Vendor::Gemini, Vendor::Grok] {
        let world = world!();
        let (laptop, repo) = (laptop(&world), world.repo("kiln"));
        laptop.add_task("Sieve the glaze");
        let model = Model::playing([Turn::Mcp("task_list", json!({})), Turn::Say("Read.")]);
        let agent = Agent::on(&laptop, vendor, &model);
        laptop.ok(&["connect", &vendor.to_string()]);
        agent.ask(repo.path(), "What is there to do?");
        let prompt = model.prompts().pop().unwrap().concat();
        assert_eq!(prompt.matches("Sieve the glaze").count(), 1, "{vendor}");
    }
}
