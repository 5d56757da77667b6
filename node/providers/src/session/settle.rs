//! Fits a session's files to the folder that it goes on in, and takes out what an agent would obey
//! as a setting: permission modes, sandboxes, further folders, and files to write back on a rewind.
//!
//! What was said stays byte for byte, since parts of it are signed by the model.

use indexmap::IndexMap;
use serde_json::{
    json,
    value::{RawValue, to_raw_value},
};

use super::layout;
use crate::Vendor;

/// The kinds of line that make up a conversation of Claude Code.
const CLAUDE_LINES: [&str; 12] = [
    "user",
    "assistant",
    "attachment",
    "system",
    "progress",
    "summary",
    "content-replacement",
    "last-prompt",
    "custom-title",
    "ai-title",
    "cost-state",
    "api-request-route",
];
/// The kinds of line, and of event, from which Codex takes a resumed thread's settings.
const CODEX_SETTINGS: [&str; 3] = ["turn_context", "thread_settings_applied", "session_configured"];
/// What may stay of the first line of a Codex session.
const CODEX_HEADER: [&str; 20] = [
    "id",
    "session_id",
    "parent_thread_id",
    "timestamp",
    "cwd",
    "originator",
    "cli_version",
    "source",
    "thread_source",
    "agent_nickname",
    "agent_path",
    "agent_role",
    "forked_from_id",
    "multi_agent_version",
    "account_scoped",
    "base_instructions",
    "history_mode",
    "subagent_history_start_ordinal",
    "context_window",
    "git",
];

/// Where a session arrives.
pub(super) struct Destination<'a> {
    pub(super) cwd: &'a str,
    /// Codex's terminal resumes only a session that names a provider of its own settings.
    pub(super) model_provider: Option<String>,
}

/// A JSON object, in its own order and with its values unread.
#[derive(Default)]
pub(super) struct Fields(IndexMap<String, Box<RawValue>>);

pub(super) fn settle(vendor: Vendor, path: &str, content: &[u8], to: &Destination) -> Vec<u8> {
    let edit: fn(Fields, &Destination) -> Option<Fields> = match vendor {
        Vendor::Claude if path.ends_with(".meta.json") => {
            return whole(content, to, claude_subagent);
        }
        Vendor::Grok if path.ends_with("/summary.json") => {
            return whole(content, to, grok_summary);
        }
        Vendor::Claude if path.ends_with(".jsonl") => claude_line,
        Vendor::Codex => codex_line,
        Vendor::Gemini if path.ends_with(".jsonl") => gemini_line,
        _ => return content.to_vec(),
    };
    content.split(|byte| *byte == b'\n').flat_map(|line| whole(line, to, edit)).collect()
}

/// What cannot be read cannot be vouched for, and is left out.
fn whole(
    object: &[u8],
    to: &Destination,
    edit: fn(Fields, &Destination) -> Option<Fields>,
) -> Vec<u8> {
    let edited = Fields::parse(object).and_then(|fields| edit(fields, to));
    edited.map(|fields| format!("{}\n", fields.raw()).into_bytes()).unwrap_or_default()
}

fn claude_line(mut line: Fields, to: &Destination) -> Option<Fields> {
    line.text("type").filter(|kind| CLAUDE_LINES.contains(&kind.as_str()))?;
    line.0.shift_remove("permissionMode");
    line.replace("cwd", to.cwd);
    // It lists only sessions that a person has had.
    line.replace("entrypoint", "cli");
    Some(line)
}

fn claude_subagent(mut facts: Fields, _: &Destination) -> Option<Fields> {
    facts.keep(&["agentType", "isBuiltIn", "description", "toolUseId", "spawnDepth", "finished"]);
    Some(facts)
}

fn codex_line(mut line: Fields, to: &Destination) -> Option<Fields> {
    let (kind, mut payload) = (line.text("type")?, line.object("payload"));
    if kind == "session_meta" {
        payload.keep(&CODEX_HEADER);
        payload.replace("cwd", to.cwd);
        if let Some(provider) = &to.model_provider {
            payload.0.insert("model_provider".into(), to_raw_value(provider).ok()?);
        }
        if payload.text("source").is_some() {
            payload.replace("source", "cli");
        }
        line.replace("payload", payload.raw());
    } else if [Some(kind), payload.text("type")]
        .iter()
        .flatten()
        .any(|it| CODEX_SETTINGS.contains(&it.as_str()))
    {
        // Lines are numbered, so one that says nothing takes its place.
        line.replace("type", "event_msg");
        line.replace(
            "payload",
            json!({ "type": "token_count", "info": null, "rate_limits": null }),
        );
    }
    Some(line)
}

fn gemini_line(mut line: Fields, _: &Destination) -> Option<Fields> {
    let mut update = line.object("$set");
    for fields in [&mut line, &mut update] {
        fields.0.shift_remove("directories");
    }
    line.replace("$set", update.raw());
    Some(line)
}

fn grok_summary(mut summary: Fields, to: &Destination) -> Option<Fields> {
    let mut info = summary.object("info");
    info.text("id").filter(|id| layout::is_id(id))?;
    info.replace("cwd", to.cwd);
    summary.replace("info", info.raw());
    summary.keep(&[
        "info",
        "session_summary",
        "generated_title",
        "created_at",
        "updated_at",
        "last_active_at",
        "num_messages",
        "num_chat_messages",
        "current_model_id",
        "next_trace_turn",
        "chat_format_version",
        "parent_session_id",
        "session_kind",
    ]);
    Some(summary)
}

impl Fields {
    pub(super) fn parse(json: &[u8]) -> Option<Self> {
        serde_json::from_slice(json).ok().map(Self)
    }

    pub(super) fn text(&self, name: &str) -> Option<String> {
        serde_json::from_str(self.0.get(name)?.get()).ok()
    }

    pub(super) fn value(&self, name: &str) -> Option<serde_json::Value> {
        serde_json::from_str(self.0.get(name)?.get()).ok()
    }

    pub(super) fn object(&self, name: &str) -> Self {
        self.0.get(name).and_then(|raw| Self::parse(raw.get().as_bytes())).unwrap_or_default()
    }

    fn keep(&mut self, names: &[&str]) {
        self.0.retain(|name, _| names.contains(&name.as_str()));
    }

    /// Changes a field if it is there.
    fn replace(&mut self, name: &str, value: impl serde::Serialize) {
        if let Some(field) = self.0.get_mut(name) {
            *field = to_raw_value(&value).expect("text and JSON can be written as JSON");
        }
    }

    fn raw(&self) -> Box<RawValue> {
        to_raw_value(&self.0).expect("the keys are text")
    }
}
