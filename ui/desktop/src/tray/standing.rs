//! The node's state in a word.

use std::fmt;

use agents_api::{Home, console::SyncState};

#[derive(Clone, Copy)]
pub(super) enum Standing {
    NotSetUp,
    Disabled,
    Stopped,
    Running(SyncState),
}

impl Standing {
    pub(super) fn without_daemon(home: &Home) -> Self {
        match (home.identity().exists(), home.disabled().exists()) {
            (false, _) => Self::NotSetUp,
            (true, true) => Self::Disabled,
            (true, false) => Self::Stopped,
        }
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NotSetUp => "Not set up",
            Self::Disabled => "Disabled",
            Self::Stopped => "Stopped",
            Self::Running(SyncState::Synced) => "Synced",
            Self::Running(SyncState::Syncing) => "Syncing",
            Self::Running(SyncState::Offline) => "Offline",
            Self::Running(SyncState::Paused) => "Paused",
            Self::Running(SyncState::Alone) => "Local only",
            Self::Running(SyncState::Revoked) => "Revoked",
        })
    }
}
