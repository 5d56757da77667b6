//! What a relay's operator hands out: where the relay is, and a pass that admits one space.

use std::{fmt, str::FromStr};

use agents_shared::{
    Digest,
    armor::{self, ArmorError},
};
use iroh::{EndpointId, RelayUrl};
use serde::{Deserialize, Serialize};

const LABEL: &str = "agents-relay-";

/// A secret that a relay binds to the first space that shows it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pass(pub Digest);

impl Pass {
    /// What the relay stores in its place.
    pub fn hash(&self) -> Digest {
        Digest::derive("agents relay pass v1", &self.0.0)
    }
}

impl fmt::Debug for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Pass(..)")
    }
}

/// One ticket serves every machine of a space.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RelayTicket {
    /// Where it listens.
    pub url: RelayUrl,
    /// The key that it must prove to have.
    pub mailbox: EndpointId,
    /// What admits the space.
    pub pass: Pass,
}

impl fmt::Display for RelayTicket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&armor::encode(LABEL, self))
    }
}

impl FromStr for RelayTicket {
    type Err = ArmorError;

    fn from_str(text: &str) -> Result<Self, ArmorError> {
        armor::decode(LABEL, text)
    }
}
