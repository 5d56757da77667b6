//! The gateway, in front of a server on the official SDK: tests/mcp-client/server.js.

mod check;
mod lifetime;
mod remote;
mod secrets;
mod sharing;

use std::path::{Path, PathBuf};

use agents_harness::{Machine, Mcp, World, eventually, world};
use serde_json::{Value, json};

/// A machine whose profiles `work` and `home` both have that server, as `kiln`.
struct Studio {
    laptop: Machine,
    world: World,
}

impl Studio {
    /// `more` goes into the server's table.
    fn new(more: &str) -> Self {
        let world = world!();
        let studio = Self { laptop: world.machine("laptop"), world };
        studio.write("profiles/work", "");
        studio.write("profiles/home", "");
        studio.define(more);
        studio
    }

    /// One whose server has the secret `KILN_TOKEN` as `TOKEN`.
    fn with_secret(value: &str) -> Self {
        let studio = Self::new("env = { TOKEN = '${vault:KILN_TOKEN}' }");
        studio.write("profiles/work", "secrets = ['KILN_TOKEN']");
        studio.laptop.enable(None);
        studio.set_secret(value);
        studio
    }

    fn define(&self, more: &str) {
        let (node, script) = server();
        self.write(
            "global",
            &format!("[servers.kiln]\ncommand = {node:?}\nargs = [{script:?}]\n{more}"),
        );
    }

    fn write(&self, layer: &str, toml: &str) {
        self.world.file(&format!("laptop/node/{layer}/agents.toml"), toml);
    }

    fn set_secret(&self, value: &str) {
        let set = self.laptop.feed(&["--yes", "vault", "set", "KILN_TOKEN"], value.as_bytes());
        assert!(set.status.success(), "{}", String::from_utf8_lossy(&set.stderr));
    }

    fn command(&self, profile: &str) -> std::process::Command {
        self.laptop.command(&["mcp", "gateway", "kiln", "--profile", profile])
    }

    fn session(&self) -> Mcp {
        Mcp::start(&mut self.command("work"))
    }

    /// The lines that the server has appended to one of its files.
    fn recorded(&self, file: &str) -> Vec<String> {
        let text = std::fs::read_to_string(self.laptop.user_home.join(file)).unwrap_or_default();
        text.lines().map(String::from).collect()
    }
}

/// Node.js, and the script.
fn server() -> (PathBuf, PathBuf) {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mcp-client/server.js");
    (which::which("node").unwrap(), script)
}

fn about(session: &mut Mcp) -> Value {
    session.ok("about", json!({}))
}

fn tool_names(session: &mut Mcp) -> Vec<String> {
    super::column(&session.tools().into(), "name").into_iter().map(String::from).collect()
}

/// Calls the tool that never returns, and gives the call's id once the server has it.
fn begin_waiting(session: &mut Mcp, label: &str) -> u64 {
    let call = json!({ "name": "wait", "arguments": { "label": label }, "_meta": { "progressToken": "t" } });
    let id = session.send("tools/call", call);
    let progress = json!({ "progressToken": "t", "progress": 1, "message": label });
    assert_eq!(session.receive()["params"], progress);
    id
}

fn is_running(pid: &Value) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", pid.as_u64().unwrap()));
    stat.is_ok_and(|stat| !stat.contains(") Z "))
}

#[track_caller]
fn await_end(pid: &Value) {
    eventually("the process ends", || (!is_running(pid)).then_some(()));
}
