//! Who makes a request, and from where.

use std::ffi::OsString;

use agents_shared::variable;
use serde::{Deserialize, Serialize};

/// An interface through which requests arrive. On the main socket it is the caller's own word: every
/// process there is the owner's, so it guards against mistakes and not against malice.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Caller {
    /// The `agents` command.
    #[default]
    Cli,
    /// An agent, through `agents mcp`.
    Mcp,
    /// The console's page. The daemon sees that for itself.
    Console,
    /// A job, through the socket that it has for its role. The daemon sees that for itself.
    Job,
}

/// What the daemon cannot see for itself.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// The interface.
    pub caller: Caller,
    /// The working directory, which decides the project.
    pub dir: Option<OsString>,
    /// The project that [`Self::PROJECT`] names, which outweighs the directory.
    pub project: Option<String>,
    /// The profile that [`variable::PROFILE`] names, which limits the secrets that open.
    pub profile: Option<String>,
    /// What an agent calls itself.
    pub agent: Option<String>,
}

impl Origin {
    /// The variable that names a project.
    pub const PROJECT: &str = "AGENTS_PROJECT";

    /// This process, as a command.
    pub fn here() -> Self {
        let [project, profile] = [Self::PROJECT, variable::PROFILE]
            .map(|variable| std::env::var(variable).ok().filter(|name| !name.is_empty()));
        let dir = std::env::current_dir().ok().map(Into::into);
        Self { dir, project, profile, ..Self::default() }
    }
}
