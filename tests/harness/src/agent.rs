//! The pinned vendor CLIs of `tests/vendor`, set up on a machine to talk to a [`Model`] and no one else.

use std::{
    collections::BTreeMap,
    io::{Read, Seek},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command},
};

use agents_providers::Vendor;
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::json;

use crate::{Machine, Model, eventually, machine::wrapped};

/// A coding agent, as its user would have it installed and logged in.
pub struct Agent {
    vendor: Vendor,
    /// Its configuration folder.
    pub folder: PathBuf,
    /// Its whole environment. `AGENTS_HOME` is not in it.
    pub env: BTreeMap<String, String>,
    /// A command that starts it, in place of its own program.
    pub launcher: Vec<String>,
}

/// A process with a group of its own, all of which is killed when this is dropped.
struct Group(Child);

impl Agent {
    /// Writes the agent's first settings: in the machine's home folder, or where the vendor's
    /// variable in [`Machine::env`] says.
    pub fn on(machine: &Machine, vendor: Vendor, model: &Model) -> Self {
        let moved = machine.env.get(vendor.home_variable()).map(PathBuf::from);
        let folder = vendor.folder(&machine.user_home, moved);
        std::fs::create_dir_all(&folder).unwrap();
        let write = |name: &str, text: String| std::fs::write(folder.join(name), text).unwrap();
        let (url, v1) = (model.url.as_str(), format!("{}/v1", model.url));
        let own: &[(&str, &str)] = match vendor {
            Vendor::Claude => &[
                ("ANTHROPIC_API_KEY", "dummy"),
                ("ANTHROPIC_BASE_URL", url),
                ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
                ("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1"),
                ("CLAUDE_CODE_MAX_RETRIES", "0"),
            ],
            Vendor::Codex => {
                write("config.toml", codex_config(&v1));
                &[("MOCK_KEY", "dummy")]
            }
            Vendor::Gemini => {
                write("settings.json", gemini_settings());
                &[("GEMINI_API_KEY", "dummy"), ("GOOGLE_GEMINI_BASE_URL", url)]
            }
            Vendor::Grok => {
                write("config.toml", grok_config(&v1));
                &[
                    ("XAI_API_KEY", "dummy"),
                    ("GROK_XAI_API_BASE_URL", &v1),
                    ("GROK_CLI_CHAT_PROXY_BASE_URL", &v1),
                    ("GROK_DISABLE_AUTOUPDATER", "1"),
                    ("GROK_TELEMETRY_ENABLED", "0"),
                    // These asides cannot be told from turns.
                    ("GROK_SESSION_RECAP", "0"),
                    ("GROK_TITLE_REFRESH", "0"),
                    ("GROK_TURN_SUMMARY", "0"),
                ]
            }
        };
        let node = which::which("node").expect("the vendors' launchers need Node.js");
        let path = format!("{}:/usr/bin:/bin", node.parent().unwrap().display());
        let home = machine.user_home.display().to_string();
        let mut env = BTreeMap::from([("HOME".into(), home), ("PATH".into(), path)]);
        env.extend(own.iter().map(|(name, value)| (name.to_string(), value.to_string())));
        env.extend(machine.env.clone());
        Self { vendor, folder, env, launcher: Vec::new() }
    }

    /// The same, and sets the machine's node up to run jobs with it. That leaves `[providers.NAME]`
    /// as the last table, to which [`Machine::configure`] can add.
    pub fn for_jobs(machine: &Machine, vendor: Vendor, model: &Model) -> Self {
        let agent = Self::on(machine, vendor, model);
        let is_own = |name: &String| {
            !["HOME", "PATH"].contains(&name.as_str()) && !machine.env.contains_key(name)
        };
        let env = agent.env.iter().filter(|(name, _)| is_own(name));
        let env: String = env.map(|(name, value)| format!("env.{name} = {value:?}\n")).collect();
        machine.configure(&format!(
            "[providers.{vendor}]\ncommand = {:?}\n{env}",
            Self::program(vendor)
        ));
        agent
    }

    /// The pinned copy of a vendor's program.
    pub fn program(vendor: Vendor) -> PathBuf {
        let modules = Path::new(env!("CARGO_MANIFEST_DIR")).join("../vendor/node_modules");
        let program = match vendor {
            // Its launcher is made by an install script, and those are not run.
            Vendor::Claude => {
                let packages =
                    std::fs::read_dir(modules.join("@anthropic-ai")).into_iter().flatten();
                packages
                    .flatten()
                    .find_map(|package| package.path().join("claude").canonicalize().ok())
            }
            _ => modules.join(".bin").join(vendor.to_string()).canonicalize().ok(),
        };
        program.expect("run `npm ci --ignore-scripts` in tests/vendor")
    }

    /// The program with its environment, and no arguments yet.
    pub fn command(&self, dir: impl AsRef<Path>) -> Command {
        let launcher = self.launcher.first().map(PathBuf::from);
        let mut command = wrapped(&[], &launcher.unwrap_or_else(|| Self::program(self.vendor)));
        command.args(self.launcher.iter().skip(1)).envs(&self.env).current_dir(dir);
        command
    }

    /// Runs one headless session in `dir`, with no permission granted, and returns what it printed.
    #[track_caller]
    pub fn ask(&self, dir: impl AsRef<Path>, prompt: &str) -> String {
        self.headless(dir, &[prompt])
    }

    /// The same, as the next turn of a session.
    #[track_caller]
    pub fn resume(&self, dir: impl AsRef<Path>, session: &str, prompt: &str) -> String {
        match self.vendor {
            Vendor::Codex => self.headless(dir, &["resume", session, prompt]),
            _ => self.headless(dir, &[prompt, "--resume", session]),
        }
    }

    #[track_caller]
    fn headless(&self, dir: impl AsRef<Path>, arguments: &[&str]) -> String {
        let headless: &[&str] = match self.vendor {
            Vendor::Claude | Vendor::Grok => &["-p"],
            Vendor::Codex => &["exec"],
            Vendor::Gemini => &["--skip-trust", "-p"],
        };
        let (mut command, mut output) = (self.command(dir), tempfile::tempfile().unwrap());
        command.args(headless).args(arguments).process_group(0);
        command.stdout(output.try_clone().unwrap()).stderr(output.try_clone().unwrap());
        let mut session = Group(command.spawn().unwrap());
        let status = eventually("the session ends", || session.0.try_wait().unwrap());
        let mut printed = String::new();
        output.rewind().and_then(|()| output.read_to_string(&mut printed)).unwrap();
        assert!(status.success(), "{} ended with {status}: {printed}", self.vendor);
        printed
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

fn codex_config(url: &str) -> String {
    format!(
        r#"model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features = {{ plugins = false, apps = false }}

[model_providers.mock]
name = "mock"
base_url = "{url}"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"#
    )
}

fn gemini_settings() -> String {
    let settings = json!({
        "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
        // With no model named, it first asks one which to use.
        "model": { "name": "gemini-2.5-pro" },
        "privacy": { "usageStatisticsEnabled": false },
        "security": { "auth": { "selectedType": "gemini-api-key" } },
    });
    format!("{settings:#}\n")
}

fn grok_config(url: &str) -> String {
    format!(
        r#"models.default = "mock"

[model.mock]
model = "mock"
base_url = "{url}"
api_backend = "chat_completions"
max_retries = 1
"#
    )
}
