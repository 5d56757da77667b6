//! Handing notices to the desktop app.

use std::sync::Arc;

use agents_api::{
    Result,
    notice::{Collect, Notice},
};

use super::Perform;
use crate::node::Node;

impl Perform for Collect {
    async fn perform(self, node: &Arc<Node>) -> Result<Vec<Notice>> {
        Ok(node.collectors.collect().await)
    }
}
