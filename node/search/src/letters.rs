//! Reduces text to the letters that a search compares: no accents, no width, one way to compose.

use std::ops::Range;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// A plain character, in its original case.
pub(crate) struct Letter {
    pub(crate) plain: char,
    /// The bytes that it came from, with their marks.
    pub(crate) span: Range<usize>,
}

impl Letter {
    /// Whether it belongs in a term.
    pub(crate) fn is_searchable(&self) -> bool {
        self.plain.is_alphanumeric() || (!self.plain.is_ascii() && is_combining_mark(self.plain))
    }

    /// Whether its script does not show where words end. Korean has spaces, but none before particles.
    pub(crate) fn is_unspaced(&self) -> bool {
        matches!(self.plain,
            '\u{0E00}'..='\u{0EFF}' // Thai, Lao
            | '\u{1000}'..='\u{109F}' // Myanmar
            | '\u{1100}'..='\u{11FF}' | '\u{AC00}'..='\u{D7FF}' // Hangul
            | '\u{1780}'..='\u{17FF}' // Khmer
            | '\u{3005}'..='\u{31FF}' // Iteration marks, kana, Bopomofo
            | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}' // Han
        ) && self.is_searchable()
    }

    /// Appends it in lower case, and spells out the letters that Unicode does not take apart.
    pub(crate) fn push_to(&self, term: &mut String) {
        if self.plain.is_ascii() {
            return term.push(self.plain.to_ascii_lowercase());
        }
        for lower in self.plain.to_lowercase() {
            match lower {
                'ß' => term.push_str("ss"),
                'æ' => term.push_str("ae"),
                'œ' => term.push_str("oe"),
                'ø' => term.push('o'),
                'ł' => term.push('l'),
                'đ' => term.push('d'),
                'ı' => term.push('i'),
                'ς' => term.push('σ'),
                other => term.push(other),
            }
        }
    }
}

/// The letters of a text, punctuation and spaces included.
pub(crate) struct Letters<'a> {
    text: &'a str,
    /// The character last read, with its marks.
    span: Range<usize>,
    /// What is left of it, last first: `ﬁ` makes two letters.
    left: Vec<char>,
}

impl<'a> Letters<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        Self { text, span: 0..0, left: Vec::new() }
    }
}

impl Iterator for Letters<'_> {
    type Item = Letter;

    fn next(&mut self) -> Option<Letter> {
        loop {
            if let Some(plain) = self.left.pop() {
                return Some(Letter { plain, span: self.span.clone() });
            }
            let (start, rest) = (self.span.end, &self.text[self.span.end..]);
            let mut chars = rest.chars();
            let base = chars.next()?;
            let marks: usize = chars.take_while(|&c| attaches(c)).map(char::len_utf8).sum();
            self.span = start..start + base.len_utf8() + marks;
            if marks == 0 && matches!(base, '\0'..='\x7F' | '\u{4E00}'..='\u{9FFF}') {
                return Some(Letter { plain: base, span: self.span.clone() });
            }
            let cluster = &rest[..self.span.len()];
            match base.is_alphanumeric() {
                true => self.left.extend(cluster.nfkd().filter(|&c| !is_ignored(c)).nfc()),
                // Taken apart, `™` would become letters of the word before it.
                false => self.left.extend(cluster.chars().filter(|&c| !is_ignored(c))),
            }
            self.left.reverse();
        }
    }
}

/// Whether it forms one character with what comes before: marks, the vowels and finals of decomposed
/// Hangul, and half-width voicing signs.
pub(crate) fn attaches(c: char) -> bool {
    !c.is_ascii()
        && (is_combining_mark(c) || matches!(c, '\u{1160}'..='\u{11FF}' | '\u{FF9E}' | '\u{FF9F}'))
}

/// Marks that people leave out when they type. Those of kana, Thai and Indic scripts make other words.
fn is_ignored(c: char) -> bool {
    match c {
        '\u{0300}'..='\u{036F}' | '\u{1AB0}'..='\u{1AFF}' | '\u{1DC0}'..='\u{1DFF}' => true, // Accents
        '\u{0591}'..='\u{06FF}' => is_combining_mark(c), // Hebrew and Arabic vowels
        '\u{20D0}'..='\u{20FF}' => true,                 // Marks for symbols
        '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}' => true, // Variation selectors
        '\u{00AD}' | '\u{200C}' | '\u{200D}' => true,    // Soft hyphen, joiners
        _ => false,
    }
}
