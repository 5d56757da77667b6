//! What a node says about itself. The roster holds keys only, so names live here, sealed.

use std::net::SocketAddr;

use agents_shared::{Digest, Incarnation, limits};
use serde::{Deserialize, Serialize};

/// A node's description. Only the node itself can write it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    /// Higher than any that the node had seen of itself. The highest wins.
    pub serial: u64,
    /// What people call it.
    pub name: String,
    /// What a job for it must name.
    pub incarnation: Incarnation,
    /// The key of the endpoint on which it accepts other nodes, unless it accepts none.
    pub endpoint: Option<Digest>,
    /// Where that endpoint listens.
    pub sockets: Vec<SocketAddr>,
}

impl Machine {
    /// The most sockets that a description may list.
    pub const SOCKETS: usize = 16;

    pub(crate) fn is_well_formed(&self) -> bool {
        is_name(&self.name) && self.sockets.len() <= Self::SOCKETS
    }
}

/// Whether `name` is one word that can be typed as an argument.
pub fn is_name(name: &str) -> bool {
    name.len() <= limits::NAME
        && name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'))
}
