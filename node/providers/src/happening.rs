//! What an agent says and does, in the same words for every agent.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One line of a job's transcript.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Happening {
    /// The agent has begun or resumed a conversation.
    Session {
        /// Its own id for it.
        id: String,
    },
    /// It was asked something.
    Prompt {
        /// What.
        text: String,
    },
    /// It says something.
    Message {
        /// What.
        text: String,
    },
    /// It uses a tool.
    ToolCall {
        /// Ties it to its result.
        id: String,
        /// The tool.
        tool: String,
        /// Its arguments.
        input: Value,
    },
    /// A tool has answered.
    ToolResult {
        /// From the call.
        id: String,
        /// The answer.
        text: String,
        /// Whether it is an error.
        failed: bool,
    },
    /// What this attempt has used so far, in all.
    Usage {
        /// Calls to the model.
        turns: u32,
        /// Tokens sent, cached ones included.
        input_tokens: u64,
        /// Those among them that came from a cache.
        cached_tokens: u64,
        /// Tokens received.
        output_tokens: u64,
        /// In US dollars, if it is known.
        cost_usd: Option<f64>,
    },
    /// Something else worth knowing, from the agent or from the node.
    Notice {
        /// What.
        text: String,
    },
}
