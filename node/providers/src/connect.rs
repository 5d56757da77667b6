//! Puts `agents` into an agent's own settings, and takes it out again.
//!
//! A connection is a list of parts (`parts`), which differs by vendor (`wiring`). Parts are added to,
//! or removed from, copies of the files in memory (`files`), so nothing is written until all has
//! worked. Removal needs no record, and copes with whatever else has changed since. What it cannot
//! know, such as whether an empty table was there before, is kept aside (`memo`).

mod connection;
mod files;
mod guidance;
mod json;
mod memo;
mod parts;
mod skill;
mod syntax;
mod toml;
mod trust;
mod wiring;

use std::{
    io,
    path::{Path, PathBuf},
};

use serde::Serialize;
use strum::VariantArray;

pub use self::{connection::Connection, trust::trusted_hash, wiring::CODEX_PASSES_ON};
use self::{
    files::Files,
    memo::Memos,
    parts::{Kind, Part},
};
use crate::Vendor;

/// The name of the MCP server in an agent's settings.
const SERVER: &str = "agents";

/// What agents get connected to.
#[derive(Debug)]
pub struct Connector {
    /// The absolute path of the `agents` program.
    pub program: String,
    /// Variables that it must be started with.
    pub env: Vec<(&'static str, String)>,
    /// The user's home folder.
    pub user_home: PathBuf,
    /// The file for what is kept aside.
    pub memos: PathBuf,
}

/// How far an agent is connected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// Its settings hold nothing of ours.
    Disconnected,
    /// A part is missing, or names another program or node.
    Outdated,
    /// Connecting would change nothing.
    Connected,
}

/// What was done to one file.
#[derive(Debug, Serialize)]
pub struct Change {
    /// The file, with links resolved.
    pub file: PathBuf,
    /// What became of it.
    pub action: Action,
    /// The parts of the connection that were added to it, or removed.
    pub parts: Vec<&'static str>,
}

/// What became of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    /// It was not there before.
    Created,
    /// Its content changed.
    Edited,
    /// It held nothing else.
    Removed,
}

/// Why a file cannot be changed.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", file.display())]
pub struct Error {
    /// The file.
    pub file: PathBuf,
    /// What is wrong with it.
    pub cause: Cause,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    /// It cannot be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Its content is not what the agent itself accepts.
    #[error("{0}")]
    Malformed(String),
    /// Our server's name is in use.
    #[error("another MCP server is already named `{SERVER}`")]
    NameTaken,
    /// It is marked as not to be written.
    #[error("the file is read-only")]
    ReadOnly,
    /// It was written between our reading and our writing.
    #[error("another program has just changed the file")]
    Raced,
}

impl Cause {
    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Io(_) | Self::ReadOnly => {
                "make it a file that you can read and write, in a folder that you can write to"
            }
            Self::Malformed(_) => "nothing was changed; correct the file and try again",
            Self::NameTaken => "nothing was changed; rename that server and try again",
            Self::Raced => "nothing was changed; try again",
        }
    }
}

type Result<T> = std::result::Result<T, Error>;

/// Names the file that an error is about.
fn about<C: Into<Cause>>(file: &Path) -> impl FnOnce(C) -> Error {
    move |cause| Error { file: file.to_owned(), cause: cause.into() }
}

impl Connector {
    /// Adds what is missing of the connection, and corrects what is outdated.
    pub fn connect(&self, vendor: Vendor) -> Result<Vec<Change>> {
        let (parts, mut files) = (self.parts(vendor)?, Files::default());
        let connected_before = self.without(&parts, Files::default())?;
        for part in &parts {
            part.add(self, &mut files)?;
        }
        let mut memos = Memos::load(&self.memos);
        for file in self.without(&parts, files.clone())?.iter() {
            if files.has_changed(&file.path) && !connected_before.has_changed(&file.path) {
                memos.remember(file);
            }
        }
        let staged = files.stage()?;
        memos.save()?;
        staged.commit()
    }

    /// Removes the connection.
    pub fn disconnect(&self, vendor: Vendor) -> Result<Vec<Change>> {
        let mut parts = self.parts(vendor)?;
        parts.retain(|part| !self.serves_another(vendor, part));
        let (mut files, mut memos) =
            (self.without(&parts, Files::default())?, Memos::load(&self.memos));
        let folders: Vec<_> = files.changed_mut().flat_map(|file| memos.restore(file)).collect();
        let changes = files.stage()?.commit()?;
        // One that has come to hold anything else stays.
        folders.iter().for_each(|folder| _ = std::fs::remove_dir(folder));
        memos.save()?;
        Ok(changes)
    }

    /// How far `vendor` is connected.
    pub fn state(&self, vendor: Vendor) -> Result<State> {
        let (mut parts, mut files) = (self.parts(vendor)?, Files::default());
        for part in &parts {
            part.add(self, &mut files)?;
        }
        parts.retain(|part| !matches!(part.kind, Kind::Guidance { .. } | Kind::Skill));
        Ok(if !files.any_changed() {
            State::Connected
        } else if self.without(&parts, Files::default())?.any_changed() {
            State::Outdated
        } else {
            State::Disconnected
        })
    }

    fn without(&self, parts: &[Part], mut files: Files) -> Result<Files> {
        parts.iter().try_for_each(|part| part.remove(self, &mut files))?;
        Ok(files)
    }

    /// People link the instruction files and skills of several agents to one.
    fn serves_another(&self, vendor: Vendor, part: &Part) -> bool {
        let Ok(file) = part.file.canonicalize() else { return false };
        let reads_it = |part: &Part| {
            matches!(part.kind, Kind::Guidance { read: true } | Kind::Skill)
                && part.file.canonicalize().is_ok_and(|theirs| theirs == file)
        };
        Vendor::VARIANTS.iter().filter(|other| **other != vendor).any(|other| {
            self.parts(*other).is_ok_and(|parts| parts.iter().any(reads_it))
                && self.state(*other).is_ok_and(|state| state != State::Disconnected)
        })
    }

    /// Whether `command` is this program, or a copy that was installed elsewhere.
    fn is_program(&self, command: &str) -> bool {
        command == self.program || Path::new(command).ends_with("agents")
    }
}
