//! Notifications, for an app that shows them in place of `notify-send`.

use agents_shared::text;
use serde::{Deserialize, Serialize};

crate::operations! {
    "notice.collect": Collect => Vec<Notice>, for Cli;
}

/// In characters. A desktop shows no more, and an argument cannot be of any length.
const LONGEST_LINE: usize = 200;

/// Waits for the next notices, which then go nowhere else. There are none if the settings switch
/// them off or name a command.
#[derive(Debug, Serialize, Deserialize)]
pub struct Collect {}

/// What to show.
#[derive(Debug, Serialize, Deserialize)]
pub struct Notice {
    /// Always our own words, so it never looks like an option.
    pub heading: String,
    /// As they are in the log. Show [`Self::body`].
    pub lines: Vec<String>,
    /// Where there is more.
    pub view: View,
}

/// A view of the console.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
    /// Proposals, requests and conflicts.
    Waiting,
    /// The tasks.
    Tasks,
    /// The jobs.
    Jobs,
}

impl Notice {
    /// The lines, cut short and with control characters escaped.
    pub fn body(&self) -> String {
        let harmless = |line: &String| match line.char_indices().nth(LONGEST_LINE) {
            Some((end, _)) => text::line(&line[..end]) + "…",
            None => text::line(line),
        };
        Vec::from_iter(self.lines.iter().map(harmless)).join("\n")
    }

    /// The same for a desktop, which reads it as XML.
    pub fn escaped_body(&self) -> String {
        self.body().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    }
}
