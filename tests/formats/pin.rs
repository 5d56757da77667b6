//! Compares what this release writes with the golden files.

use data_encoding::HEXLOWER;

use crate::golden;

#[track_caller]
pub(crate) fn file(name: &str, written: &[u8]) {
    update(name, written);
    let pinned = golden::read(name);
    let same = pinned.iter().zip(written).take_while(|(pinned, written)| pinned == written).count();
    assert!(pinned == written, "golden/{name} differs from byte {same} on");
}

#[track_caller]
pub(crate) fn texts(name: &str, written: &[(&str, String)]) {
    let listing: String = written.iter().map(|(name, text)| format!("{name} {text}\n")).collect();
    update(name, listing.as_bytes());
    let pinned = golden::texts(name);
    for (pinned, written) in pinned.iter().zip(written) {
        assert_eq!((written.0, &written.1), (&*pinned.0, &pinned.1), "in golden/{name}");
    }
    assert_eq!(written.len(), pinned.len(), "lines in golden/{name}");
}

#[track_caller]
pub(crate) fn values<'a>(name: &str, written: impl IntoIterator<Item = (&'a str, Vec<u8>)>) {
    let hex = written.into_iter().map(|(name, bytes)| (name, HEXLOWER.encode(&bytes)));
    texts(name, &hex.collect::<Vec<_>>());
}

fn update(name: &str, written: &[u8]) {
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::write(golden::path(name), written).unwrap();
    }
}
