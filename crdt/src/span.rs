//! Lengths of time as people type them.

use agents_shared::Millis;
use jiff::{Span, SpanRelativeTo};

/// A length with its units, such as `10m`, `2h` or `1d 12h`.
pub fn parse(text: &str) -> Option<Millis> {
    let span: Span = text.trim().parse().ok()?;
    span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.as_millis().try_into().ok()
}
