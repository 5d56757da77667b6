//! Frames on a QUIC stream: a 32-bit big-endian length, then that many bytes of postcard.

use agents_shared::{codec, limits, text};
use iroh::endpoint::{Connection, ConnectionError, RecvStream, SendStream, VarInt};
use serde::{Serialize, de::DeserializeOwned};
use tokio::io::AsyncReadExt;

use super::NetError;

/// The QUIC error code of a close whose reason is meant for a person.
const REFUSAL: VarInt = VarInt::from_u32(1);
/// That of a close with [`NetError::Repaired`].
pub(super) const REPAIR: VarInt = VarInt::from_u32(2);
const REASON_TIME: std::time::Duration = std::time::Duration::from_secs(2);

/// Both directions of one stream.
pub struct Channel {
    /// The way out.
    pub sender: Sender,
    /// The way in.
    pub receiver: Receiver,
}

/// The sending half of a [`Channel`].
pub struct Sender {
    pub(super) stream: SendStream,
    pub(super) connection: Connection,
}

/// The receiving half of a [`Channel`].
pub struct Receiver {
    pub(super) stream: RecvStream,
    connection: Connection,
}

impl Channel {
    /// Opens a stream.
    pub async fn open(connection: &Connection) -> Result<Self, NetError> {
        Ok(Self::over(
            connection,
            connection.open_bi().await.map_err(|error| explain(connection, error))?,
        ))
    }

    /// Waits for the other end to open one.
    pub async fn accept(connection: &Connection) -> Result<Self, NetError> {
        Ok(Self::over(
            connection,
            connection.accept_bi().await.map_err(|error| explain(connection, error))?,
        ))
    }

    /// Closes the whole connection. The other end gets `reason` as [`NetError::Refused`].
    pub fn refuse(connection: &Connection, reason: &str) {
        connection.close(REFUSAL, reason.as_bytes());
    }

    fn over(connection: &Connection, (send, receive): (SendStream, RecvStream)) -> Self {
        Self {
            sender: Sender { stream: send, connection: connection.clone() },
            receiver: Receiver { stream: receive, connection: connection.clone() },
        }
    }
}

impl Sender {
    /// Sends one frame.
    pub async fn send(&mut self, frame: &impl Serialize) -> Result<(), NetError> {
        let mut bytes = Vec::new();
        append_frame(&mut bytes, frame);
        self.send_raw(&bytes).await
    }

    pub(super) async fn send_raw(&mut self, bytes: &[u8]) -> Result<(), NetError> {
        self.stream.write_all(bytes).await.map_err(|error| explain(&self.connection, error))
    }
}

impl Receiver {
    /// Receives one frame of a handshake or a request. These are small, and may come from anyone.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> Result<T, NetError> {
        self.receive_up_to(64 << 10).await
    }

    pub(super) async fn receive_large<T: DeserializeOwned>(&mut self) -> Result<T, NetError> {
        self.receive_up_to(limits::FRAME).await
    }

    /// Receives at least one byte.
    pub(super) async fn receive_raw(&mut self, buffer: &mut [u8]) -> Result<usize, NetError> {
        let count =
            self.stream.read(buffer).await.map_err(|error| explain(&self.connection, error))?;
        count.ok_or_else(|| NetError::lost("the transfer ended early"))
    }

    async fn receive_up_to<T: DeserializeOwned>(&mut self, limit: usize) -> Result<T, NetError> {
        let length = match self.stream.read_u32().await {
            Ok(length) => length as usize,
            Err(error) => {
                // A refusal ends the stream and closes the connection, and either may arrive first.
                let _ = tokio::time::timeout(REASON_TIME, self.connection.closed()).await;
                return Err(explain(&self.connection, error));
            }
        };
        if length > limit {
            return Err(NetError::Rejected(format!(
                "a frame of {length} bytes is over the limit of {limit}"
            )));
        }
        let mut bytes = vec![0; length];
        self.stream
            .read_exact(&mut bytes)
            .await
            .map_err(|error| explain(&self.connection, error))?;
        codec::decode(&bytes).map_err(|_| NetError::rejected("a frame is malformed"))
    }
}

pub(super) fn append_frame(bytes: &mut Vec<u8>, frame: &impl Serialize) {
    let frame = codec::encode(frame);
    bytes.extend((frame.len() as u32).to_be_bytes());
    bytes.extend(frame);
}

/// A stream's error says only that the connection is gone; the connection knows why.
fn explain(connection: &Connection, error: impl std::fmt::Display) -> NetError {
    match connection.close_reason() {
        Some(ConnectionError::ApplicationClosed(close)) if close.error_code == REFUSAL => {
            NetError::Refused(text::line(&String::from_utf8_lossy(&close.reason)))
        }
        Some(ConnectionError::ApplicationClosed(close)) if close.error_code == REPAIR => {
            NetError::Repaired
        }
        Some(ConnectionError::ApplicationClosed(_)) => {
            NetError::lost("the other end closed the connection")
        }
        Some(reason) => NetError::lost(reason),
        None => NetError::lost(error),
    }
}
