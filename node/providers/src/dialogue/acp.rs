//! The Agent Client Protocol, version 1: `initialize`, then a session, then a prompt.

mod meter;
mod tools;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use self::meter::Meter;
use super::{
    Adapter, Outbox, Outcome, Question, items, prose,
    rpc::{self, Calls, Message},
    text,
};
use crate::{Happening, Launch};

const PROMPT: &str = "session/prompt";
const LOAD: &str = "session/load";
const AUTH_REQUIRED: i64 = -32000;
const GROK_RATE_LIMITED: i64 = -32003;

#[derive(Default)]
pub(super) struct Acp {
    calls: Calls,
    model: Option<String>,
    session: String,
    /// Until then, updates replay the history.
    has_prompted: bool,
    /// The chunks of a message that is not over.
    saying: String,
    /// The tool calls in progress, each with all that its updates have said.
    tools: BTreeMap<String, Tool>,
    /// Why a request was refused, until the model has had a say after that.
    refusal: Option<String>,
    meter: Meter,
    is_copilot: bool,
}

#[derive(Default)]
struct Tool {
    fields: serde_json::Map<String, Value>,
    is_recorded: bool,
}

impl Adapter for Acp {
    fn open(&mut self, out: &mut Outbox) {
        let client = json!({ "name": "agents", "version": env!("CARGO_PKG_VERSION") });
        let params =
            json!({ "protocolVersion": 1, "clientCapabilities": {}, "clientInfo": client });
        out.send(self.calls.make("initialize", params));
    }

    fn hear(&mut self, message: &Value, out: &mut Outbox) {
        match self.calls.read(message) {
            Some(Message::Reply(method, Ok(result))) => self.replied(method, result, out),
            Some(Message::Reply(method, Err(error))) => {
                self.finish_saying(out);
                let words = rpc::words(error);
                let outcome = match failure(error, &words) {
                    Outcome::Error if method == LOAD => Outcome::NotResumed,
                    outcome => outcome,
                };
                out.end(outcome, words);
            }
            Some(Message::Request("session/request_permission", params)) => {
                let call = self.follow(&params["toolCall"], true, out);
                out.ask(message, tools::uses(&call));
            }
            Some(Message::Request(..)) => out.send(rpc::unsupported(message)),
            Some(Message::Notification(_, params)) if self.has_prompted => {
                self.updated(&params["update"], out)
            }
            Some(Message::Notification(..)) | None => {}
        }
    }

    fn answer(&mut self, question: &Question, decision: Result<(), String>, out: &mut Outbox) {
        // Every agent has its own ids. To allow for always would keep later uses from the reviewer.
        let kind = if decision.is_ok() { "allow_once" } else { "reject_once" };
        let mut options = items(&question.request["params"]["options"]);
        let outcome = match options.find(|option| option["kind"] == kind) {
            Some(option) => json!({ "outcome": "selected", "optionId": option["optionId"] }),
            None => json!({ "outcome": "cancelled" }),
        };
        self.refusal = decision.err().or(self.refusal.take());
        out.send(rpc::reply(&question.request, json!({ "outcome": outcome })));
    }
}

impl Acp {
    pub(super) fn new(launch: &Launch) -> Self {
        let meter = Meter::new(launch.name.parse().ok());
        Self {
            model: launch.model.clone(),
            meter,
            is_copilot: launch.name == "copilot",
            ..Self::default()
        }
    }

    fn replied(&mut self, method: &str, result: &Value, out: &mut Outbox) {
        match method {
            "initialize" => self.start_session(&result["agentCapabilities"], out),
            PROMPT => self.stopped(result, out),
            _ => {
                if method == "session/new" {
                    self.session = text(&result["sessionId"]).into();
                }
                if let Some(model) = self.model.take() {
                    let params = json!({ "sessionId": self.session, "modelId": model });
                    return out.send(self.calls.make("session/set_model", params));
                }
                out.record(Happening::Session { id: self.session.clone() });
                self.prompt(&out.opening.prompt.clone(), out);
            }
        }
    }

    fn start_session(&mut self, capabilities: &Value, out: &mut Outbox) {
        let mut params = json!({ "cwd": out.opening.folder, "mcpServers": [] });
        match out.opening.resume.clone() {
            None => out.send(self.calls.make("session/new", params)),
            Some(session) if capabilities["loadSession"] == true => {
                params["sessionId"] = session.as_str().into();
                self.session = session;
                out.send(self.calls.make(LOAD, params));
            }
            Some(_) => out.end(Outcome::NotResumed, "it cannot load sessions"),
        }
    }

    fn prompt(&mut self, words: &str, out: &mut Outbox) {
        let params =
            json!({ "sessionId": self.session, "prompt": [{ "type": "text", "text": words }] });
        self.has_prompted = true;
        out.send(self.calls.make(PROMPT, params));
    }

    fn stopped(&mut self, result: &Value, out: &mut Outbox) {
        self.finish_saying(out);
        out.count(|tally| self.meter.settle(result, tally));
        match (text(&result["stopReason"]), self.refusal.take()) {
            // Some agents take a refusal for a wish to stop, and never tell their model.
            ("cancelled" | "end_turn", Some(why)) => self.prompt(&why, out),
            ("end_turn", None) => out.done(),
            (reason, _) => {
                let words = format!("it stopped early ({reason}). {}", out.last_words);
                out.end(Outcome::Error, words.trim_end())
            }
        }
    }

    fn updated(&mut self, update: &Value, out: &mut Outbox) {
        // Copilot's own notes come as if its model had said them.
        if let Some(note) =
            text(&update["content"]["text"]).strip_prefix("Info: ").filter(|_| self.is_copilot)
        {
            return out.record(Happening::Notice { text: note.into() });
        }
        out.count(|tally| self.meter.observe(update, tally));
        match text(&update["sessionUpdate"]) {
            "agent_message_chunk" => {
                self.saying.push_str(text(&update["content"]["text"]));
                self.refusal = None;
            }
            "tool_call" | "tool_call_update" => {
                let status = text(&update["status"]);
                let is_over = matches!(status, "completed" | "failed");
                // Its arguments may arrive only with an update.
                let is_described = is_over || status == "in_progress";
                self.follow(update, is_described, out);
                if is_over {
                    self.tools.remove(text(&update["toolCallId"]));
                    out.result(
                        &update["toolCallId"],
                        prose(&update["content"]),
                        status == "failed",
                    );
                }
            }
            _ => {}
        }
    }

    /// Adds an update to what is known of its tool call, and returns all of that.
    fn follow(&mut self, update: &Value, is_described: bool, out: &mut Outbox) -> Value {
        self.finish_saying(out);
        let tool = self.tools.entry(text(&update["toolCallId"]).into()).or_default();
        let fields = update.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        tool.fields.extend(fields.map(|(key, value)| (key.clone(), value.clone())));
        let call = Value::Object(tool.fields.clone());
        if is_described && !std::mem::replace(&mut tool.is_recorded, true) {
            tools::uses(&call).into_iter().for_each(|used| out.call(&update["toolCallId"], used));
        }
        call
    }

    fn finish_saying(&mut self, out: &mut Outbox) {
        out.say(&std::mem::take(&mut self.saying));
    }
}

/// Gemini passes the HTTP status on as the code. Others have it only in their words.
fn failure(error: &Value, words: &str) -> Outcome {
    let words = words.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    match error["code"].as_i64() {
        Some(GROK_RATE_LIMITED) => Outcome::UsageLimit,
        Some(AUTH_REQUIRED) => Outcome::LoggedOut,
        _ if says(&["unauthorized", "api key not valid", "invalid_grant"]) => Outcome::LoggedOut,
        _ if says(&["rate limit", "usage limit", "too many requests"]) => Outcome::UsageLimit,
        code => Outcome::of_status(code),
    }
}
