//! Where a node keeps its state. `docs/storage.md` describes each file.

use std::path::PathBuf;

use agents_shared::SpaceId;
use etcetera::BaseStrategy;

use crate::{Hint, Result};

/// The folders of one node.
#[derive(Debug, Clone)]
pub struct Home {
    /// Keys, logs and jobs.
    pub data: PathBuf,
    /// What the user edits.
    pub config: PathBuf,
}

impl Home {
    /// The variable that names a folder for all of a node's state.
    pub const VARIABLE: &str = "AGENTS_HOME";

    /// The folder that [`Self::VARIABLE`] names, or else the XDG folders.
    pub fn locate() -> Result<Self> {
        if let Some(dir) = std::env::var_os(Self::VARIABLE).filter(|dir| !dir.is_empty()) {
            return Ok(Self::at(std::path::absolute(dir)?));
        }
        let xdg = etcetera::base_strategy::Xdg::new()
            .hint("set AGENTS_HOME to a folder for this machine's state")?;
        Ok(Self { data: xdg.data_dir().join("agents"), config: xdg.config_dir().join("agents") })
    }

    /// A home that is all in one folder.
    pub fn at(dir: PathBuf) -> Self {
        Self { config: dir.clone(), data: dir }
    }

    /// What must stand before `agents` in a shell that knows nothing of this home.
    pub fn prefix(&self) -> String {
        let dir = self.data.to_string_lossy();
        let quoted = shlex::try_quote(&dir).ok().filter(|_| self.data == self.config);
        quoted.map(|dir| format!("{}={dir} ", Self::VARIABLE)).unwrap_or_default()
    }

    /// The node's key and the space that it belongs to. A home is enabled once this exists.
    pub fn identity(&self) -> PathBuf {
        self.data.join("identity")
    }

    /// The locked approver key, on a machine that has one.
    pub fn approver(&self) -> PathBuf {
        self.data.join("approver")
    }

    /// Relays, and what is remembered of peers.
    pub fn contacts(&self) -> PathBuf {
        self.data.join("contacts")
    }

    /// The jobs that this home has taken.
    pub fn taken(&self) -> PathBuf {
        self.data.join("taken")
    }

    /// The reminders and briefs that have been given.
    pub fn notified(&self) -> PathBuf {
        self.data.join("notified")
    }

    /// While it exists, no command starts the daemon on demand.
    pub fn disabled(&self) -> PathBuf {
        self.data.join("disabled")
    }

    /// Locked by the one process that may touch the log.
    pub fn lock(&self) -> PathBuf {
        self.data.join("daemon.lock")
    }

    /// Where a daemon in the background reports.
    pub fn daemon_log(&self) -> PathBuf {
        self.data.join("daemon.log")
    }

    /// The team members that have joined on this machine.
    pub fn seats(&self) -> PathBuf {
        self.data.join("seats")
    }

    /// The delivery modes that were chosen on this machine.
    pub fn delivery(&self) -> PathBuf {
        self.data.join("delivery")
    }

    /// The console's address, and the browsers that were let in.
    pub fn console(&self) -> PathBuf {
        self.data.join("console")
    }

    /// What was typed in an editor and could not be saved.
    pub fn drafts(&self) -> PathBuf {
        self.data.join("drafts")
    }

    /// A space's log, blobs and view.
    pub fn space(&self, space: &SpaceId) -> PathBuf {
        self.data.join("spaces").join(space.to_string())
    }

    /// The user's settings.
    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    /// The published snapshot that the config folder follows.
    pub fn applied(&self) -> PathBuf {
        self.data.join("applied")
    }

    /// Local edits to the config that made way for the published files.
    pub fn discarded(&self) -> PathBuf {
        self.config.join("discarded")
    }

    /// The MCP gateway's sockets, caches and logs.
    pub fn gateway(&self) -> PathBuf {
        self.data.join("gateway")
    }

    /// The daemon's socket.
    pub fn socket(&self) -> PathBuf {
        self.data.join("daemon.sock")
    }
}
