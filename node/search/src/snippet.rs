//! Picks the line or so of a text that best shows why it was found.

use std::{cmp::Reverse, collections::BTreeSet, ops::Range};

use memchr::memmem;

use crate::{Query, letters::attaches, terms::Terms};

/// The most bytes of text in a snippet: about as wide in Chinese as in English.
const LENGTH: usize = 160;
/// How many of them may come before the first match.
const LEAD: usize = 40;
/// How far an end moves to reach a space.
const SLACK: usize = 16;
/// How much of a text is always split into terms. Splitting a megabyte would take longer than any search.
const HEAD: usize = 2048;
/// How many terms are sought in the rest, and at how many places each.
const SOUGHT: usize = 6;
const PLACES: usize = 4;

/// A short excerpt, on one line.
#[derive(Debug, PartialEq)]
pub struct Snippet {
    /// With `…` where it was cut.
    pub text: String,
    /// The bytes of `text` that match, in order and apart.
    pub matches: Vec<Range<usize>>,
}

/// Where one of a query's terms stands in a text.
struct Match {
    term: usize,
    span: Range<usize>,
}

impl Query {
    /// The part of `text` with most of the words, or its start if it shows none.
    pub fn snippet(&self, text: &str) -> Snippet {
        let (text, terms) = (text.trim(), self.terms());
        let matches = |text, within| matches(&terms, self.begun.as_deref(), text, within);
        let mut found = matches(text, 0..HEAD);
        if text.len() > HEAD && variety(&found) < terms.len() {
            for place in likely_places(&terms, text) {
                found.extend(matches(text, place.saturating_sub(LEAD)..place + LENGTH));
            }
            found.sort_by_key(|found| found.span.start);
        }
        let shown = cut(text, densest(&found));
        let line = text[shown.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
        let dots = |is_cut| if is_cut { "…" } else { "" };
        let text = [dots(shown.start > 0), &line, dots(shown.end < text.len())].concat();
        Snippet { matches: merged(matches(&text, 0..text.len())), text }
    }
}

fn matches(terms: &[&str], begun: Option<&str>, text: &str, within: Range<usize>) -> Vec<Match> {
    let start = text.floor_char_boundary(within.start);
    let found = Terms::of(&text[start..text.floor_char_boundary(within.end)]).filter_map(|found| {
        let begun = begun.filter(|begun| found.text.starts_with(begun));
        let term = terms.binary_search(&begun.unwrap_or(&found.text)).ok()?;
        Some(Match { term, span: start + found.span.start..start + found.span.end })
    });
    found.collect()
}

fn variety(matches: &[Match]) -> usize {
    matches.iter().map(|found| found.term).collect::<BTreeSet<_>>().len()
}

/// Where a plain scan of the bytes sees the start of a term. It is blind to ASCII case and no more.
fn likely_places(terms: &[&str], text: &str) -> Vec<usize> {
    let (bytes, lower) = (text.as_bytes(), text.to_ascii_lowercase());
    let starts_word = |&at: &usize| {
        at == 0 || !bytes[at - 1].is_ascii_alphabetic() || !bytes[at].is_ascii_lowercase()
    };
    let mut longest = terms.to_vec();
    longest.sort_by_key(|term| Reverse(term.len()));
    let places = longest.into_iter().take(SOUGHT).flat_map(|term| {
        // The stem of `policy` is `polici`, and that of `hoping` is `hope`.
        let start = term.strip_suffix(['i', 'e']).filter(|start| start.len() > 2).unwrap_or(term);
        memmem::find_iter(lower.as_bytes(), start).filter(starts_word).take(PLACES)
    });
    places.collect()
}

/// The earliest match that has most different terms close behind it.
fn densest(matches: &[Match]) -> usize {
    let variety_from = |at: usize| {
        let (rest, end) = (&matches[at..], matches[at].span.start + LENGTH - LEAD);
        variety(&rest[..rest.iter().take_while(|found| found.span.end <= end).count()])
    };
    let best = (0..matches.len()).min_by_key(|&at| Reverse(variety_from(at)));
    best.map_or(0, |at| matches[at].span.start)
}

/// At most [`LENGTH`] bytes around `anchor`, with whole words if spaces are near, and whole characters.
fn cut(text: &str, anchor: usize) -> Range<usize> {
    let start = anchor.saturating_sub(LEAD).min(text.len().saturating_sub(LENGTH));
    let start = nearest_break(text, start..=start + SLACK).unwrap_or(anchor);
    let end = text.len().min(start + LENGTH);
    let breaks = (end.saturating_sub(SLACK).max(start)..=end).rev();
    start..nearest_break(text, breaks).unwrap_or(text.floor_char_boundary(end))
}

fn nearest_break(text: &str, offsets: impl Iterator<Item = usize> + Clone) -> Option<usize> {
    let mut rests = offsets.filter_map(|at| Some((at, text.get(at..)?)));
    let between_words = rests
        .clone()
        .find(|(at, rest)| *at == 0 || rest.is_empty() || rest.starts_with(char::is_whitespace));
    between_words.or_else(|| rests.find(|(_, rest)| !rest.starts_with(attaches))).map(|(at, _)| at)
}

fn merged(matches: Vec<Match>) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for Match { span, .. } in matches {
        match spans.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => spans.push(span),
        }
    }
    spans
}
