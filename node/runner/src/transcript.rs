//! What a job's agent says and does: kept whole as lines of JSON, and told in short in its output.

use std::cell::{Cell, RefCell};

use agents_crdt::job::Usage;
use agents_providers::Happening;
use agents_shared::{Millis, text};
use serde::Serialize;
use serde_json::Value;

use crate::output::Output;

/// Characters of a tool's argument or error that the output shows.
const GIST: usize = 400;

pub(crate) struct Transcript {
    file: Output,
    session: RefCell<Option<String>>,
    usage: Cell<Usage>,
    /// What the earlier prompts of this attempt used, if it had any.
    carried: Cell<Option<Usage>>,
    has_answer: Cell<bool>,
}

#[derive(Serialize)]
struct Line<'a> {
    at: Millis,
    #[serde(flatten)]
    happening: &'a Happening,
}

impl Transcript {
    pub(crate) fn new(file: Output) -> Self {
        let (session, usage, carried, has_answer) = Default::default();
        Self { file, session, usage, carried, has_answer }
    }

    /// `happening` is masked already.
    pub(crate) fn record(&self, happening: &Happening, output: &Output) {
        let in_all = self.with_carried(happening);
        let happening = in_all.as_ref().unwrap_or(happening);
        let line = serde_json::to_string(&Line { at: agents_log::now(), happening });
        self.file.append((line.expect("a happening's keys are strings") + "\n").as_bytes());
        output.append(tell(happening).unwrap_or_default().as_bytes());
        self.note(happening);
    }

    /// Takes up what an earlier run of the daemon recorded.
    pub(crate) fn recall(&self, lines: impl Iterator<Item = String>) {
        lines.filter_map(|line| serde_json::from_str(&line).ok()).for_each(|it| self.note(&it));
    }

    /// The agent's id for its conversation, once it has named one.
    pub(crate) fn session(&self) -> Option<String> {
        self.session.borrow().clone()
    }

    /// Whether the agent has said or done anything in this attempt.
    pub(crate) fn has_answer(&self) -> bool {
        self.has_answer.get()
    }

    pub(crate) fn usage(&self) -> Usage {
        self.usage.get()
    }

    /// Call it before a further prompt: an agent counts from nothing for each, and limits are for all.
    pub(crate) fn carry_usage(&self) {
        self.carried.set(Some(self.usage()));
    }

    fn with_carried(&self, happening: &Happening) -> Option<Happening> {
        let Happening::Usage { turns, input_tokens, cached_tokens, output_tokens, cost_usd } =
            *happening
        else {
            return None;
        };
        self.carried.get().map(|before| Happening::Usage {
            turns: turns.saturating_add(before.turns),
            input_tokens: input_tokens.saturating_add(before.input_tokens),
            cached_tokens: cached_tokens.saturating_add(before.cached_tokens),
            output_tokens: output_tokens.saturating_add(before.output_tokens),
            cost_usd: cost_usd.zip(before.cost).map(|(now, before)| now + before as f64 / 1e6),
        })
    }

    fn note(&self, happening: &Happening) {
        match *happening {
            Happening::Session { ref id } => _ = self.session.replace(Some(id.clone())),
            Happening::Message { .. } | Happening::ToolCall { .. } => self.has_answer.set(true),
            Happening::Usage { turns, input_tokens, cached_tokens, output_tokens, cost_usd } => {
                let cost = cost_usd.map(|dollars| (dollars * 1e6).round() as u64);
                self.usage.set(Usage { turns, input_tokens, cached_tokens, output_tokens, cost });
            }
            _ => {}
        }
    }
}

fn tell(happening: &Happening) -> Option<String> {
    Some(match happening {
        Happening::Message { text } => format!("{}\n", text.trim_end()),
        Happening::ToolCall { tool, input, .. } => {
            format!("> {tool} {}\n", text::excerpt(gist(input), GIST))
        }
        Happening::ToolResult { text, failed: true, .. } => {
            format!("! {}\n", text::excerpt(text, GIST))
        }
        Happening::Notice { text } => format!("[{text}]\n"),
        _ => return None,
    })
}

/// The one argument that says most about a tool call.
pub(crate) fn gist(input: &Value) -> &str {
    let telling = ["command", "file_path", "url", "query", "pattern", "description"];
    telling.iter().find_map(|key| input[key].as_str()).unwrap_or("")
}
