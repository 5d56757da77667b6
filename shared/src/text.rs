//! Shows text from the log without letting it drive a terminal or hide part of itself.

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// Text for one line: every control character, line breaks included, is written as an escape.
pub fn line(text: &str) -> String {
    escape(text, drives_display)
}

/// Text that may span lines.
pub fn block(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), |c| drives_display(c) && !matches!(c, '\n' | '\t'))
}

/// Text that someone is about to sign. Characters that take no room are escaped as well, since a
/// model reads them and a person does not.
pub fn exact(text: &str) -> String {
    escape(text, |c| c != '\n' && (drives_display(c) || is_invisible(c)))
}

/// A [`block`] with `> ` before each line, so that none of it can pass for what stands around it.
pub fn quoted(text: &str) -> String {
    block(text.trim_end()).lines().flat_map(|line| ["> ", line, "\n"]).collect()
}

/// Up to `length` characters of the first line, with an ellipsis if there is more.
pub fn excerpt(text: &str, length: usize) -> String {
    let start: String =
        text.trim().lines().next().unwrap_or_default().chars().take(length).collect();
    if start.len() < text.trim().len() { start + "…" } else { start }
}

fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if needs_escape(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

fn drives_display(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_invisible(c: char) -> bool {
    let variation_selector = matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}');
    let filler = matches!(c, '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}');
    let category = c.general_category();
    variation_selector
        || filler
        || matches!(
            category,
            GeneralCategory::Format | GeneralCategory::PrivateUse | GeneralCategory::Unassigned
        )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_visible_and_ordinary_text_stays() {
        assert_eq!(line("Zoë ☕\x1b[2J\n\u{202e}"), "Zoë ☕\\u{1b}[2J\\n\\u{202e}");
        assert_eq!(block("a\r\n\tb\rc\u{9b}"), "a\n\tb\\rc\\u{9b}");
        assert_eq!(exact("ok\n\u{200b}\u{e0041}"), "ok\n\\u{200b}\\u{e0041}");
    }
}
