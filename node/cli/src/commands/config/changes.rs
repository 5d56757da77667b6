//! A snapshot's files, and how they differ from others.

use std::{borrow::Cow, collections::BTreeSet, time::Duration};

use agents_api::{
    Failure, Result,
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
    let source: Source = codec::decode(&fs_err::read(file)?)?;
    if source.hash() != edition.content {
        return Err(Failure::new(
            "the snapshot's files are not those that were signed",
            "try again",
        ));
    }
    Ok((edition, source))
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

/// A shell runs a file whatever bytes follow, unless its first line has a NUL. Only then is it summed up.
fn text(File { bytes, .. }: &File) -> String {
    let hash = || Digest::derive("agents config diff", bytes).short();
    let is_binary = !bytes.starts_with(b"#!")
        && bytes.iter().take_while(|byte| **byte != b'\n').any(|byte| *byte == 0);
    match String::from_utf8_lossy(bytes) {
        Cow::Borrowed(text) => text.into(),
        _ if is_binary => {
            format!("(NOT SHOWN: {} bytes that are no text, {})\n", bytes.len(), hash())
        }
        text => format!("{text}\n(not all UTF-8, {})\n", hash()),
    }
}
