//! What a process that holds a root or approver key needs. The daemon never sees such a key: it hands
//! out the context, and takes back a finished entry as it would from any peer.

use agents_log::{
    ErasureSecret,
    net::{PeerAddress, RelayTicket},
    trust::{Approver, Context, Person},
};
use agents_shared::{EntryId, PublicIdentity, PublicKey};
use serde::{Deserialize, Serialize};

crate::operations! {
    "roster.read": Read => Roster, for Cli;
    "roster.submit": Submit => (), for Cli;
    "roster.knows": Knows => bool, for Cli;
    "roster.introduce": Introduce => Introduction, for Cli;
    "roster.subject": FindSubject => Subject, for Cli;
}

/// Reads the owner's part of the roster.
#[derive(Debug, Serialize, Deserialize)]
pub struct Read {}

/// Adds a signed statement to the log.
#[derive(Debug, Serialize, Deserialize)]
pub struct Submit {
    /// The entry.
    pub entry: Vec<u8>,
}

/// Asks whether this node is a member under a roster that includes these statements.
#[derive(Debug, Serialize, Deserialize)]
pub struct Knows {
    /// The statements.
    pub heads: Vec<EntryId>,
}

/// Asks what a new machine needs in order to sync.
#[derive(Debug, Serialize, Deserialize)]
pub struct Introduce {}

/// Finds the task or job that an erasure would take.
#[derive(Debug, Serialize, Deserialize)]
pub struct FindSubject {
    /// The start of its id.
    pub id: String,
}

/// The owner's keys.
#[derive(Debug, Serialize, Deserialize)]
pub struct Roster {
    /// What the next statement builds on.
    pub context: Context,
    /// The owner.
    pub owner: Person,
    /// The owner's present root.
    pub root: PublicIdentity,
    /// This node.
    pub node: PublicKey,
    /// The owner's approvers.
    pub approvers: Vec<Approver>,
}

/// How a new machine reaches the others.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Introduction {
    /// The space's relays.
    pub relays: Vec<RelayTicket>,
    /// This node, if it accepts connections.
    pub inviter: Option<(PublicKey, PeerAddress)>,
}

/// Something that can be erased.
#[derive(Debug, Serialize, Deserialize)]
pub struct Subject {
    /// `task` or `job`.
    pub kind: String,
    /// Its whole id.
    pub id: String,
    /// What a person knows it by.
    pub title: String,
    /// What erases it: one secret, or one for each attempt at a job.
    pub secrets: Vec<ErasureSecret>,
}
