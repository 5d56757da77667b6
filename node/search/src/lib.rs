//! Ranked full-text search. It knows text and tantivy, and nothing of what the text is about.
//!
//! An [`Index`] holds the terms of [`Document`]s and answers a [`Query`] with their keys. It stores no
//! text: the caller loads each document that was found, and asks the query for a [`Snippet`] of it.

mod index;
mod letters;
mod query;
mod snippet;
mod terms;

pub use index::{Document, Error, Index};
pub use query::{Query, TooLong};
pub use snippet::Snippet;

/// Raised with any change to the schema or to how text becomes terms, a new stemmer included. An index
/// that was written under another must not be opened.
pub const FORMAT: u32 = 1;
