//! Moves blobs over a link, one stream each, going on from wherever an earlier try stopped.
//!
//! A blob is stored only if an entry that counts names it, so a peer cannot fill the disk with
//! anything that the log does not account for.

use std::{
    io::{ErrorKind, Write},
    sync::Arc,
    time::Duration,
};

use agents_shared::{BlobId, text};
use serde::{Deserialize, Serialize};
use tokio::{
    io::{AsyncReadExt, AsyncSeekExt},
    task::{JoinSet, block_in_place},
};

use super::{Channel, Demand, Host, Link, NetError, Receiver, Sender};
use crate::{blob::Incoming, now};

const BUFFER: usize = 256 << 10;
/// How long a request waits for a blob that is not here. It is often just behind its entry.
const LINGER: Duration = Duration::from_secs(3);
const LOOK_AGAIN: Duration = Duration::from_millis(20);

/// The first frame on a blob's stream.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Asks for the bytes from this offset on.
    Get(BlobId, u64),
    /// Offers a blob.
    Put(BlobId),
}

/// What answers a [`Request`].
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// The bytes from this offset on follow, or are asked for.
    From(u64),
    /// The whole blob is durably stored.
    Stored,
    /// No, and why.
    Refused(String),
}

impl Link {
    /// Fetches a blob of `size` bytes from the peer.
    pub async fn download(&self, id: BlobId, size: u64) -> Result<(), NetError> {
        let Some(incoming) = self.turn_to_receive(id, size).await? else { return Ok(()) };
        let mut channel = Channel::open(&self.connection).await?;
        channel.sender.send(&Request::Get(id, incoming.received())).await?;
        reply(&mut channel.receiver).await?;
        self.take(&mut channel.receiver, incoming, size).await
    }

    /// Returns once the peer durably holds a blob. It must hold the entry that names the blob.
    pub async fn upload(&self, id: BlobId) -> Result<(), NetError> {
        let mut channel = Channel::open(&self.connection).await?;
        channel.sender.send(&Request::Put(id)).await?;
        if let Some(offset) = reply(&mut channel.receiver).await? {
            let sent = self.give(&mut channel.sender, id, offset).await;
            // A peer that stops reading has said why.
            if matches!(sent, Err(NetError::Rejected(_)))
                || reply(&mut channel.receiver).await?.is_some()
            {
                return sent.and(Err(NetError::rejected("the peer asked for a blob twice")));
            }
        }
        Ok(())
    }

    pub(super) async fn serve_blobs(self: Arc<Self>, host: Arc<dyn Host>) -> Result<!, NetError> {
        let mut transfers = JoinSet::new();
        loop {
            let mut channel = Channel::accept(&self.connection).await?;
            while transfers.try_join_next().is_some() {}
            let (link, host) = (self.clone(), host.clone());
            transfers.spawn(async move {
                if let Err(error) = link.serve_blob(&mut channel, &*host).await {
                    let _ = channel.sender.send(&Reply::Refused(error.to_string())).await;
                }
            });
        }
    }

    async fn serve_blob(&self, channel: &mut Channel, host: &dyn Host) -> Result<(), NetError> {
        let request = channel.receiver.receive().await?;
        if !self.may_read() {
            return Err(crate::sync::SyncError::NotAMember.into());
        }
        let blobs = self.space.blobs();
        match request {
            Request::Get(id, offset) => {
                let mut changes = self.space.changes();
                while !blobs.has(&id) {
                    let arrival =
                        async { while !blobs.has(&id) && changes.changed().await.is_ok() {} };
                    // It may be the one that is arriving, or the next from the same sender.
                    if tokio::time::timeout(LINGER, arrival).await.is_err() && !blobs.is_receiving()
                    {
                        return Err(NetError::rejected("it does not hold the blob"));
                    }
                }
                if !block_in_place(|| blobs.check(&id))
                    .map_err(|error| NetError::rejected(error.kind()))?
                {
                    return Err(NetError::rejected(
                        "its copy was damaged, and is sent again when its maker next connects",
                    ));
                }
                channel.sender.send(&Reply::From(offset)).await?;
                // Nothing but the blob's bytes may follow, not even a refusal.
                let _ = self.give(&mut channel.sender, id, offset).await;
                Ok(())
            }
            Request::Put(id) => {
                if !blobs.has(&id) {
                    let named = self.space.replica().blobs(now()).remove(&id);
                    let unnamed = || NetError::rejected("no entry that it keeps names the blob");
                    let size = named.ok_or_else(unnamed)?.1.size;
                    if let Some(incoming) = self.turn_to_receive(id, size).await? {
                        host.allow(Demand::Blob(size - incoming.received()))
                            .map_err(NetError::Rejected)?;
                        channel.sender.send(&Reply::From(incoming.received())).await?;
                        self.take(&mut channel.receiver, incoming, size).await?;
                    }
                }
                channel.sender.send(&Reply::Stored).await
            }
        }
    }

    /// Waits while another stream brings the same blob, or a dead link has yet to let go of it.
    /// Gives nothing if the blob is here by then.
    async fn turn_to_receive(&self, id: BlobId, size: u64) -> Result<Option<Incoming>, NetError> {
        let blobs = self.space.blobs();
        while !blobs.has(&id) {
            match blobs.receive(id, size) {
                Ok(incoming) => return Ok((!blobs.has(&id)).then_some(incoming)),
                Err(error) if error.kind() == ErrorKind::ResourceBusy => {
                    tokio::time::sleep(LOOK_AGAIN).await
                }
                Err(error) => return Err(NetError::rejected(error.kind())),
            }
        }
        Ok(None)
    }

    async fn give(&self, sender: &mut Sender, id: BlobId, offset: u64) -> Result<(), NetError> {
        let mut file = tokio::fs::File::open(self.space.blobs().path(&id))
            .await
            .map_err(NetError::rejected)?;
        file.seek(std::io::SeekFrom::Start(offset)).await.map_err(NetError::rejected)?;
        let mut buffer = vec![0; BUFFER];
        loop {
            match file.read(&mut buffer).await.map_err(NetError::rejected)? {
                0 => return sender.stream.finish().map_err(NetError::lost),
                count => sender.send_raw(&buffer[..count]).await?,
            }
        }
    }

    async fn take(
        &self,
        receiver: &mut Receiver,
        mut incoming: Incoming,
        size: u64,
    ) -> Result<(), NetError> {
        let mut buffer = vec![0; BUFFER];
        while incoming.received() < size {
            let room = (size - incoming.received()).min(BUFFER as u64) as usize;
            let count = receiver.receive_raw(&mut buffer[..room]).await?;
            incoming
                .write_all(&buffer[..count])
                .map_err(|error| NetError::rejected(error.kind()))?;
        }
        block_in_place(|| incoming.finish()).map_err(NetError::rejected)?;
        self.space.announce();
        Ok(())
    }
}

/// The offset to go on from, or nothing if the blob is stored.
async fn reply(receiver: &mut Receiver) -> Result<Option<u64>, NetError> {
    match receiver.receive().await? {
        Reply::From(offset) => Ok(Some(offset)),
        Reply::Stored => Ok(None),
        Reply::Refused(reason) => Err(NetError::Refused(text::line(&reason))),
    }
}
