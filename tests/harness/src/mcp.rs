//! A client of `agents mcp` that speaks plain JSON-RPC, so that it can also pipeline and misbehave.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{Receiver, channel},
};

use serde_json::{Value, json};

use crate::{Machine, PATIENCE, eventually, field};

/// An MCP server's process, which is killed when this is dropped.
pub struct Mcp {
    child: Child,
    lines: Receiver<String>,
    sent: u64,
}

impl Machine {
    /// `agents mcp` in its home folder, past the handshake.
    pub fn mcp(&self) -> Mcp {
        Mcp::start(&mut self.command(&["mcp"]))
    }
}

impl Mcp {
    /// What this client calls itself.
    pub const NAME: &str = "test-client";

    /// Starts a server and goes through the handshake.
    pub fn start(command: &mut Command) -> Self {
        let mut server = Self::spawn(command);
        server.initialize();
        server
    }

    /// Starts a server and says nothing to it.
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output.lines().try_for_each(|line| sender.send(line.ok()?).ok())
        });
        Self { child, lines, sent: 0 }
    }

    /// The handshake, and its result.
    pub fn initialize(&mut self) -> Value {
        let client = json!({ "name": Self::NAME, "version": "1" });
        let offer =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        let result = self.request("initialize", offer)["result"].take();
        self.write(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        result
    }

    /// Writes a line, whatever is in it.
    pub fn write(&mut self, line: impl AsRef<[u8]>) {
        self.child.stdin.as_ref().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    /// Sends a request without waiting, and returns its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.sent += 1;
        let (id, method) = (self.sent, json!(method));
        self.write(format!(r#"{{"jsonrpc":"2.0","id":{id},"method":{method},"params":{params}}}"#));
        id
    }

    /// [`Self::send`], for a tool.
    pub fn send_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    /// The next message. Anything else on standard output fails the test.
    #[track_caller]
    pub fn receive(&mut self) -> Value {
        let line = self.lines.recv_timeout(PATIENCE).expect("the server should answer");
        let message: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(message["jsonrpc"], "2.0");
        message
    }

    /// The whole response to a request.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let (id, response) = (self.send(method, params), self.receive());
        assert_eq!(response["id"], id, "{response}");
        response
    }

    /// A tool's structured output, or the text of its error.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        Self::outcome(self.request("tools/call", json!({ "name": tool, "arguments": arguments })))
    }

    /// The same, out of a response.
    #[track_caller]
    pub fn outcome(mut response: Value) -> Result<Value, String> {
        assert!(response["result"].is_object(), "{response}");
        let result = &mut response["result"];
        match result["isError"].as_bool() {
            Some(true) => Err(field(&result["content"][0], "text")),
            _ => Ok(result["structuredContent"].take()),
        }
    }

    /// The output of a call that must succeed.
    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        match self.call(tool, arguments) {
            Ok(output) => output,
            Err(said) => panic!("{tool} failed: {said}"),
        }
    }

    /// Checks that a call fails and says `cause`. Returns all that it said.
    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, cause: &str) -> String {
        let said = self.call(tool, arguments).unwrap_err();
        assert!(said.contains(cause), "{tool} said: {said}");
        said
    }

    /// The list of tools.
    pub fn tools(&mut self) -> Vec<Value> {
        serde_json::from_value(self.request("tools/list", json!({}))["result"]["tools"].take())
            .unwrap()
    }

    /// Closes its input, and returns whether it then ended well. Its answers can still be received.
    pub fn close(&mut self) -> bool {
        self.child.stdin = None;
        eventually("the server ends", || self.child.try_wait().unwrap()).success()
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
