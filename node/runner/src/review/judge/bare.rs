//! Starts an agent as a bare model: one text on its input, one text back, and no tools.

use agents_providers::Launch;
use serde::Deserialize;

/// The agents whose tools can all be taken away. Gemini CLI then sends an empty list of functions,
/// which its API is reported to reject.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::review) enum Provider {
    Claude,
    Grok,
}

impl Provider {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Grok => "grok",
        }
    }

    /// Unless it has no lasting name for one.
    pub(super) fn small_model(self) -> Option<&'static str> {
        match self {
            Self::Claude => Some("haiku"),
            Self::Grok => None,
        }
    }

    /// Keeps the login and the endpoint of a launch for a job.
    pub(super) fn strip(self, launch: &mut Launch, model: Option<&str>, instructions: &str) {
        let (args, more) = match self {
            Self::Claude => (
                "--print --tools= --strict-mcp-config --disable-slash-commands --max-turns=1",
                format!("--system-prompt={instructions}"),
            ),
            // To Grok, an empty list means all tools.
            Self::Grok => (
                "--prompt-file=/dev/stdin --verbatim --no-subagents --deny=* --max-turns=1 \
                 --tools=read_file --disallowed-tools=read_file,search_tool,use_tool",
                format!("--system-prompt-override={instructions}"),
            ),
        };
        launch.args = args.split(' ').map(String::from).chain([more]).collect();
        launch.args.extend(model.map(|model| format!("--model={model}")));
    }
}
