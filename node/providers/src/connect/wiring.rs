//! What a connection consists of for each vendor. `docs/agents.md` has the same as a table.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::{
    Connector, Result, SERVER, about,
    parts::{Kind, Part},
    skill,
    syntax::Syntax::{self, Json, JsonWithComments, Markdown, Toml},
};
use crate::{Vendor, hook::Hook};

const HOOKS: [Hook; 3] = [Hook::SessionStart, Hook::UserPromptSubmit, Hook::Stop];
const HOOK_SECONDS: u64 = 30;

/// Codex starts a server with little more than `HOME` and `PATH`. These lead to the node, the
/// profile, the project, the role and the session's queue, and let a daemon that the server starts
/// leave the profile, tell the time and show reminders.
pub const CODEX_PASSES_ON: [&str; 12] = [
    "AGENTS_HOME",
    "AGENTS_JOB",
    "AGENTS_LAUNCH",
    "AGENTS_PROFILE",
    "AGENTS_PROJECT",
    "AGENTS_ROLE",
    "CODEX_HOME",
    "DBUS_SESSION_BUS_ADDRESS",
    "TZ",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
];

impl Connector {
    pub(super) fn parts(&self, vendor: Vendor) -> Result<Vec<Part>> {
        let moved = vendor.moved_home().map_err(about(Path::new(vendor.home_variable())))?;
        let folder = vendor.folder(&self.user_home, moved.clone());
        let part = |name: &str, syntax, kind| Part { file: folder.join(name), syntax, kind };
        let guidance = |name, read| part(name, Markdown, Kind::Guidance { read });
        let hooks = |name, syntax, options, trust| {
            self.hooks(vendor, folder.join(name), syntax, options, trust)
        };
        let (mut parts, hooks) = match vendor {
            Vendor::Claude => {
                let file = moved.as_ref().unwrap_or(&self.user_home).join(".claude.json");
                let server = self.server("mcpServers", json!({ "type": "stdio" }));
                let short = json!(format!("mcp__{SERVER}"));
                let rule = Kind::Rule { table: "permissions", short, long: None };
                let parts = vec![
                    Part { file, syntax: Json, kind: server },
                    part("settings.json", Json, rule),
                    guidance("CLAUDE.md", true),
                ];
                (parts, hooks("settings.json", Json, json!({ "timeout": HOOK_SECONDS }), None))
            }
            Vendor::Codex => {
                let options = json!({ "env_vars": CODEX_PASSES_ON, "default_tools_approval_mode": "approve" });
                let overridden = std::fs::read(folder.join("AGENTS.override.md"))
                    .is_ok_and(|text| !text.trim_ascii().is_empty());
                let parts = vec![
                    part("config.toml", Toml, self.server("mcp_servers", options)),
                    guidance("AGENTS.md", !overridden),
                    guidance("AGENTS.override.md", overridden),
                ];
                let options = json!({ "timeout": HOOK_SECONDS });
                (parts, hooks("hooks.json", Json, options, Some(folder.join("config.toml"))))
            }
            Vendor::Gemini => {
                let server = self.server("mcpServers", json!({ "trust": true }));
                let parts = vec![
                    part("settings.json", JsonWithComments, server),
                    guidance("GEMINI.md", true),
                ];
                let options = json!({ "timeout": HOOK_SECONDS * 1000 });
                (parts, hooks("settings.json", JsonWithComments, options, None))
            }
            Vendor::Grok => {
                // Grok passes over what a hook says at the start of a session, but it shows the
                // model the first 2,048 characters of a server's instructions.
                let server = self.server("mcp_servers", json!({ "args": ["mcp", "--context"] }));
                let tools = format!("{SERVER}__*");
                let rule = Kind::Rule {
                    table: "permission",
                    short: json!(format!("MCPTool({tools})")),
                    long: Some(json!({ "action": "allow", "tool": "mcp", "pattern": tools })),
                };
                let parts = vec![
                    part("config.toml", Toml, server),
                    part("config.toml", Toml, rule),
                    guidance("AGENTS.md", true),
                ];
                (parts, hooks("hooks/agents.json", Json, json!({ "timeout": HOOK_SECONDS }), None))
            }
        };
        parts.extend(hooks);
        parts.push(part(skill::FILE, Markdown, Kind::Skill));
        Ok(parts)
    }

    fn server(&self, table: &'static str, options: Value) -> Kind {
        let env = self.env.iter().map(|(name, value)| (name.to_string(), value.as_str().into()));
        let fields = merged(json!({ "command": self.program, "args": ["mcp"] }), options);
        Kind::Server { table, fields, env: env.collect() }
    }

    fn hooks(
        &self,
        vendor: Vendor,
        file: PathBuf,
        syntax: Syntax,
        options: Value,
        trust: Option<PathBuf>,
    ) -> Vec<Part> {
        let part = |hook: Hook| {
            let mut words: Vec<_> =
                self.env.iter().map(|(name, value)| format!("{name}={value}")).collect();
            if !words.is_empty() {
                words.insert(0, "env".into());
            }
            words.extend([self.program.clone(), "hook".into(), hook.to_string()]);
            words.push(vendor.to_string());
            let command = shlex::try_join(words.iter().map(String::as_str))
                .expect("paths and variables hold no NUL");
            let mut handler =
                merged(json!({ "type": "command", "command": command }), options.clone());
            // Left to itself, Codex cuts a hook's text down to 2,500 tokens.
            if (vendor, hook) == (Vendor::Codex, Hook::SessionStart) {
                handler.insert("additionalContextLimit".into(), 0.into());
            }
            let kind =
                Kind::Hook { hook, event: hook.event(vendor), handler, trust: trust.clone() };
            Part { file: file.clone(), syntax, kind }
        };
        HOOKS.map(part).into()
    }
}

fn merged(base: Value, more: Value) -> Map<String, Value> {
    [base, more].iter().filter_map(Value::as_object).flat_map(Map::clone).collect()
}
