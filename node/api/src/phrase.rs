//! Times, amounts and counts in words.

use std::fmt::Display;

use agents_shared::{Millis, text};
use jiff::{SignedDuration, Timestamp, tz::TimeZone};

/// The value, or nothing.
pub fn optional(value: Option<impl Display>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Local time, to the minute.
pub fn time(at: Millis) -> String {
    let at = at
        .try_into()
        .ok()
        .and_then(|at| Timestamp::from_millisecond(at).ok())
        .unwrap_or(Timestamp::MAX);
    instant(at)
}

/// The same for a timestamp.
pub fn instant(at: Timestamp) -> String {
    at.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// `1h 30m`.
pub fn duration(length: Millis) -> String {
    format!("{:#}", SignedDuration::from_millis(length.try_into().unwrap_or(i64::MAX)))
}

/// From millionths of a US dollar.
pub fn dollars(amount: u64) -> String {
    format!("${:.*}", if amount < 100_000 { 4 } else { 2 }, amount as f64 / 1e6)
}

/// `1 entry`, `2 entries`.
pub fn count(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// The start of the first line.
pub fn excerpt(text: &str) -> String {
    text::excerpt(text, 60)
}
