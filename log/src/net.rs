//! Carries sync sessions, blobs and signals over iroh, for nodes and relays alike.
//!
//! A connection's first stream opens with a [`Hello`] and then carries [`Frame`]s both ways. Each
//! blob travels on a stream of its own, so that a large one delays no entry.

mod endpoint;
mod hello;
mod link;
mod ticket;
mod transfer;
mod visit;
mod wire;

pub use iroh::{Endpoint, EndpointId, RelayUrl, endpoint::Connection};

pub use self::{
    endpoint::{Binding, PeerAddress, dial, probe},
    hello::{Greeted, Hello},
    link::{Demand, Frame, Host, Link},
    ticket::{Pass, RelayTicket},
    transfer::{Reply as BlobReply, Request as BlobRequest},
    visit::Visit,
    wire::{Channel, Receiver, Sender},
};
use crate::{LogError, sync::SyncError};

/// The protocol's name and version, as QUIC negotiates it.
pub const ALPN: &[u8] = b"agents/sync/1";

/// Why a connection could not be made or went no further.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NetError {
    /// The other end answered, and said no.
    #[error("{0}")]
    Refused(String),
    /// This end said no.
    #[error("{0}")]
    Rejected(String),
    /// The other end cannot be reached, or no longer.
    #[error("{0}")]
    Unreachable(String),
    /// One end found damage in its log, and has read it anew. A new connection can follow at once.
    #[error("a damaged log was repaired")]
    Repaired,
}

impl NetError {
    fn lost(error: impl std::fmt::Display) -> Self {
        Self::Unreachable(error.to_string())
    }

    fn rejected(error: impl std::fmt::Display) -> Self {
        Self::Rejected(error.to_string())
    }
}

impl From<SyncError> for NetError {
    fn from(error: SyncError) -> Self {
        match error {
            SyncError::Reloaded | SyncError::Log(LogError::Damaged) => Self::Repaired,
            error => Self::rejected(error),
        }
    }
}
