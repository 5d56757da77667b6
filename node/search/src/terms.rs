//! Splits text into terms, the same way for the index, the query and the snippet.
//!
//! | Text | Terms, by position |
//! |---|---|
//! | `Running tests` | `run`; `test` |
//! | `parseConfig` | `parseconfig`, `pars`, `config` |
//! | `数据库` | `数据`, `数`; `据库`, `据`; `库` |

use std::{borrow::Cow, collections::VecDeque, iter::Peekable, ops::Range};

use frostem::{Algorithm, Stemmer};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use crate::letters::{Letter, Letters};

/// Words count as equal if this many letters are: enough for a SHA-256 in hex.
const LONGEST_WORD: usize = 64;

pub(crate) struct Term {
    pub(crate) text: String,
    pub(crate) role: Role,
    pub(crate) position: usize,
    pub(crate) span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// A whole word, or a character of an unspaced script that stands alone.
    Word,
    /// A piece of the word before it, which is in camel case.
    Part,
    /// The first two characters of a run in an unspaced script.
    FirstPair,
    /// Two more, which overlap the pair before.
    NextPair,
    /// One character of such a run.
    Single,
}

/// The terms of a text, in the order of their positions.
pub(crate) struct Terms<'a> {
    letters: Peekable<Letters<'a>>,
    position: usize,
    /// Whether the next letter is the second of a pair.
    in_run: bool,
    word: Vec<Letter>,
    ready: VecDeque<Term>,
}

impl<'a> Terms<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        let (position, in_run, word, ready) = Default::default();
        Self { letters: Letters::of(text).peekable(), position, in_run, word, ready }
    }

    fn read_unspaced(&mut self, letter: &Letter) {
        let position = self.position;
        let mut push = |role, text, span| self.ready.push_back(Term { text, role, position, span });
        let next = self.letters.peek().filter(|next| next.is_unspaced());
        if let Some(next) = next {
            let role = if self.in_run { Role::NextPair } else { Role::FirstPair };
            push(
                role,
                [letter.plain, next.plain].iter().collect(),
                letter.span.start..next.span.end,
            );
        }
        let role = if self.in_run || next.is_some() { Role::Single } else { Role::Word };
        push(role, letter.plain.into(), letter.span.clone());
        self.in_run = next.is_some();
    }

    fn read_word(&mut self, first: Letter) {
        let word = &mut self.word;
        word.clear();
        word.push(first);
        while let Some(next) = self.letters.next_if(|it| it.is_searchable() && !it.is_unspaced()) {
            if word.len() < LONGEST_WORD {
                word.push(next);
            }
        }
        let position = self.position;
        let mut push = |role, letters: &[Letter]| {
            let span = letters[0].span.start..letters[letters.len() - 1].span.end;
            self.ready.push_back(Term { text: stem(letters), role, position, span });
        };
        push(Role::Word, word);
        let mut start = 0;
        for hump in (1..word.len()).filter(|&at| starts_part(word, at)) {
            push(Role::Part, &word[start..hump]);
            start = hump;
        }
        if start > 0 {
            push(Role::Part, &word[start..]);
        }
    }
}

impl Iterator for Terms<'_> {
    type Item = Term;

    fn next(&mut self) -> Option<Term> {
        if self.ready.is_empty() {
            let first = self.letters.find(Letter::is_searchable)?;
            match first.is_unspaced() {
                true => self.read_unspaced(&first),
                false => self.read_word(first),
            }
            self.position += 1;
        }
        self.ready.pop_front()
    }
}

/// True at the `C` of `parseConfig` and the `S` of `HTTPServer`, and nowhere in `URLs`.
fn starts_part(word: &[Letter], at: usize) -> bool {
    let is_lower = |at: usize| word.get(at).is_some_and(|letter| letter.plain.is_lowercase());
    word[at].plain.is_uppercase() && (is_lower(at - 1) || (is_lower(at + 1) && is_lower(at + 2)))
}

fn stem(letters: &[Letter]) -> String {
    let mut word = String::with_capacity(letters.len());
    letters.iter().for_each(|letter| letter.push_to(&mut word));
    match Stemmer::new(Algorithm::English).stem(&word) {
        Cow::Owned(stem) => stem,
        Cow::Borrowed(stem) => stem.to_owned(),
    }
}

/// [`Terms`], for tantivy.
#[derive(Clone)]
pub(crate) struct Splitter;

pub(crate) struct Tokens<'a>(Terms<'a>, Token);

impl Tokenizer for Splitter {
    type TokenStream<'a> = Tokens<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Tokens<'a> {
        Tokens(Terms::of(text), Token::default())
    }
}

impl TokenStream for Tokens<'_> {
    fn advance(&mut self) -> bool {
        let Some(term) = self.0.next() else { return false };
        (self.1.text, self.1.position) = (term.text, term.position);
        true
    }

    fn token(&self) -> &Token {
        &self.1
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.1
    }
}
