//! The first frame of a connection: who is calling, about which space.
//!
//! Endpoints have keys of their own, so no member key is ever used in TLS. The caller signs both
//! endpoint keys, which ties its member key to this one pair. It knows whom it called from the relay
//! ticket or from the log.

use std::time::Duration;

use agents_shared::{Domain, PublicKey, Signature, SigningKey, SpaceId, codec};
use iroh::{EndpointId, endpoint::Connection};
use serde::{Deserialize, Serialize};

use super::{Channel, NetError, Pass};

const TIMEOUT: Duration = Duration::from_secs(15);

/// A caller's claim.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    /// The space to sync.
    pub space: SpaceId,
    /// A node or a root.
    pub key: PublicKey,
    signature: Signature,
    /// What a relay asks for.
    pub pass: Option<Pass>,
}

/// A caller that has proved its key, and awaits [`Greeted::welcome`].
pub struct Greeted {
    /// What it said.
    pub hello: Hello,
    channel: Channel,
}

impl Hello {
    /// A claim that holds from `caller` to `called` only.
    pub fn new(
        space: SpaceId,
        key: &SigningKey,
        pass: Option<Pass>,
        caller: EndpointId,
        called: EndpointId,
    ) -> Self {
        let signature = key.sign(Domain::Link, &codec::encode(&(space, caller, called)));
        Self { space, key: key.public(), signature, pass }
    }

    /// Sends it, and waits to be let in.
    pub async fn say(&self, connection: &Connection) -> Result<Channel, NetError> {
        in_time(async {
            let mut channel = Channel::open(connection).await?;
            channel.sender.send(self).await?;
            channel.receiver.receive::<()>().await?;
            Ok(channel)
        })
        .await
    }
}

impl Greeted {
    /// Waits for the hello on a connection that the endpoint `called` accepted.
    pub async fn by(connection: &Connection, called: EndpointId) -> Result<Self, NetError> {
        in_time(async {
            let mut channel = Channel::accept(connection).await?;
            let hello: Hello = channel.receiver.receive().await?;
            let signed = codec::encode(&(hello.space, connection.remote_id(), called));
            hello
                .key
                .verify(Domain::Link, &signed, &hello.signature)
                .map_err(NetError::rejected)?;
            Ok(Self { hello, channel })
        })
        .await
    }

    /// Lets the caller in.
    pub async fn welcome(mut self) -> Result<Channel, NetError> {
        self.channel.sender.send(&()).await?;
        Ok(self.channel)
    }
}

async fn in_time<T>(step: impl Future<Output = Result<T, NetError>>) -> Result<T, NetError> {
    tokio::time::timeout(TIMEOUT, step).await.map_err(|_| NetError::lost("no answer"))?
}
