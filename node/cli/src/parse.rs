//! Arguments as people type them.

use std::{io::Read, str::FromStr};

use agents_api::{Failure, Hint, Result};
use agents_crdt::{
    span,
    task::{DueError, typed_due},
};
use agents_shared::{Millis, armor::ArmorError, limits};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::{ZonedDateTime, civil::Date};
use strum::VariantNames;

/// The argument itself, or for `-` all of standard input.
pub(crate) fn text(argument: String) -> Result<String> {
    if argument != "-" {
        return Ok(argument);
    }
    // UTF-16 takes up to twice the room. The exact limit is the daemon's to check.
    let (mut bytes, limit) = (Vec::new(), 2 * limits::TEXT + 2);
    std::io::stdin().take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(Failure::new(
            "standard input is longer than the limit of 1 MiB",
            "nothing was changed; shorten it",
        ));
    }
    decode(&bytes).explain("standard input", "convert it to UTF-8, for example with iconv")
}

/// [`text`], for an option.
pub(crate) fn optional_text(argument: Option<String>) -> Result<Option<String>> {
    argument.map(text).transpose()
}

/// UTF-8, or whatever a byte order mark says.
pub(crate) fn decode(bytes: &[u8]) -> Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Failure { message: "it is not UTF-8 text".into(), hint: None }),
    }
}

/// A ticket, which `source` prints.
pub(crate) fn ticket<T: FromStr<Err = ArmorError>>(argument: String, source: &str) -> Result<T> {
    text(argument)?
        .parse()
        .explain("the ticket cannot be read", format!("copy the whole line that `{source}` prints"))
}

/// `90`, in seconds, or a span such as `10m`, `2h` or `1d 12h`.
pub(crate) fn duration(text: &str) -> std::result::Result<Millis, &'static str> {
    let in_seconds = || std::time::Duration::try_from_secs_f64(text.parse().ok()?).ok();
    let in_seconds = in_seconds().and_then(|time| time.as_millis().try_into().ok());
    in_seconds
        .or_else(|| span::parse(text))
        .ok_or("expected seconds, or a time such as 10m, 2h or 3d")
}

pub(crate) fn day(text: &str) -> std::result::Result<Date, DueError> {
    Ok(typed_due(text, &ZonedDateTime::now())?.day())
}

/// One of a closed set of words, which the help then lists.
pub(crate) fn word<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|word| word.parse::<T>())
}
