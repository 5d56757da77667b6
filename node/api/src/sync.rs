//! Exchanging entries with relays, peers and files.

use std::path::PathBuf;

use agents_log::net::RelayTicket;
use agents_shared::Millis;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

crate::operations! {
    "sync.now": Now => Synced, for Cli, Console;
    "sync.pause": Pause => (), for Cli, Console;
    "sync.export": Export => Counts, for Cli;
    "sync.import": Import => Counts, for Cli;
    "sync.backup": Backup => Counts, for Cli;
    "relay.add": AddRelay => (), for Cli;
    "relay.remove": RemoveRelay => (), for Cli;
}

/// Returns once this node and its relays, or failing those its peers, hold the same entries and the
/// view shows them.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Now {
    /// When to give up, even if entries are still flowing.
    pub timeout: Option<Millis>,
}

/// Switches all connections off or on, until the next such request.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Pause {
    /// Off if true.
    pub paused: bool,
}

/// Writes a bundle.
#[derive(Debug, Serialize, Deserialize)]
pub struct Export {
    /// An absolute path.
    pub file: PathBuf,
}

/// Reads a bundle.
#[derive(Debug, Serialize, Deserialize)]
pub struct Import {
    /// An absolute path.
    pub file: PathBuf,
}

/// Writes a backup that only the recovery code opens.
#[derive(Debug, Serialize, Deserialize)]
pub struct Backup {
    /// An absolute path.
    pub file: PathBuf,
}

/// Adds a relay, or replaces the one at the same address.
#[derive(Debug, Serialize, Deserialize)]
pub struct AddRelay {
    /// Its ticket.
    pub ticket: RelayTicket,
}

/// Stops using a relay.
#[derive(Debug, Serialize, Deserialize)]
pub struct RemoveRelay {
    /// Its address.
    pub url: String,
}

/// Whom this node is level with.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Synced {
    /// Relays and machines.
    pub with: Vec<String>,
    /// The relays that it is not level with, and why.
    pub problems: Vec<String>,
}

/// How much was written, or was new.
#[derive(Debug, Serialize, Deserialize)]
pub struct Counts {
    /// Entries.
    pub entries: usize,
    /// Blobs.
    pub blobs: usize,
    /// Blobs that entries name and that this node does not hold.
    pub missing_blobs: usize,
}
