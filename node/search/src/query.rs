//! Reads what a person or an agent typed. Only double quotes mean anything, and no input is an error.

use std::collections::BTreeSet;

use tantivy::{
    query::{BooleanQuery, FuzzyTermQuery, PhraseQuery, TermQuery},
    schema::{Field, IndexRecordOption},
};

use crate::terms::{Role, Terms};

type Compiled = Box<dyn tantivy::query::Query>;

/// In letters.
const SHORTEST_STEM: usize = 3;
const LONGEST_ENDING: usize = 4;

/// The words to look for.
#[derive(Debug)]
pub struct Query {
    clauses: BTreeSet<Clause>,
    /// Whether documents that match only some clauses are left out while others match all.
    wants_all: bool,
    /// The word that is still being typed, which also matches those that start with it.
    pub(crate) begun: Option<String>,
}

/// A query has more than [`Query::LONGEST`] characters.
#[derive(Debug, thiserror::Error)]
#[error("the query has {0} characters, and the limit is {limit}", limit = Query::LONGEST)]
pub struct TooLong(usize);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Clause {
    /// A word, or else all of its parts: `parseConfig` finds `parse_config`.
    Word { whole: String, parts: Vec<String> },
    /// The overlapping pairs of a run in an unspaced script. It may be one word or a whole sentence.
    Run(Vec<String>),
    /// Terms at their distances from the first.
    Quoted(Vec<(usize, String)>),
}

impl Query {
    /// The most characters in a query.
    pub const LONGEST: usize = 1000;

    /// Asks for all the words and "quoted phrases" of `text`, or for any of them if nothing has all.
    pub fn parse(text: &str) -> Result<Self, TooLong> {
        let length = text.chars().count();
        if length > Self::LONGEST {
            return Err(TooLong(length));
        }
        let pieces: Vec<_> = text.split(['"', '“', '”', '＂']).collect();
        let mut clauses = BTreeSet::new();
        for (at, piece) in pieces.iter().enumerate() {
            let is_quoted = at % 2 == 1 && at + 1 < pieces.len();
            clauses.extend(if is_quoted { Vec::from_iter(quoted(piece)) } else { words(piece) });
        }
        Ok(Self { clauses, wants_all: true, begun: None })
    }

    /// The same for a search box, whose last word may be unfinished.
    pub fn while_typing(text: &str) -> Result<Self, TooLong> {
        let mut query = Self::parse(text)?;
        if let (true, Some(Clause::Word { whole, .. })) =
            (text.ends_with(char::is_alphanumeric), words(text).pop())
        {
            query.begun = Some(whole);
        }
        Ok(query)
    }

    /// Asks for any word in the first [`Self::LONGEST`] characters of prose, such as a prompt.
    pub fn any_of(text: &str) -> Self {
        let end = text.char_indices().nth(Self::LONGEST).map_or(text.len(), |(at, _)| at);
        Self { clauses: words(&text[..end]).into_iter().collect(), wants_all: false, begun: None }
    }

    /// Every term that it looks for, sorted, once each.
    pub(crate) fn terms(&self) -> Vec<&str> {
        let mut terms = BTreeSet::new();
        for clause in &self.clauses {
            match clause {
                Clause::Word { whole, parts } => terms.extend(parts.iter().chain([whole])),
                Clause::Run(pairs) => terms.extend(pairs),
                Clause::Quoted(phrase) => terms.extend(phrase.iter().map(|(_, term)| term)),
            }
        }
        terms.into_iter().map(String::as_str).collect()
    }

    /// What to try in turn, until something is found.
    pub(crate) fn attempts(&self, field: Field) -> impl Iterator<Item = Compiled> {
        let all_with = |unfinished: &dyn Fn(&str) -> Compiled| {
            let compile = |clause: &Clause| match clause {
                Clause::Word { whole, .. } if self.begun.as_ref() == Some(whole) => {
                    any_of(vec![clause.strictly(field), unfinished(whole)])
                }
                _ => clause.strictly(field),
            };
            all_of(self.clauses.iter().map(compile).collect())
        };
        let all = self.wants_all.then(|| all_with(&|begun| starting_with(field, begun)));
        let past_stem = self.begun.as_ref().map(|_| all_with(&|begun| stem_within(field, begun)));
        let any = any_of(self.clauses.iter().flat_map(|clause| clause.loosely(field)).collect());
        all.into_iter().chain(past_stem).chain([any])
    }
}

impl Clause {
    fn strictly(&self, field: Field) -> Compiled {
        match self {
            Self::Word { whole, parts } if parts.is_empty() => term(field, whole),
            Self::Word { whole, parts } => {
                let parts = parts.iter().map(|part| term(field, part)).collect();
                any_of(vec![term(field, whole), all_of(parts)])
            }
            Self::Run(pairs) => phrase(field, pairs.iter().enumerate()),
            Self::Quoted(terms) => phrase(field, terms.iter().map(|(at, term)| (*at, term))),
        }
    }

    /// Plain terms where it can, because tantivy skips through a union of those.
    fn loosely(&self, field: Field) -> Vec<Compiled> {
        match self {
            Self::Word { whole, parts } => {
                parts.iter().chain([whole]).map(|text| term(field, text)).collect()
            }
            Self::Run(pairs) => pairs.iter().map(|pair| term(field, pair)).collect(),
            Self::Quoted(_) => vec![self.strictly(field)],
        }
    }
}

fn words(text: &str) -> Vec<Clause> {
    let mut clauses = Vec::new();
    for term in Terms::of(text) {
        match (term.role, clauses.last_mut()) {
            (Role::Word, _) => clauses.push(Clause::Word { whole: term.text, parts: Vec::new() }),
            (Role::FirstPair, _) => clauses.push(Clause::Run(vec![term.text])),
            (Role::Part, Some(Clause::Word { parts: terms, .. }))
            | (Role::NextPair, Some(Clause::Run(terms))) => terms.push(term.text),
            _ => {}
        }
    }
    clauses
}

fn quoted(text: &str) -> Option<Clause> {
    let terms = Terms::of(text).filter(|term| !matches!(term.role, Role::Part | Role::Single));
    let terms: Vec<_> = terms.map(|term| (term.position, term.text)).collect();
    (!terms.is_empty()).then_some(Clause::Quoted(terms))
}

fn term(field: Field, text: &str) -> Compiled {
    let term = tantivy::Term::from_field_text(field, text);
    Box::new(TermQuery::new(term, IndexRecordOption::WithFreqs))
}

fn starting_with(field: Field, start: &str) -> Compiled {
    Box::new(FuzzyTermQuery::new_prefix(tantivy::Term::from_field_text(field, start), 0, false))
}

/// `migrati` is on its way to `migration`, which is indexed as `migrat`.
fn stem_within(field: Field, begun: &str) -> Compiled {
    let ends = Vec::from_iter(begun.char_indices().skip(SHORTEST_STEM).map(|(at, _)| at));
    any_of(ends.iter().rev().take(LONGEST_ENDING).map(|&end| term(field, &begun[..end])).collect())
}

fn phrase<'a>(field: Field, terms: impl Iterator<Item = (usize, &'a String)>) -> Compiled {
    match &terms.collect::<Vec<_>>()[..] {
        [(_, only)] => term(field, only),
        terms => Box::new(PhraseQuery::new_with_offset(
            terms
                .iter()
                .map(|(at, text)| (*at, tantivy::Term::from_field_text(field, text)))
                .collect(),
        )),
    }
}

fn all_of(queries: Vec<Compiled>) -> Compiled {
    Box::new(BooleanQuery::intersection(queries))
}

fn any_of(queries: Vec<Compiled>) -> Compiled {
    Box::new(BooleanQuery::union(queries))
}
