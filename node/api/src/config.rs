//! Publishing the owner's config, and how that stands on this machine. The files of a snapshot pass
//! between a command and the daemon as one file in a [`Scratch`](crate::Scratch) folder.

use std::path::PathBuf;

pub use agents_crdt::config::{Edition, Snapshot};
use agents_log::blob::Blob;
use agents_shared::{Digest, EntryId, Millis};
use serde::{Deserialize, Serialize};

use crate::Failure;

crate::operations! {
    "config.status": Inspect => Status, for Cli;
    "config.heads": Heads => Vec<Digest>, for Cli;
    "config.history": History => Vec<Listed>, for Cli;
    "config.save": Save => Edition, for Cli;
    "config.stage": Stage => Blob, for Cli;
    "config.publish": Publish => (), for Cli;
    "config.discard": Discard => Discarded, for Cli;
}

/// Applies what is due, and tells how the config folder then stands.
#[derive(Debug, Serialize, Deserialize)]
pub struct Inspect {}

/// Asks for the snapshots that the next one must supersede.
#[derive(Debug, Serialize, Deserialize)]
pub struct Heads {}

/// Lists the snapshots, newest first.
#[derive(Debug, Serialize, Deserialize)]
pub struct History {}

/// Writes a snapshot's files, encoded, to one file. They are fetched first if need be.
#[derive(Debug, Serialize, Deserialize)]
pub struct Save {
    /// The start of its id.
    pub id: String,
    /// Where to.
    pub file: PathBuf,
}

/// Stores encoded files for an edition to name. Nothing is sent anywhere until one does.
#[derive(Debug, Serialize, Deserialize)]
pub struct Stage {
    /// Where they are.
    pub file: PathBuf,
}

/// Adds a snapshot to the log, unless another has arrived that it does not supersede.
#[derive(Debug, Serialize, Deserialize)]
pub struct Publish {
    /// The snapshot.
    pub snapshot: Snapshot,
}

/// Moves local edits aside, and puts the published files in their place.
#[derive(Debug, Serialize, Deserialize)]
pub struct Discard {
    /// Files or folders within the config folder. None stands for all.
    pub paths: Vec<String>,
}

/// Whether the config folder follows what was published.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum State {
    /// Nothing was ever published.
    Unpublished,
    /// The latest snapshot is in the folder, but for local edits.
    Applied,
    /// Something has yet to arrive, or to be put right.
    Waiting,
    /// Several snapshots are the latest, and an approver must settle that.
    Forked,
    /// The signer of the snapshot that was applied has been revoked, and nothing has taken its place.
    Revoked,
}

/// The config on this machine.
#[derive(Debug, Serialize, Deserialize)]
pub struct Status {
    /// In a word.
    pub state: State,
    /// The snapshot that was applied last.
    pub applied: Option<Digest>,
    /// The latest snapshots that a present approver signed.
    pub heads: Vec<Digest>,
    /// Files that were changed, added or removed here since.
    pub edited: Vec<String>,
    /// Files that were changed both here and in a snapshot. They stay as they were here.
    pub conflicts: Vec<String>,
    /// What needs attention.
    pub problem: Option<Failure>,
}

/// A snapshot in the history.
#[derive(Debug, Serialize, Deserialize)]
pub struct Listed {
    /// Its id.
    pub id: Digest,
    /// The hash of its files.
    pub content: Digest,
    /// The snapshots whose place it took.
    pub supersedes: Vec<Digest>,
    /// Its publisher's words.
    pub note: String,
    /// The machine that posted it.
    pub node: String,
    /// By its signer's clock.
    pub signed_at: Millis,
    /// The latest statements that its signer knew.
    pub roster: Vec<EntryId>,
    /// Whether it is one of the latest.
    pub head: bool,
    /// Why it has no effect.
    pub ignored: Option<String>,
}

/// What became of local edits.
#[derive(Debug, Serialize, Deserialize)]
pub struct Discarded {
    /// The files that are now as published.
    pub paths: Vec<String>,
    /// The folder with what was there before, unless that was nothing.
    pub kept_in: Option<PathBuf>,
}
