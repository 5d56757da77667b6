//! A space's log: signed entries in a hash graph, who may write them, how they are stored, and how
//! replicas exchange them. Bodies are opaque here; the `crdt` crate gives them meaning.
//!
//! - [`Entry`] is the unit, and a [`Replica`] is one copy of all of them.
//! - [`trust`] decides from the entries alone who is a member.
//! - A [`Writer`] holds a node's keys, and seals and signs what it writes.
//! - [`sync::Session`] reconciles two replicas without I/O, and `net` runs it over iroh.

pub mod blob;
pub mod bundle;
mod entry;
pub mod files;
mod graph;
pub mod net;
mod replica;
pub mod service;
mod space;
pub mod store;
pub mod stream;
pub mod sync;
pub mod trust;
mod writer;

pub use entry::{BlobRef, Class, Entry, EntryError, ErasureSecret, Header, Place, Verified};
pub use graph::{Graph, Position};
pub use replica::{Audit, Commit, LogError, Replica, Versions};
pub use space::{Space, now};
pub use writer::{Draft, Unreadable, Writer};
