//! When a server starts and stops, and what happens when something dies.

use agents_harness::{Mcp, field, signal};
use rustix::process::Signal;
use serde_json::json;

use super::{Studio, about, await_end, begin_waiting, is_running, tool_names};

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn a_session_starts_from_the_cache_and_its_first_call_starts_the_server() {
    let studio = Studio::new("");
    studio.laptop.ok(&["mcp", "check", "--profile", "work", "--probe"]);
    let mut session = Mcp::spawn(&mut studio.command("work"));
    let greeting = session.initialize();
    assert_eq!(greeting["serverInfo"]["name"], "kiln");
    let lists = json!({ "listChanged": true });
    assert_eq!(greeting["capabilities"], json!({ "tools": lists, "resources": lists }));
    assert_eq!(tool_names(&mut session).len(), 11, "both pages");
    assert_eq!(
        session.request("resources/list", json!({}))["result"]["resources"][0]["name"],
        "notes"
    );
    assert!(session.request("resources/templates/list", json!({}))["result"].is_object());
    assert_eq!(studio.recorded("starts").len(), 1, "only the probe's");

    let read = session.request("resources/read", json!({ "uri": "kiln://notes" }));
    assert_eq!(read["result"]["contents"][0]["text"], "Cone ten.");
    assert_eq!(studio.recorded("starts").len(), 2);
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn an_idle_server_is_stopped_but_not_during_a_call() {
    let studio = Studio::new("idle = '1s'");
    let (mut session, mut busy) = (studio.session(), studio.session());
    begin_waiting(&mut busy, "busy");
    let first = about(&mut session);
    std::thread::sleep(std::time::Duration::from_secs(3));
    assert!(is_running(&first["pid"]));
    drop(busy);
    await_end(&first["pid"]);

    let second = about(&mut session);
    assert_ne!(second["pid"], first["pid"]);
    drop(session);
    await_end(&second["pid"]);
    await_end(&second["host"]);
    about(&mut studio.session());
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn a_server_that_will_not_stop_is_killed_with_its_children() {
    let studio = Studio::new("gateway = false");
    let mut session = studio.session();
    let (server, child) = (about(&mut session), session.ok("linger", json!({})));
    assert!(is_running(&child["child"]) && session.close());
    await_end(&server["pid"]);
    await_end(&child["child"]);
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn a_crash_fails_every_open_call_and_the_next_call_works() {
    let studio = Studio::new("");
    let (mut bystander, mut culprit) = (studio.session(), studio.session());
    begin_waiting(&mut bystander, "bystander");
    let said =
        culprit.fails("crash", json!({}), "server `kiln`: it ended (exit status: 3): out of clay");
    assert!(said.contains("may have taken effect"), "{said}");
    assert_eq!(Mcp::outcome(bystander.receive()), Err(said));
    about(&mut bystander);
    assert_eq!(studio.recorded("starts").len(), 2);
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn sessions_survive_their_host_and_a_damaged_cache() {
    let studio = Studio::new("");
    let mut session = studio.session();
    let first = about(&mut session);
    begin_waiting(&mut session, "lost");
    signal(first["host"].as_u64().unwrap() as u32, Signal::KILL);
    assert!(Mcp::outcome(session.receive()).unwrap_err().contains("the gateway to `kiln` ended"));
    await_end(&first["pid"]);

    let mut caches = agents_harness::files_with(&studio.laptop.home.join("gateway"), "inputSchema");
    std::fs::write(caches.pop().unwrap(), "{").unwrap();
    assert_eq!(tool_names(&mut studio.session()).len(), 11);
    assert_ne!(about(&mut session)["pid"], first["pid"]);
}

#[test]
fn a_server_that_cannot_start_says_why_in_the_handshake() {
    let world = agents_harness::world!();
    let laptop = world.machine("laptop");
    let servers = "[servers.absent]\ncommand = 'no-such-program'\n\
        [servers.broken]\ncommand = 'sh'\nargs = ['-c', 'echo no licence >&2; exit 7']";
    world.file("laptop/node/global/agents.toml", servers);
    for (name, cause) in
        [("absent", "is not installed"), ("broken", "(exit status: 7): no licence")]
    {
        let mut session = Mcp::spawn(&mut laptop.command(&["mcp", "gateway", name]));
        let said = field(&session.request("initialize", json!({}))["error"], "message");
        assert!(said.contains(cause) && said.contains("\nNext: "), "{said}");
    }
    laptop.fails(&["mcp", "gateway", "other"], "has no server `other`");
}
