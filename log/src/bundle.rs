//! The sync protocol written to a file: all that a session would send to an empty peer, then the blobs.
//!
//! A bundle shows what a relay sees, and no more. Reading one checks it like any peer's traffic.

use std::io::{self, Read, Write};

use agents_shared::{BlobId, SpaceId, codec, limits};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    LogError, Space, now,
    sync::{Message, Peer, Session, SyncError},
};

const MAGIC: &[u8; 16] = b"agents bundle 1\n";

#[derive(Serialize, Deserialize)]
enum Item {
    Message(Message),
    /// Followed by that many raw bytes.
    Blob(BlobId, u64),
    End,
}

/// Why a bundle could not be written or read.
#[derive(Debug, thiserror::Error)]
pub enum BundleError {
    /// The file is something else.
    #[error("it is not a bundle, or comes from a later release")]
    NotABundle,
    /// It is someone else's.
    #[error("it belongs to another space")]
    WrongSpace,
    /// What came before the damage was taken in.
    #[error("it is damaged or cut short")]
    Damaged,
    /// The local disk refused.
    #[error("{0}")]
    Full(String),
    /// An entry is invalid.
    #[error(transparent)]
    Sync(#[from] SyncError),
    /// The file or the disk failed.
    #[error(transparent)]
    Io(io::Error),
}

impl From<io::Error> for BundleError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidData => Self::Damaged,
            _ => Self::Io(error),
        }
    }
}

/// How much was written, or was new.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Counts {
    /// Entries.
    pub entries: usize,
    /// Blobs.
    pub blobs: usize,
}

/// Writes all of `space`. Writers go on meanwhile, and the bundle holds a state that it was in.
pub fn write(space: &Space, file: &mut dyn Write) -> Result<Counts, BundleError> {
    file.write_all(MAGIC)?;
    file.write_all(&space.id().0)?;
    let (mut session, mut counts) =
        (Session::new(Peer::Mailbox, &space.replica()), Counts::default());
    loop {
        let message = session.poll(&space.replica())?;
        match message {
            Some(Message::Have(ids)) => {
                session.handle(Message::Known(vec![false; ids.len()]), &mut space.replica())?
            }
            Some(Message::Entries(entries)) => {
                counts.entries += entries.len();
                write_frame(file, &Item::Message(Message::Entries(entries)))?;
            }
            _ => break,
        }
    }
    let blobs = space.replica().blobs(now());
    for (id, (_, blob)) in blobs {
        if let Some(mut sealed) =
            crate::files::absent_is_fine(fs_err::File::open(space.blobs().path(&id)))?
        {
            write_frame(file, &Item::Blob(id, sealed.metadata()?.len().min(blob.size)))?;
            io::copy(&mut Read::take(&mut sealed, blob.size), file)?;
            counts.blobs += 1;
        }
    }
    write_frame(file, &Item::End)?;
    Ok(counts)
}

/// Takes in a bundle, durably.
pub fn read(space: &Space, file: &mut dyn Read) -> Result<Counts, BundleError> {
    if read_array(file).ok() != Some(*MAGIC) {
        return Err(BundleError::NotABundle);
    }
    if SpaceId(read_array(file)?) != space.id() {
        return Err(BundleError::WrongSpace);
    }
    let counts = read_items(space, file);
    space.commit();
    counts
}

fn read_items(space: &Space, file: &mut dyn Read) -> Result<Counts, BundleError> {
    let (mut session, mut counts) =
        (Session::new(Peer::Mailbox, &space.replica()), Counts::default());
    let wanted = std::cell::LazyCell::new(|| space.replica().blobs(now()));
    loop {
        match read_frame(file)? {
            Item::Message(message @ Message::Entries(_)) => {
                let message =
                    message.verify().map_err(|error| SyncError::Log(LogError::Entry(error)))?;
                let mut replica = space.replica();
                let before = replica.graph().end();
                session.handle(message, &mut replica)?;
                counts.entries += (replica.graph().end() - before) as usize;
                session
                    .progress()
                    .full
                    .clone()
                    .map_or(Ok(()), |reason| Err(BundleError::Full(reason)))?;
            }
            Item::Message(_) => return Err(BundleError::Damaged),
            Item::Blob(id, size) => {
                let mut sealed = file.take(size);
                if wanted.get(&id).is_some_and(|(_, blob)| blob.size == size)
                    && !space.blobs().has(&id)
                {
                    let mut incoming = space.blobs().receive(id, size)?;
                    io::copy(&mut (&mut sealed).take(incoming.received()), &mut io::sink())?;
                    io::copy(&mut sealed, &mut incoming)?;
                    incoming.finish()?;
                    space.announce();
                    counts.blobs += 1;
                }
                io::copy(&mut sealed, &mut io::sink())?;
            }
            Item::End => return Ok(counts),
        }
    }
}

/// Writes a 32-bit big-endian length, then that many bytes of postcard.
pub fn write_frame(file: &mut dyn Write, item: &impl Serialize) -> io::Result<()> {
    let bytes = codec::encode(item);
    file.write_all(&(bytes.len() as u32).to_be_bytes())?;
    file.write_all(&bytes)
}

/// Undoes [`write_frame`].
pub fn read_frame<T: DeserializeOwned>(file: &mut dyn Read) -> Result<T, BundleError> {
    let length = u32::from_be_bytes(read_array(file)?) as usize;
    if length > limits::FRAME {
        return Err(BundleError::Damaged);
    }
    let mut bytes = vec![0; length];
    file.read_exact(&mut bytes)?;
    codec::decode(&bytes).map_err(|_| BundleError::Damaged)
}

fn read_array<const N: usize>(file: &mut dyn Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}
