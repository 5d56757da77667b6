//! The tools. Their descriptions, and the comments on their requests' fields, are in every prompt.

mod job;
mod knowledge;
mod message;
mod search;
mod skill;
mod task;

use std::sync::LazyLock;

use crate::tool::Tool;

/// Made on first use, so that the handshake does not wait for the schemas.
pub(crate) static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    [
        task::tools(),
        knowledge::tools(),
        search::tools(),
        job::tools(),
        message::tools(),
        skill::tools(),
    ]
    .into_iter()
    .flatten()
    .collect()
});
