//! What a profile has in a project, once the layers lie over one another. No vendor's form yet.

use std::collections::{BTreeMap, BTreeSet};

use agents_providers::Vendor;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{File, Guard, Server, server::secrets_in};

/// A profile, as its own `agents.toml` describes it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Profile {
    /// Its folder's name.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// The agents that it may start. All of them, unless it says otherwise.
    pub providers: Vec<Vendor>,
}

/// Everything that a session is given.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Setup {
    /// The profile's name.
    pub profile: String,
    /// The project, if it has a layer.
    pub project: Option<String>,
    /// The agents that the profile may start.
    pub providers: Vec<Vendor>,
    /// The layers' instructions, one after the other. A template can tell the vendors apart.
    pub instructions: BTreeMap<Vendor, String>,
    /// Skills, by name.
    pub skills: BTreeMap<String, Skill>,
    /// Subagents, by name.
    pub subagents: BTreeMap<String, Document>,
    /// Slash commands, by name.
    pub commands: BTreeMap<String, Document>,
    /// Hooks, in the layers' order.
    pub hooks: Vec<Hook>,
    /// Plugins to turn on, as `NAME@MARKETPLACE`.
    pub plugins: BTreeSet<String>,
    /// The MCP servers that are enabled, by name.
    pub servers: BTreeMap<String, Server>,
    /// The vault names that its sessions and servers may use.
    pub secrets: BTreeSet<String>,
    /// Variables for a launched session. They may hold `${vault:NAME}`.
    pub env: BTreeMap<String, String>,
    /// What an agent is refused.
    pub guards: BTreeSet<Guard>,
    /// Each vendor's own settings, patched layer over layer, with the base deny rules in them.
    pub settings: BTreeMap<Vendor, Value>,
}

/// Markdown with front matter.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Document {
    /// When to use it: from the front matter, or else its first line.
    pub description: String,
    /// The rest of the front matter, without `name` and our own keys.
    pub fields: Map<String, Value>,
    /// What follows the front matter.
    pub body: String,
}

/// A skill, with what it extends already in it.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Skill {
    /// Its `SKILL.md`.
    pub document: Document,
    /// Its other files, by their path below its folder.
    pub files: BTreeMap<String, File>,
}

/// A command that an agent runs at some moment.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hook {
    /// The moment.
    pub event: Event,
    /// A pattern for the tool's name. `Bash` stands for every vendor's shell.
    pub matcher: Option<String>,
    /// A command for the shell.
    pub command: String,
    /// The agents that run it, if not all.
    pub providers: Option<Vec<Vendor>>,
}

/// The moments that all four vendors have, under the names that three of them use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
pub enum Event {
    /// A session starts or resumes.
    SessionStart,
    /// The user has sent a prompt.
    UserPromptSubmit,
    /// A tool is about to run.
    PreToolUse,
    /// A tool has run.
    PostToolUse,
    /// A turn ends.
    Stop,
}

impl Profile {
    /// An `agents.toml` that says this and no more.
    pub fn to_manifest(&self) -> String {
        let fields =
            serde_json::json!({ "description": self.description, "providers": self.providers });
        crate::merge::print("agents.toml", &fields)
    }
}

impl Setup {
    /// The vault names in [`Self::env`].
    pub fn env_secrets(&self) -> BTreeSet<&str> {
        self.env.values().flat_map(|value| secrets_in(value)).collect()
    }
}

impl Event {
    pub(crate) fn has_matcher(self) -> bool {
        !matches!(self, Self::UserPromptSubmit | Self::Stop)
    }

    /// What `vendor` calls it.
    pub(crate) fn name(self, vendor: Vendor) -> &'static str {
        match (vendor, self) {
            (Vendor::Gemini, Self::UserPromptSubmit) => "BeforeAgent",
            (Vendor::Gemini, Self::PreToolUse) => "BeforeTool",
            (Vendor::Gemini, Self::PostToolUse) => "AfterTool",
            (Vendor::Gemini, Self::Stop) => "AfterAgent",
            _ => self.into(),
        }
    }
}

impl Document {
    /// As a file, with `name` in its front matter. Values are written as JSON, which is YAML too.
    pub fn to_markdown(&self, name: &str) -> String {
        let head = [("name", name), ("description", &self.description)];
        let head = head.map(|(key, text)| format!("{key}: {}\n", Value::from(text))).concat();
        let rest: String =
            self.fields.iter().map(|(key, value)| format!("{key}: {value}\n")).collect();
        format!("---\n{head}{rest}---\n\n{}\n", self.body)
    }
}
