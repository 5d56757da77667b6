//! The console: getting into it, and what keeps its page current.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

crate::operations! {
    "console.open": Open => Link, for Cli;
    "console.close": Close => (), for Cli;
    "console.greet": Greet => Greeting, for Console;
    "console.pulse": AwaitPulse => Pulse, for Cli, Console;
}

/// Serves the console, from now on also after a restart, and makes a link to it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Open {
    /// The port to serve on. Another than before signs every browser out.
    pub port: Option<u16>,
}

/// Signs every browser out, and stops serving.
#[derive(Debug, Serialize, Deserialize)]
pub struct Close {}

/// A way into the console.
#[derive(Debug, Serialize, Deserialize)]
pub struct Link {
    /// It works once, within a few minutes.
    pub url: String,
}

/// What a page asks first.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Greet {}

/// Whether there is a node behind the page.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "stage", rename_all = "lowercase")]
pub enum Greeting {
    /// There is.
    Ready,
    /// This machine is not set up. Nothing works but this greeting, and the errands that set it up.
    Fresh {
        /// A name to suggest for it.
        name: String,
    },
    /// It has been set up meanwhile, and its console is elsewhere. This is said once.
    Moved {
        /// A link to it.
        url: String,
    },
}

/// Returns the pulse as soon as it is another than the caller has, or after half a minute.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct AwaitPulse {
    /// The last [`Pulse::beat`] that the caller has.
    pub seen: Option<String>,
}

/// The node at a glance.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Pulse {
    /// Changes with the log, and with all that follows.
    pub beat: String,
    /// A hash of the page's files. A page that has seen another is out of date.
    pub bundle: String,
    /// What must stand before `agents` in a command for this node.
    pub prefix: String,
    /// This machine.
    pub name: String,
    /// Whether it holds an approver key.
    pub approves: bool,
    /// Whether the others have what it has.
    pub state: SyncState,
    /// The entries that no relay has confirmed; without a relay, no peer.
    pub unsynced: usize,
    /// The ids of the tasks, notes, messages and jobs that the latest of those are about.
    pub unsynced_subjects: Vec<String>,
    /// The other machines that can be reached.
    pub online: Vec<String>,
    /// Proposals, requests and conflicts.
    pub waiting: usize,
    /// The messages that people have yet to read.
    pub unread: u64,
}

/// How a node stands with the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SyncState {
    /// All that it has is confirmed.
    Synced,
    /// It is connected, and something is not confirmed yet.
    Syncing,
    /// It reaches no relay and no peer.
    Offline,
    /// Syncing is switched off.
    Paused,
    /// It has no relay, and has never met another machine.
    Alone,
    /// It was cut off.
    Revoked,
}
