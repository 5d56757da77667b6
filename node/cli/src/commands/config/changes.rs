//! A snapshot's files, and how they differ from others.

use std::{collections::BTreeSet, time::Duration};

use agents_api::{
    Result,
    config::{Edition, Save},
};
use agents_profiles::{File, Source};
use agents_shared::{Digest, codec};
use similar::TextDiff;

use crate::shell::Shell;

/// After this, a file's diff is still right, but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// The snapshot whose id starts with `id`, and its files.
pub(super) fn snapshot(shell: &mut Shell, id: impl ToString) -> Result<(Edition, Source)> {
    let scratch = shell.scratch()?;
    let file = scratch.path().join("files");
    let edition = shell.call_long("Fetching", &Save { id: id.to_string(), file: file.clone() })?;
    Ok((edition, codec::decode(&fs_err::read(file)?)?))
}

/// The path and the diff of each file that the two do not have alike.
pub(super) fn between(old: &Source, new: &Source) -> Vec<(String, String)> {
    let paths: BTreeSet<_> = old.files().keys().chain(new.files().keys()).collect();
    let changed = paths.into_iter().filter_map(|path| {
        let (old, new) = (old.files().get(path), new.files().get(path));
        (old != new).then(|| (path.clone(), of_file(old, new)))
    });
    changed.collect()
}

fn of_file(old: Option<&File>, new: Option<&File>) -> String {
    let mode = match [old, new].map(|file| file.map(|file| file.executable)) {
        [_, None] => "removed\n",
        [None, Some(true)] => "added, executable\n",
        [None, Some(false)] => "added\n",
        [Some(false), Some(true)] => "made executable\n",
        [Some(true), Some(false)] => "no longer executable\n",
        _ => "",
    };
    let [old, new] = [old, new].map(|file| file.map_or_else(String::new, text));
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&old, &new);
    format!("{mode}{}", diff.unified_diff()).trim_end_matches('\n').into()
}

/// A script with one stray byte is still run, so only a file that is mostly no text is summed up.
fn text(File { bytes, .. }: &File) -> String {
    let strays: usize = bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    let hash = || Digest::derive("agents config diff", bytes).short();
    match (strays, String::from_utf8_lossy(bytes)) {
        (0, text) => text.into(),
        (_, text) if strays < bytes.len() / 20 => format!("{text}\n(not all UTF-8, {})\n", hash()),
        _ => format!("(NOT SHOWN: {} bytes that are no text, {})\n", bytes.len(), hash()),
    }
}
