//! The app under WebKitWebDriver, which runs scripts as the daemon's page.

use std::net::{TcpListener, TcpStream};

use agents_harness::{eventually, field};
use serde_json::{Value, json};

use super::{APP, Desktop, Process};

pub(crate) struct Driver<'a> {
    desktop: &'a Desktop,
    url: String,
    _process: Process,
}

impl<'a> Driver<'a> {
    pub(crate) fn launch(desktop: &'a Desktop) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut command = desktop.command("WebKitWebDriver");
        command.arg(format!("--port={}", address.port())).env("TAURI_WEBVIEW_AUTOMATION", "true");
        let _process = Process::start(&mut command);
        eventually("the driver listens", || TcpStream::connect(address).ok());

        let mut driver = Self { desktop, url: format!("http://{address}/session"), _process };
        let wanted = json!({ "webkitgtk:browserOptions": { "binary": APP, "args": [] } });
        let session = driver.post("", &json!({ "capabilities": { "alwaysMatch": wanted } }));
        driver.url += &format!("/{}", field(&session, "sessionId"));
        driver
    }

    /// Runs the body of a function, and returns what that returns or resolves to.
    pub(crate) fn run(&self, script: &str) -> Value {
        self.post("/execute/sync", &json!({ "script": script, "args": [] }))
    }

    fn post(&self, path: &str, body: &Value) -> Value {
        let (url, body) = (format!("{}{path}", self.url), body.to_string());
        let reply = self.desktop.run("curl", &["-sS", "--max-time", "90", "--json", &body, &url]);
        serde_json::from_str::<Value>(&reply).unwrap()["value"].take()
    }
}
