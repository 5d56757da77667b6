//! The forms in which a secret gets printed, and the search for them.

use std::{collections::BTreeSet, iter, ops::Range};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use serde_json::Value;

/// A shorter line of a secret, such as a brace, is masked only as part of the whole.
const SHORTEST_LINE: usize = 8;
/// As it is; in JSON; in a tool's JSON in a session's; and in a message that quotes that.
const DEPTHS: usize = 4;

/// What JSON writers escape although they need not.
const DIALECTS: [fn(char) -> bool; 5] = [
    |_| false,
    // Go
    |it| matches!(it, '&' | '<' | '>' | '\u{2028}' | '\u{2029}'),
    // Python
    |it| it > '~',
    // PHP, with and without its escapes for Unicode
    |it| it == '/' || !it.is_ascii(),
    |it| it == '/',
];

#[derive(Default)]
pub(super) struct Patterns {
    all: BTreeSet<String>,
    searcher: Option<AhoCorasick>,
}

impl Patterns {
    pub(super) fn add(&mut self, values: impl IntoIterator<Item = impl AsRef<str>>) {
        let before = self.all.len();
        values.into_iter().for_each(|value| self.all.extend(forms(value.as_ref())));
        if self.all.len() > before {
            // The faster kind takes up to a kilobyte for each byte of a secret.
            let built =
                AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(&self.all);
            self.searcher = Some(built.expect("secrets are far below the searcher's limits"));
        }
    }

    pub(super) fn contains(&self, text: &str) -> bool {
        self.all.contains(text)
    }

    /// Every occurrence, overlapping ones included, in the order of their ends.
    pub(super) fn find<'a>(&'a self, bytes: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
        self.searcher
            .iter()
            .flat_map(move |it| it.find_overlapping_iter(bytes))
            .map(|it| it.range())
    }

    /// Where the longest end of `bytes` starts that more bytes could make an occurrence.
    pub(super) fn undecided_from(&self, bytes: &[u8]) -> usize {
        let start_of = |pattern: &String| {
            let earliest = (bytes.len() + 1).saturating_sub(pattern.len());
            (earliest..bytes.len()).find(|&at| pattern.as_bytes().starts_with(&bytes[at..]))
        };
        self.all.iter().filter_map(start_of).min().unwrap_or(bytes.len())
    }
}

/// Shells trim a value, and tools number, indent or pick the lines of a long one.
fn forms(value: &str) -> impl Iterator<Item = String> {
    let lines = value.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_LINE);
    let on_a_terminal = value.trim().replace('\n', "\r\n");
    let plain = lines.chain([value.trim()]).map(String::from).chain([on_a_terminal]);
    plain.filter(|text| !text.is_empty()).flat_map(|text| {
        // Any tool may write the innermost layer. The outer ones are an agent's or our own.
        let innermost = BTreeSet::from(DIALECTS.map(|also| escape(&text, also)));
        let outwards = |it| iter::successors(Some(it), |it: &String| Some(escape(it, |_| false)));
        innermost.into_iter().flat_map(move |it| outwards(it).take(DEPTHS - 1)).chain([text])
    })
}

/// `text` as inside a JSON string, by a writer that `also` escapes some more.
fn escape(text: &str, also: fn(char) -> bool) -> String {
    let (quoted, mut escaped) = (Value::from(text).to_string(), String::new());
    for letter in quoted[1..quoted.len() - 1].chars() {
        match letter {
            _ if !also(letter) => escaped.push(letter),
            '/' => escaped.push_str("\\/"),
            _ => escaped
                .extend(letter.encode_utf16(&mut [0; 2]).iter().map(|it| format!("\\u{it:04x}"))),
        }
    }
    escaped
}
