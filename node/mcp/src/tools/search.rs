use agents_api::{Result, search::Search};
use serde_json::Value;

use crate::{reply, session::Session, tool::Tool};

pub(super) fn tools() -> Vec<Tool> {
    vec![Tool::reading(
        "search",
        "Find tasks and notes by words or \"phrases\", best first",
        search,
    )]
}

fn search(session: &mut Session, request: Search) -> Result<Value> {
    let fetch = |page| session.call(&Search { page, ..request });
    reply::page("hits", request.page, fetch, |hit| {
        reply::row(hit, &["id", "kind", "title", "status", "snippet"])
    })
}
