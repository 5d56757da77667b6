//! One prompt's exchange with an agent, whatever it speaks. Lines and decisions go in, and [`Cue`]s
//! come out. Unknown events and fields are passed over, and unknown requests refused.

mod acp;
mod app_server;
mod rpc;
mod stream_json;
mod tally;

use std::collections::VecDeque;

use serde_json::Value;

pub use self::tally::Prices;
use self::tally::Tally;
use crate::{Happening, Launch};

/// What an agent speaks. Each is one JSON object per line on its standard streams.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Protocol {
    /// Claude Code's.
    StreamJson,
    /// Codex's.
    AppServer,
    /// The Agent Client Protocol.
    Acp,
}

/// What an agent is asked.
#[derive(Debug, Clone)]
pub struct Opening {
    /// The words.
    pub prompt: String,
    /// The folder to work in, as the agent sees it.
    pub folder: String,
    /// The session to go on with.
    pub resume: Option<String>,
}

/// What the runner is to do.
#[derive(Debug, PartialEq)]
pub enum Cue {
    /// Write this to the agent, as a line.
    Send(Value),
    /// Add this to the transcript.
    Record(Happening),
    /// Review this, and then call [`Dialogue::answer`].
    Ask(Question),
    /// The agent has finished, with these words.
    End(Outcome, String),
}

/// An agent waits for permission.
#[derive(Debug, PartialEq)]
pub struct Question {
    /// All of these must be allowed. One patch may touch several files.
    pub uses: Vec<ToolUse>,
    /// The message that asked.
    request: Value,
}

/// A tool and its arguments, by Claude Code's names for them.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolUse {
    /// Such as `Bash`.
    pub tool: String,
    /// Such as `{"command": "ls"}`.
    pub input: Value,
}

/// How an agent's turn ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// It succeeded.
    Done,
    /// Its account has no more room for now.
    UsageLimit,
    /// Its login was refused.
    LoggedOut,
    /// It could not take up the earlier session.
    NotResumed,
    /// Anything else.
    Error,
}

/// The state of one exchange.
pub struct Dialogue {
    adapter: Box<dyn Adapter>,
    out: Outbox,
}

trait Adapter {
    fn open(&mut self, out: &mut Outbox);
    fn hear(&mut self, message: &Value, out: &mut Outbox);
    fn answer(&mut self, question: &Question, decision: Result<(), String>, out: &mut Outbox);
}

/// What all adapters share.
struct Outbox {
    opening: Opening,
    cues: VecDeque<Cue>,
    tally: Tally,
    /// The agent's latest message, which is its answer if no other follows.
    last_words: String,
}

impl Protocol {
    /// Whether its agents say what they have spent while they run.
    pub fn reports_cost(self) -> bool {
        self == Self::StreamJson
    }
}

impl Launch {
    /// The arguments that go after [`Self::args`] for this opening.
    pub fn args_for(&self, opening: &Opening) -> Option<String> {
        let session = opening.resume.as_ref().filter(|_| self.protocol == Protocol::StreamJson);
        session.map(|session| format!("--resume={session}"))
    }
}

impl Dialogue {
    /// Begins with an agent that was just started.
    pub fn open(launch: &Launch, opening: Opening) -> Self {
        let mut adapter: Box<dyn Adapter> = match launch.protocol {
            Protocol::StreamJson => Box::new(stream_json::StreamJson::default()),
            Protocol::AppServer => Box::new(app_server::AppServer::new(launch)),
            Protocol::Acp => Box::new(acp::Acp::new(launch)),
        };
        let cues = [Cue::Record(Happening::Prompt { text: opening.prompt.clone() })].into();
        let (tally, last_words) = (Tally::new(launch.prices), String::new());
        let mut out = Outbox { opening, cues, tally, last_words };
        adapter.open(&mut out);
        Self { adapter, out }
    }

    /// Takes a line of its standard output. Returns whether that was a message of the protocol.
    pub fn hear(&mut self, line: &[u8]) -> bool {
        let message = serde_json::from_slice(line).ok().filter(Value::is_object);
        message.map(|message| self.adapter.hear(&message, &mut self.out)).is_some()
    }

    /// Takes the decision on a question. A refusal holds the words for the agent.
    pub fn answer(&mut self, question: Question, decision: Result<(), String>) {
        self.adapter.answer(&question, decision, &mut self.out);
    }

    /// The next thing to do, if there is one before the next line or decision.
    pub fn next_cue(&mut self) -> Option<Cue> {
        self.out.cues.pop_front()
    }
}

impl Outbox {
    fn send(&mut self, message: Value) {
        self.cues.push_back(Cue::Send(message));
    }

    fn record(&mut self, happening: Happening) {
        self.cues.push_back(Cue::Record(happening));
    }

    fn say(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.last_words = text.into();
            self.record(Happening::Message { text: text.into() });
        }
    }

    fn call(&mut self, id: &Value, ToolUse { tool, input }: ToolUse) {
        self.record(Happening::ToolCall { id: text(id).into(), tool, input });
    }

    fn result(&mut self, id: &Value, answer: String, failed: bool) {
        self.record(Happening::ToolResult { id: text(id).into(), text: answer, failed });
    }

    fn ask(&mut self, request: &Value, uses: Vec<ToolUse>) {
        self.cues.push_back(Cue::Ask(Question { uses, request: request.clone() }));
    }

    /// Changes the tally, and records it if it is different then.
    fn count(&mut self, change: impl FnOnce(&mut Tally)) {
        let before = self.tally.usage();
        change(&mut self.tally);
        if self.tally.usage() != before {
            self.record(self.tally.usage());
        }
    }

    fn done(&mut self) {
        self.end(Outcome::Done, self.last_words.clone());
    }

    fn end(&mut self, outcome: Outcome, words: impl Into<String>) {
        self.cues.push_back(Cue::End(outcome, words.into()));
    }
}

impl Outcome {
    /// What a failure with this HTTP status from the model's API is.
    fn of_status(status: Option<i64>) -> Self {
        match status {
            Some(401) => Self::LoggedOut,
            Some(402 | 429) => Self::UsageLimit,
            _ => Self::Error,
        }
    }
}

impl ToolUse {
    fn new(tool: impl Into<String>, input: Value) -> Self {
        Self { tool: tool.into(), input }
    }

    fn mcp(server: &Value, tool: &Value, input: &Value) -> Self {
        Self::new(format!("mcp__{}__{}", text(server), text(tool)), input.clone())
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

/// The text in a string, or in a list of content blocks.
fn prose(content: &Value) -> String {
    let blocks =
        items(content).filter_map(|it| it["text"].as_str().or(it["content"]["text"].as_str()));
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests;
