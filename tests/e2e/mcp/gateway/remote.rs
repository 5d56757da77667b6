//! Servers at a URL.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use agents_harness::{Mcp, eventually, field};
use serde_json::{Value, json};

use super::{Studio, begin_waiting, server, tool_names};

const SECRET: &str = "tenmoku-9f31";

/// The server on loopback, which is killed when this is dropped.
struct Site {
    child: Child,
    port: Value,
}

impl Site {
    fn start(studio: &Studio) -> Self {
        let (node, script) = server();
        let mut command = Command::new(node);
        command.arg(script).arg("--http").env_clear();
        command.env("HOME", &studio.laptop.user_home).env("TOKEN", SECRET);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, port: serde_json::from_str::<Value>(&address).unwrap()["port"].take() }
    }

    fn define(&self, studio: &Studio, path: &str, more: &str) {
        let url = format!("url = 'http://127.0.0.1:{}/{path}'", self.port);
        let headers = "headers = { Authorization = 'Bearer ${vault:KILN_TOKEN}' }";
        studio.write("global", &format!("[servers.kiln]\n{url}\n{headers}\n{more}"));
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn a_remote_server_gets_its_headers_and_answers_as_json_or_as_a_stream() {
    let studio = Studio::with_secret(SECRET);
    let site = Site::start(&studio);
    for path in ["json", "stream"] {
        site.define(&studio, path, "deny = ['erase']");
        let mut session = studio.session();
        assert_eq!(tool_names(&mut session).len(), 10);
        let headers = session.ok("headers", json!({}));
        assert_eq!(headers["authorization"], "Bearer [secret]");
        assert_eq!(headers["mcp-protocol-version"], "2025-11-25");
        assert_eq!(
            studio.session().ok("headers", json!({}))["mcp-session-id"],
            headers["mcp-session-id"]
        );
    }
    site.define(&studio, "stream", "gateway = false");
    begin_waiting(&mut studio.session(), "left");
    eventually("its session is closed", || studio.recorded("closed").pop());

    let mut session = studio.session();
    begin_waiting(&mut session, "lost");
    drop(site);
    let said = Mcp::outcome(session.receive()).unwrap_err();
    assert!(said.contains("the connection to the server failed"), "{said}");
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn a_wrong_secret_and_a_redirect_fail_the_handshake() {
    let studio = Studio::with_secret("not-the-one");
    let site = Site::start(&studio);
    for (path, cause) in [("stream", "check the secret in `headers`"), ("moved", "307")] {
        site.define(&studio, path, "");
        let refused = Mcp::spawn(&mut studio.command("work")).request("initialize", json!({}));
        assert!(field(&refused["error"], "message").contains(cause), "{refused}");
    }
}
