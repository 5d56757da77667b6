//! Changes to a body. Positions count Unicode code points.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use similar::{DiffTag, TextDiff};

/// After this long the diff gives a coarser answer, which is still a right one.
const DIFF_TIME: Duration = Duration::from_millis(200);
/// Past this many changed places, neighbouring ones are joined.
const PLACES: usize = 1000;

/// Replaces a stretch of text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Splice {
    /// Where, in the text as the edit's earlier splices left it.
    pub at: u32,
    /// How much to remove.
    pub delete: u32,
    /// What to put there.
    pub insert: String,
}

impl Splice {
    /// Start and length, cut to fit a text of `length`, so that no splice can fail.
    pub(super) fn clamped(&self, length: usize) -> (usize, usize) {
        let at = (self.at as usize).min(length);
        (at, (self.delete as usize).min(length - at))
    }
}

/// The splices that turn `old` into `new`. They replace whole words, so that two changes to one word
/// meet as a [`super::Clash`], and do not merge letter by letter.
pub fn diff(old: &str, new: &str) -> Vec<Splice> {
    if old.is_empty() || new.is_empty() {
        let whole = Splice { at: 0, delete: old.chars().count() as u32, insert: new.to_owned() };
        return Vec::from_iter((old != new).then_some(whole));
    }
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_unicode_words(old, new);
    let (old, new): (Vec<_>, Vec<_>) =
        (diff.iter_old_slices().collect(), diff.iter_new_slices().collect());
    let length = |words: &[&str]| words.iter().map(|word| word.chars().count() as u32).sum::<u32>();

    // The stretches between equal ones, as ranges of old and of new words.
    let (mut changes, mut from) = (Vec::new(), (0, 0));
    let equal = diff
        .ops()
        .iter()
        .filter(|op| op.tag() == DiffTag::Equal)
        .map(|op| (op.old_range(), op.new_range()));
    for (in_old, in_new) in equal.chain([(old.len()..old.len(), new.len()..new.len())]) {
        if from != (in_old.start, in_new.start) {
            changes.push((from.0..in_old.start, from.1..in_new.start));
        }
        from = (in_old.end, in_new.end);
    }

    let (mut at, mut counted) = (0, 0);
    let groups = changes.chunks(changes.len().div_ceil(PLACES).max(1));
    let splices = groups.map(|group| {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        at += length(&new[counted..first.1.start]);
        counted = first.1.start;
        Splice {
            at,
            delete: length(&old[first.0.start..last.0.end]),
            insert: new[first.1.start..last.1.end].concat(),
        }
    });
    splices.collect()
}

/// Whether two diffs of one text change the same or neighbouring places in it.
pub(crate) fn collide(ours: &[Splice], theirs: &[Splice]) -> bool {
    let places = |splices: &[Splice]| {
        let mut shift = 0;
        let place = |splice: &Splice| {
            let start = i64::from(splice.at) - shift;
            shift += splice.insert.chars().count() as i64 - i64::from(splice.delete);
            (start, start + i64::from(splice.delete))
        };
        Vec::from_iter(splices.iter().map(place))
    };
    let theirs = places(theirs);
    places(ours).iter().any(|one| theirs.iter().any(|other| one.0 <= other.1 && other.0 <= one.1))
}

pub(super) fn apply<'a>(text: &mut String, splices: impl Iterator<Item = &'a Splice>) {
    // Splices mostly ascend, so each search for a byte offset goes on from the last.
    let (mut point, mut offset) = (0, 0);
    let skip = |text: &str, points: usize| {
        text.char_indices().nth(points).map_or(text.len(), |(offset, _)| offset)
    };
    for splice in splices {
        if (splice.at as usize) < point {
            (point, offset) = (0, 0);
        }
        let start = offset + skip(&text[offset..], splice.at as usize - point);
        point += text[offset..start].chars().count();
        offset = start;
        let end = start + skip(&text[start..], splice.delete as usize);
        text.replace_range(start..end, &splice.insert);
    }
}
