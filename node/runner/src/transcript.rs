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
        Self { file, session: RefCell::default(), usage: Cell::default(), has_answer: Cell::default() }
    }

    pub(crate) fn record(&self, happening: &Happening, output: &Output) {
        let line = serde_json::to_string(&Line { at: agents_log::now(), happening });
        self.file.write((line.expect("a happening's keys are strings") + "\n").as_bytes());
        output.write(tell(happening).unwrap_or_default().as_bytes());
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
