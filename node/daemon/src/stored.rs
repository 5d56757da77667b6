//! The small files of a home. Each is a line that names its kind and version, then postcard, then a checksum.

use std::{collections::BTreeMap, path::Path};

use agents_api::{Failure, Hint, Home, Result};
use agents_log::{
    Position, files,
    net::{PeerAddress, RelayTicket},
    trust::Person,
};
use agents_shared::{Digest, EntryId, LockedKey, Millis, PublicKey, SecretKey, SpaceId, codec};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

const VERSION: u32 = 1;

/// The content of one file.
pub trait Stored: Serialize + DeserializeOwned {
    /// What the first line calls it.
    const KIND: &'static str;
    /// What to do if it is damaged.
    const REMEDY: &'static str;

    /// Where it is.
    fn path(home: &Home) -> std::path::PathBuf;

    /// Reads it, if it exists.
    fn load(home: &Home) -> Result<Option<Self>> {
        let path = Self::path(home);
        files::read_if_present(&path)?.map(|bytes| Self::from_bytes(&bytes, &path)).transpose()
    }

    /// Replaces it, durably.
    fn save(&self, home: &Home) -> Result<()> {
        files::write(&Self::path(home), &self.to_bytes())
            .hint("check that the disk has room and can be written to")
    }

    /// The file's bytes.
    fn to_bytes(&self) -> Vec<u8> {
        let content = codec::encode(self);
        [format!("agents {} {VERSION}\n", Self::KIND).as_bytes(), &content, &checksum(&content)]
            .concat()
    }

    /// Undoes [`Self::to_bytes`]. `path` is for the error.
    fn from_bytes(bytes: &[u8], path: &Path) -> Result<Self> {
        let damaged = || Failure::new(format!("{} is damaged", path.display()), Self::REMEDY);
        let (line, rest) =
            bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').ok_or_else(damaged)? + 1);
        let version = String::from_utf8_lossy(line)
            .trim()
            .strip_prefix(&format!("agents {} ", Self::KIND))
            .and_then(|v| v.parse().ok());
        match (version, rest.split_last_chunk()) {
            (Some(VERSION), Some((content, sum))) if *sum == checksum(content) => {
                codec::decode(content).map_err(|_| damaged())
            }
            (Some(version), _) if version > VERSION => {
                let message = format!(
                    "{} has format version {version}, which is newer than this release",
                    path.display()
                );
                Err(Failure::new(message, "upgrade `agents` on this machine; nothing was changed"))
            }
            _ => Err(damaged()),
        }
    }
}

fn checksum(content: &[u8]) -> [u8; 32] {
    Digest::derive("agents stored file v1", content).0
}

/// Who this node is. It is written last when a home is set up, and never again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Membership {
    /// What it calls itself.
    pub name: String,
    /// Its keys derive from this.
    pub seed: SecretKey,
    /// Its space.
    pub space: SpaceId,
    /// The one person whom it obeys.
    pub owner: Person,
}

impl Membership {
    /// Reads that of a home that must have one.
    pub fn of(home: &Home) -> Result<Self> {
        Self::load(home)?.ok_or_else(|| {
            Failure::new("this machine is not set up", "run `agents node enable --name NAME`")
        })
    }
}

impl Stored for Membership {
    const KIND: &'static str = "identity";
    const REMEDY: &'static str = "move the home aside, then join again with `agents node enable --join`, or run `agents restore`";

    fn path(home: &Home) -> std::path::PathBuf {
        home.identity()
    }
}

impl Stored for LockedKey {
    const KIND: &'static str = "approver";
    const REMEDY: &'static str =
        "make a new one with the recovery code: `agents owner add-approver`";

    fn path(home: &Home) -> std::path::PathBuf {
        home.approver()
    }
}

/// Whom this node syncs with, and what it remembers of them.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contacts {
    /// The relays that the user added.
    pub relays: Vec<RelayTicket>,
    /// The machine that invited this one, for as long as the log does not say where it is.
    pub inviter: Option<(PublicKey, PeerAddress)>,
    /// Whether syncing is switched off.
    pub paused: bool,
    /// The UDP port that peers know this node by.
    pub port: u16,
    /// When each machine was last connected.
    pub last_seen: BTreeMap<PublicKey, Millis>,
    /// How much each relay has confirmed, by its address, and under the empty address the best peer.
    pub confirmed: BTreeMap<String, Confirmed>,
}

/// How far into this node's log another replica is known to hold everything.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confirmed {
    /// The position up to which it has the entries.
    pub entries: Position,
    /// The entry before that position, which shows whether positions still mean the same.
    pub last: EntryId,
    /// The position up to which it has the blobs that this node holds.
    pub blobs: Position,
}

impl Stored for Contacts {
    const KIND: &'static str = "contacts";
    const REMEDY: &'static str =
        "remove it, then add your relays again with `agents node relay add TICKET`";

    fn path(home: &Home) -> std::path::PathBuf {
        home.contacts()
    }
}
