//! One adapter for each coding agent: how it is started, how it is logged in, what its output
//! means, and how its own settings are connected to a node.
//!
//! Adapters start no process. They describe one, and then turn its lines into [`Reaction`]s.

pub mod claude;
pub mod connect;
mod happening;
pub mod hook;
mod vendor;

use std::{collections::BTreeMap, path::PathBuf};

use serde::Deserialize;

pub use self::{happening::Happening, vendor::Vendor};

/// The agents that a job can name.
pub const NAMES: [&str; 1] = [claude::NAME];

/// A `[providers.NAME]` table of the node's configuration. Without one, the user's own install and login are used.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The program, if it is not on the daemon's `PATH`.
    pub command: Option<PathBuf>,
    /// The vendor's configuration folder, which holds the login.
    pub home: Option<PathBuf>,
    /// Variables for the agent, such as an API key and a base URL.
    pub env: BTreeMap<String, String>,
}

/// How to start an agent.
#[derive(Debug, Clone)]
pub struct Launch {
    /// The program, with symbolic links resolved.
    pub program: PathBuf,
    /// Its arguments.
    pub args: Vec<String>,
    /// What to add to its environment.
    pub env: BTreeMap<String, String>,
    /// The variable that tells it where its configuration folder is.
    pub home_variable: &'static str,
    /// The file in the user's own configuration folder that it logs in with, and may refresh.
    pub login_file: Option<PathBuf>,
    /// Where the login file belongs, below the folder that `home_variable` names. Empty but for Gemini.
    pub login_folder: &'static str,
    /// The hosts and ports that its model and the refreshing of its login need.
    pub hosts: Vec<(String, u16)>,
    /// Settings files and their text, by their path below the folder that `home_variable` names.
    /// The conversation writes them itself, from inside the sandbox.
    pub files: Vec<(String, String)>,
}

/// What follows from one line of an agent's output.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Reaction {
    /// Text for the job's output.
    pub show: String,
    /// A line to send back.
    pub reply: Option<String>,
    /// The agent's last words, once it has finished: as an error if it did not succeed.
    pub verdict: Option<Result<String, String>>,
}

/// Why an agent cannot run on this machine.
#[derive(Debug, thiserror::Error)]
pub enum Unavailable {
    /// No adapter has the name.
    #[error("this machine's release has no provider `{0}`; upgrade `agents` there")]
    Unknown(String),
    /// The program was not found.
    #[error(
        "`{0}` is not installed on this machine, or not on the daemon's PATH; install it, or set `providers.{0}.command` in config.toml"
    )]
    NotInstalled(&'static str),
    /// No login was found.
    #[error(
        "`{0}` is not logged in on this machine; run `{0}` there and log in, or set `providers.{0}.env` in config.toml"
    )]
    LoggedOut(&'static str),
}
