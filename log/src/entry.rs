//! One entry: a clear header, its author's signature, and a body that can be dropped.
//!
//! The signature covers the body's hash, not the body, so the graph still verifies after an erasure.

use agents_shared::{
    BlobId, Digest, Domain, EntryId, KeyId, Millis, PublicKey, Signature, SigningKey, SpaceId,
    Verifier, codec, limits,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const VERSION: u8 = 1;

/// Where in which graph an entry stands. A sealed body opens only at its own place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// Absent only in the entry that founds a space, whose id then names it.
    pub space: Option<SpaceId>,
    /// A node, or for a statement an approver or a root.
    pub author: PublicKey,
    /// The author's entry before this one. Statements form no chain.
    pub previous: Option<EntryId>,
    /// The other tips that the author had seen, in ascending order.
    pub seen: Vec<EntryId>,
}

impl Place {
    /// Every entry that this one directly descends from.
    pub fn parents(&self) -> impl Iterator<Item = &EntryId> {
        self.previous.iter().chain(&self.seen)
    }
}

/// What an entry's body is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Class {
    /// A sealed event.
    Data {
        /// The space key that seals it.
        key: KeyId,
        /// Lets a replica that cannot read the body tell whether an erasure covers it.
        mark: [u8; 16],
        /// The blobs that the event refers to.
        blobs: Vec<BlobRef>,
    },
    /// A clear change to the roster, or a handover of keys.
    Roster,
    /// A clear statement that a record's bodies are to be dropped.
    Erasure,
}

/// A blob as a header names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlobRef {
    /// The hash of its sealed bytes.
    pub id: BlobId,
    /// The number of sealed bytes.
    pub size: u64,
    /// When replicas may drop it. Without a time it stays until the entry is erased.
    pub keep_until: Option<Millis>,
}

/// The signed part of an entry.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    version: u8,
    /// Space, author and parents.
    pub place: Place,
    /// What the body is.
    pub class: Class,
    /// A node that cannot read this entry must start no job.
    pub must_understand: bool,
    body_hash: Digest,
    body_size: u32,
}

/// What all entries of one record share, and an erasure reveals.
///
/// Each entry carries a mark made from it and from the entry's place. Until the erasure, marks look
/// random and link nothing; after it, any replica can find the record's entries, later ones included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ErasureSecret(Digest);

impl ErasureSecret {
    /// The secret of the record with this id, which must be unguessable outside the space.
    pub fn of(subject: &[u8]) -> Self {
        Self(Digest::derive("agents erasure secret v1", subject))
    }

    /// The mark for an entry at this encoded [`Place`].
    pub(crate) fn mark(&self, place: &[u8]) -> [u8; 16] {
        let hash = blake3::keyed_hash(&self.0.0, place);
        std::array::from_fn(|index| hash.as_bytes()[index])
    }
}

impl Header {
    /// Whether the entry belongs to a record with one of these secrets.
    pub fn is_marked_by<'a>(&self, secrets: impl IntoIterator<Item = &'a ErasureSecret>) -> bool {
        let Class::Data { mark, .. } = &self.class else { return false };
        let place = std::cell::LazyCell::new(|| codec::encode(&self.place));
        secrets.into_iter().any(|secret| secret.mark(&place) == *mark)
    }

    /// The blobs that it names.
    pub fn blobs(&self) -> &[BlobRef] {
        match &self.class {
            Class::Data { blobs, .. } => blobs,
            Class::Roster | Class::Erasure => &[],
        }
    }

    fn check(&self) -> Result<(), EntryError> {
        let oversized = self.body_size as usize > limits::ENTRY_BODY
            || self.place.seen.len() > limits::PARENTS
            || self.blobs().len() > limits::ENTRY_BLOBS
            || self.blobs().iter().any(|blob| blob.size > limits::BLOB);
        if oversized {
            return Err(EntryError::TooLarge);
        }
        // An empty body could not be told from a dropped one.
        if self.body_size == 0 || !self.place.seen.is_sorted_by(|a, b| a < b) {
            return Err(EntryError::Malformed);
        }
        Ok(())
    }
}

/// Why bytes are not an entry. Every replica reaches the same verdict on the same bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum EntryError {
    /// It does not decode, or not in its one canonical form.
    #[error("an entry is malformed")]
    Malformed,
    /// It comes from a later release.
    #[error("an entry has format version {0}; upgrade `agents` here to read it")]
    Newer(u8),
    /// It exceeds a limit of the format.
    #[error("an entry is larger than the format allows")]
    TooLarge,
    /// The body is not the one that was signed.
    #[error("an entry's body does not match its header")]
    WrongBody,
    /// The author did not sign this header.
    #[error("an entry's signature does not match")]
    BadSignature,
}

/// A well-formed entry, whose signature may not have been checked.
#[derive(Debug, Clone)]
pub struct Entry {
    id: EntryId,
    header: Header,
    signature: Signature,
    bytes: Vec<u8>,
    header_end: usize,
    body_start: usize,
}

impl Entry {
    /// Parses the form in which entries are stored and sent: header, signature, body if any.
    pub fn parse(bytes: Vec<u8>) -> Result<Self, EntryError> {
        match bytes.first() {
            Some(&VERSION) => {}
            Some(&newer) if newer > VERSION => return Err(EntryError::Newer(newer)),
            _ => return Err(EntryError::Malformed),
        }
        let (header, rest) =
            codec::decode_prefix::<Header>(&bytes).map_err(|_| EntryError::Malformed)?;
        let header_end = bytes.len() - rest.len();
        let (signature, body) = codec::decode_prefix(rest).map_err(|_| EntryError::Malformed)?;
        header.check()?;
        let hollow = body.is_empty() && matches!(header.class, Class::Data { .. });
        if !hollow && body.len() != header.body_size as usize {
            return Err(EntryError::WrongBody);
        }
        let body_start = bytes.len() - body.len();
        Ok(Self {
            id: id_of(&bytes[..header_end]),
            header,
            signature,
            bytes,
            header_end,
            body_start,
        })
    }

    /// Checks the encoding, the body's hash and the signature.
    pub fn verify(self, verifier: &mut Verifier) -> Result<Verified, EntryError> {
        if codec::encode(&(&self.header, self.signature)) != self.bytes[..self.body_start] {
            return Err(EntryError::Malformed);
        }
        if self.body().is_some_and(|body| hash_body(body) != self.header.body_hash) {
            return Err(EntryError::WrongBody);
        }
        verifier
            .verify(self.author(), Domain::Entry, &self.bytes[..self.header_end], &self.signature)
            .map_err(|_| EntryError::BadSignature)?;
        Ok(Verified(self))
    }

    /// Its identity.
    pub fn id(&self) -> EntryId {
        self.id
    }

    /// The signed part.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The key that signed it.
    pub fn author(&self) -> &PublicKey {
        &self.header.place.author
    }

    /// The body, unless it was dropped.
    pub fn body(&self) -> Option<&[u8]> {
        Some(&self.bytes[self.body_start..]).filter(|body| !body.is_empty())
    }

    /// The form in which it is stored and sent.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Drops the body.
    pub fn hollow(&mut self) {
        self.bytes.truncate(self.body_start);
    }
}

/// An entry that its author has signed. A replica takes in nothing else.
#[derive(Debug, Clone)]
pub struct Verified(Entry);

impl Verified {
    /// Makes an entry. `place.author` must be `key`'s public half.
    pub fn sign(
        key: &SigningKey,
        place: Place,
        class: Class,
        must_understand: bool,
        body: &[u8],
    ) -> Result<Self, EntryError> {
        if place.author != key.public() {
            return Err(EntryError::BadSignature);
        }
        let body_size = body.len().try_into().map_err(|_| EntryError::TooLarge)?;
        let header = Header {
            version: VERSION,
            place,
            class,
            must_understand,
            body_hash: hash_body(body),
            body_size,
        };
        let header = codec::encode(&header);
        let signature = codec::encode(&key.sign(Domain::Entry, &header));
        Entry::parse([&header, &signature, body].concat()).map(Self)
    }

    /// Parses and checks entries from outside, on all cores.
    pub fn all(entries: Vec<Vec<u8>>) -> Result<Vec<Self>, EntryError> {
        entries
            .into_par_iter()
            .with_min_len(16)
            .map_init(Verifier::default, |verifier, bytes| Entry::parse(bytes)?.verify(verifier))
            .collect()
    }

    /// The entry.
    pub fn into_entry(self) -> Entry {
        self.0
    }
}

impl std::ops::Deref for Verified {
    type Target = Entry;

    fn deref(&self) -> &Entry {
        &self.0
    }
}

// Both are plain BLAKE3: a header starts with its version, and no body's hash is used as an id.
fn id_of(header: &[u8]) -> EntryId {
    EntryId(blake3::hash(header).into())
}

fn hash_body(body: &[u8]) -> Digest {
    Digest(blake3::hash(body).into())
}
