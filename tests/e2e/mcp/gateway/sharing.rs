//! Who shares a process, and what each session sees of it.

use agents_harness::{Mcp, eventually, field};
use serde_json::json;

use super::{Studio, about, await_end, begin_waiting, tool_names};

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn ten_sessions_that_start_at_once_share_one_process_and_get_their_own_answers() {
    let studio = Studio::new("");
    let use_it = |number: usize| {
        let mut session = studio.session();
        let ids: Vec<_> =
            (0..20).map(|call| session.send_call("echo", json!({ "n": [number, call] }))).collect();
        for _ in &ids {
            let answer = session.receive();
            let call = ids.iter().position(|id| answer["id"] == *id).unwrap();
            let expected = json!({ "n": [number, call] }).to_string();
            assert_eq!(Mcp::outcome(answer).unwrap()["json"], expected);
        }
        about(&mut session)["pid"].to_string()
    };
    let pids = std::thread::scope(|scope| {
        let sessions: [_; 10] = std::array::from_fn(|number| scope.spawn(move || use_it(number)));
        sessions.map(|session| session.join().unwrap())
    });
    let starts = studio.recorded("starts");
    assert!(starts.len() == 1 && pids.iter().all(|pid| *pid == starts[0]), "{starts:?} {pids:?}");
    assert_eq!(about(&mut studio.session())["pid"].to_string(), starts[0], "it outlives them");
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn profiles_never_share_and_projects_only_with_the_same_definition() {
    let studio = Studio::new("");
    studio.write("projects/same", "[vars]\ncone = 'ten'");
    studio.write("projects/other", "[servers.kiln]\nenv = { CONE = 'six' }");
    let pid = |profile, more: &[&str]| {
        about(&mut Mcp::start(studio.command(profile).args(more)))["pid"].take()
    };
    let work = pid("work", &[]);
    assert_ne!(pid("home", &[]), work);
    assert_ne!(pid("work", &["--project", "other"]), work);
    assert_eq!(pid("work", &["--project", "same"]), work);

    let stray = studio.command("work").env("AGENTS_PROFILE", "home").output().unwrap();
    assert!(!stray.status.success());
    assert!(String::from_utf8_lossy(&stray.stderr).contains("runs under the profile `home`"));
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn a_server_that_is_not_shared_runs_in_its_sessions_folder_and_ends_with_it() {
    for setting in ["gateway = false", "cwd = '.'"] {
        let studio = Studio::new(setting);
        let folder = studio.world.path("laptop/node");
        let mut sessions =
            [(); 2].map(|()| Mcp::start(studio.command("work").current_dir(&folder)));
        let [first, second] = sessions.each_mut().map(about);
        assert_ne!(first["pid"], second["pid"]);
        assert_eq!(field(&first, "cwd"), folder.to_str().unwrap());
        let [killed, mut left] = sessions;
        drop(killed);
        await_end(&first["pid"]);
        await_end(&first["host"]);
        assert_eq!(about(&mut left)["pid"], second["pid"]);
    }
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn progress_and_cancellation_keep_to_their_session_though_ids_are_equal() {
    let studio = Studio::new("");
    let (mut first, mut second) = (studio.session(), studio.session());
    let id = begin_waiting(&mut first, "first");
    assert_eq!(begin_waiting(&mut second, "second"), id);
    let cancel = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } });
    second.write(cancel.to_string());
    about(&mut second);
    assert_eq!(studio.recorded("cancelled"), ["second"]);
    drop(first);
    eventually("leaving cancels", || {
        (studio.recorded("cancelled") == ["second", "first"]).then_some(())
    });
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn only_a_server_that_is_not_shared_may_ask_its_client() {
    let studio = Studio::new("");
    let refused = studio.session().request("tools/call", json!({ "name": "roots" }));
    assert!(field(&refused["error"], "message").contains("set `gateway = false`"), "{refused}");

    studio.define("gateway = false");
    let mut session = studio.session();
    session.send_call("roots", json!({}));
    let (question, roots) = (session.receive(), json!({ "roots": [{ "uri": "file:///kiln" }] }));
    assert_eq!(question["method"], "roots/list");
    session.write(json!({ "jsonrpc": "2.0", "id": question["id"], "result": roots }).to_string());
    assert_eq!(Mcp::outcome(session.receive()), Ok(roots));
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn a_changed_list_reaches_the_other_sessions() {
    let studio = Studio::new("");
    let (mut first, mut second) = (studio.session(), studio.session());
    about(&mut second);
    first.send_call("grow", json!({}));
    assert_eq!(second.receive()["method"], "notifications/tools/list_changed");
    assert!(tool_names(&mut second).contains(&"grown".into()));
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn a_denied_tool_is_neither_listed_nor_called_under_any_name() {
    let studio = Studio::new("deny = ['erase']");
    let mut session = studio.session();
    let names = tool_names(&mut session);
    assert!(names.contains(&"roots".into()) && !names.contains(&"erase".into()), "{names:?}");
    for name in [json!("erase"), json!("ERASE"), json!(["erase"])] {
        let refused = session.request("tools/call", json!({ "name": name }));
        assert!(field(&refused["error"], "message").contains("denied or unknown"), "{refused}");
    }
    assert!(studio.recorded("erased").is_empty());

    studio.define("");
    studio.session().ok("ERASE", json!({}));
    assert_eq!(studio.recorded("erased"), ["everything"]);
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn arguments_arrive_as_sent_and_bad_messages_end_no_session() {
    let studio = Studio::new("");
    let mut session = studio.session();
    session.write("not JSON");
    session.write(r#"{"jsonrpc":"2.0","id":"a","method":"tools/call","params":[]}"#);
    let refused = session.receive();
    assert_eq!((&refused["id"], &refused["error"]["code"]), (&json!("a"), &json!(-32600)));
    session.write(vec![b'x'; 33 << 20]);
    assert!(field(&session.receive()["error"], "message").contains("32 MiB"));
    for method in ["server/discover", "resources/subscribe", "tasks/list"] {
        assert_eq!(session.request(method, json!({}))["error"]["code"], -32601);
    }
    session.write(r#"{"jsonrpc":"2.0","id":"b","method":"tools/call","params":{"name":"echo","arguments":{"z":1,"a":2}}}"#);
    assert_eq!(Mcp::outcome(session.receive()).unwrap()["json"], r#"{"z":1,"a":2}"#);
    assert!(session.close());
}
