//! The page's files, as `ui/web` built them. A debug build reads them from that folder.

use std::{collections::BTreeSet, sync::LazyLock};

use agents_shared::{Digest, codec};
use axum::{
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};

#[derive(rust_embed::Embed)]
#[folder = "../../ui/web/dist"]
struct Bundle;

/// Another for each build of the page.
pub(crate) static BUNDLE: LazyLock<String> = LazyLock::new(|| {
    let hashes =
        Bundle::iter().filter_map(|path| Bundle::get(&path)).map(|it| it.metadata.sha256_hash());
    Digest::derive("agents console bundle v1", &codec::encode(&BTreeSet::from_iter(hashes))).short()
});

pub(super) async fn get(path: Option<Path<String>>, request: HeaderMap) -> Response {
    let Some(file) = Bundle::get(path.as_ref().map_or("index.html", |path| path)) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let tag = format!("\"{}\"", Digest(file.metadata.sha256_hash()));
    let is_current = request.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag);
    let headers = [
        (header::CONTENT_TYPE, file.metadata.mimetype().to_owned()),
        (header::CACHE_CONTROL, "private, no-cache".into()),
        (header::ETAG, tag),
    ];
    match is_current {
        true => (StatusCode::NOT_MODIFIED, headers).into_response(),
        false => (headers, file.data).into_response(),
    }
}
