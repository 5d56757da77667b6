//! What a server is given, and what of it comes back.

use agents_harness::{Mcp, field, files_with};
use serde_json::json;

use super::{Studio, about};

const SECRET: &str = "tenmoku-\"glaze\"-9f31";

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn a_server_gets_its_secret_and_little_else_and_no_echo_of_it_gets_out() {
    let studio = Studio::with_secret(SECRET);
    let mut session = Mcp::spawn(studio.command("work").env("ANTHROPIC_API_KEY", "dummy"));
    assert_eq!(session.initialize()["instructions"], "Signed in as [secret].");
    assert_eq!(session.ok("has", json!({ "expected": SECRET }))["has"], true);

    let server = about(&mut session);
    assert_eq!(
        Vec::from_iter(server["env"].as_object().unwrap().keys()),
        ["HOME", "PATH", "TOKEN"]
    );
    for tool in ["about", "leak", "crash"] {
        let answer = session.request("tools/call", json!({ "name": tool })).to_string();
        assert!(answer.contains("[secret]") && !answer.contains("tenmoku"), "{answer}");
    }
    let log =
        std::fs::read_to_string(studio.laptop.home.join("gateway/logs/work/kiln.log")).unwrap();
    assert!(log.contains("using [secret]") && log.contains("logged [secret]"), "{log}");
    let holding = files_with(&studio.world.path(""), "tenmoku");
    assert!(holding.is_empty(), "{holding:?}");
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn each_start_takes_the_secret_as_it_is_then_and_only_while_the_profile_may() {
    let studio = Studio::with_secret(SECRET);
    let mut session = studio.session();
    studio.set_secret("celadon-77c2");
    assert_eq!(session.ok("has", json!({ "expected": SECRET }))["has"], true);
    session.fails("crash", json!({}), "it ended");
    assert_eq!(session.ok("has", json!({ "expected": "celadon-77c2" }))["has"], true);

    let refused = studio.command("home").output().unwrap();
    assert!(
        !refused.status.success()
            && String::from_utf8_lossy(&refused.stderr).contains("KILN_TOKEN")
    );
    studio.write("global", "");
    studio.write("profiles/work", "");
    session.fails("crash", json!({}), "it ended");
    let answer = session.request("tools/call", json!({ "name": "about" }));
    assert!(
        field(&answer["result"]["content"][0], "text").contains("may not use the secret"),
        "{answer}"
    );
    assert_eq!(studio.recorded("starts").len(), 2);
}
