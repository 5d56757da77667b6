//! Search.

use agents_api::{Failure, Result};
use roaring::RoaringBitmap;

use crate::node::Node;

/// The numbers of the notes `among` these that have any word of `query`, best first.
pub(crate) fn ranked(_: &Node, _query: &str, _among: &RoaringBitmap) -> Result<Vec<u32>> {
    Err(Failure::new("there is no search index", "ask for the context without a query"))
}
