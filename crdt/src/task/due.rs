//! When a task is due, and when a repeating one is due next.
//!
//! A time is stored with both its offset and its zone. The offset alone fixes the instant, so machines
//! agree on it whatever their time zone databases say. The zone only serves to work out a new date.

mod typed;
mod words;

use std::{fmt, str::FromStr};

use jiff::{
    Timestamp,
    civil::{Date, DateTime, Weekday},
    fmt::temporal::{Pieces, TimeZoneAnnotation},
    tz::{AmbiguousOffset, Offset, TimeZone},
};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::typed::typed;

/// A day, `2027-03-04`, or a time in a zone, `2027-03-04T14:00:00+01:00[Europe/Rome]`.
#[derive(Debug, Clone, PartialEq, Eq, schemars::JsonSchema)]
#[schemars(with = "String")]
pub struct Due(When);

#[derive(Debug, Clone, PartialEq, Eq)]
enum When {
    Day(Date),
    Time { instant: Timestamp, offset: Offset, zone: TimeZoneAnnotation<'static> },
}

/// How often a task comes back.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::EnumString,
    strum::Display,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "they would go into the schema, which agents pay for by the byte")]
pub enum Repeat {
    Daily,
    Weekdays,
    Weekly,
    Monthly,
}

/// Why some text names no due date. Each message says what to type.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DueError {
    /// It has no known form.
    #[error(
        "that is not a date; type one such as `tomorrow`, `fri 14:00`, `in 3 days`, `4 mar` or `2027-03-04`"
    )]
    Unreadable,
    /// It can be read in two ways.
    #[error("that date is ambiguous; type `{0}` or `{1}`")]
    Ambiguous(String, String),
    /// The calendar has no such day.
    #[error("there is no such day; check the day, the month and the year")]
    NoSuchDay,
    /// The clock has no such time.
    #[error("there is no such time; type one such as `14:00` or `2pm`")]
    NoSuchTime,
    /// Clocks go forward over it.
    #[error("clocks skip that time for daylight saving; type `{0}` or `{1}`")]
    Skipped(String, String),
    /// Clocks go back over it.
    #[error("that time comes twice, as daylight saving ends; type `{0}` or `{1}`")]
    Repeated(String, String),
    /// The weekday contradicts the date.
    #[error("{0} is a {weekday}; correct the weekday or the date", weekday = .0.strftime("%A"))]
    WrongWeekday(Date),
    /// Abbreviations are not unique: CST is in Chicago, Havana and Shanghai.
    #[error(
        "an abbreviation such as {0} can stand for several zones; type a name such as `America/Chicago`, or an offset such as `-06:00`"
    )]
    Abbreviation(String),
    /// The time zone database lacks it.
    #[error("this machine knows no such time zone; type a name such as `Europe/Rome`, or `UTC`")]
    UnknownZone,
    /// A plain day is the same everywhere.
    #[error("a time zone needs a time of day; add one such as `14:00`, or leave the zone out")]
    ZoneWithoutTime,
}

impl Due {
    /// Due on a day, at no particular time.
    pub fn on(day: Date) -> Self {
        Self(When::Day(day))
    }

    /// The day as it is written, which for a time is the day in its own zone.
    pub fn day(&self) -> Date {
        match self.0 {
            When::Day(day) => day,
            When::Time { instant, offset, .. } => offset.to_datetime(instant).date(),
        }
    }

    /// The instant, unless it is a plain day.
    pub fn instant(&self) -> Option<Timestamp> {
        match self.0 {
            When::Day(_) => None,
            When::Time { instant, .. } => Some(instant),
        }
    }

    /// The occurrence after this one, at the same time on the wall clock, unless the calendar ends.
    /// A monthly one falls on `day_of_month`, or on the last day of a shorter month.
    ///
    /// This asks the time zone database, so the result belongs in an event and not in a fold.
    pub fn after(&self, repeat: Repeat, day_of_month: i8) -> Option<Self> {
        let day = repeat.day_after(self.day(), day_of_month)?;
        let When::Time { instant, offset, zone } = &self.0 else { return Some(Self::on(day)) };
        let wall = day.to_datetime(offset.to_datetime(*instant).time());
        let rules = zone.to_time_zone().unwrap_or_else(|_| TimeZone::fixed(*offset));
        // A skipped 02:30 stays 02:30, at the old offset. As 03:30 it would shift all later occurrences.
        let (AmbiguousOffset::Unambiguous { offset }
        | AmbiguousOffset::Gap { before: offset, .. }
        | AmbiguousOffset::Fold { before: offset, .. }) =
            rules.to_ambiguous_timestamp(wall).offset();
        Self::at(wall, offset, zone.clone())
    }

    fn at(wall: DateTime, offset: Offset, zone: TimeZoneAnnotation<'static>) -> Option<Self> {
        // The stored form has no room for the odd seconds of local mean time.
        let instant = offset.to_timestamp(wall).ok().filter(|_| offset.seconds() % 60 == 0)?;
        Some(Self(When::Time { instant, offset, zone }))
    }
}

impl Repeat {
    fn day_after(self, day: Date, day_of_month: i8) -> Option<Date> {
        match (self, day.weekday()) {
            (Self::Weekdays, Weekday::Friday | Weekday::Saturday) => {
                day.nth_weekday(1, Weekday::Monday).ok()
            }
            (Self::Daily | Self::Weekdays, _) => day.tomorrow().ok(),
            (Self::Weekly, weekday) => day.nth_weekday(1, weekday).ok(),
            (Self::Monthly, _) => {
                let month = day.last_of_month().tomorrow().ok()?;
                month.with().day(day_of_month.clamp(1, month.days_in_month())).build().ok()
            }
        }
    }
}

impl fmt::Display for Due {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            When::Day(day) => write!(f, "{day}"),
            When::Time { instant, offset, zone } => {
                let pieces = Pieces::from(offset.to_datetime(*instant)).with_offset(*offset);
                write!(f, "{}", pieces.with_time_zone_annotation(zone.clone()))
            }
        }
    }
}

/// Reads exactly what `Display` writes. [`typed`] reads what people write.
impl FromStr for Due {
    type Err = DueError;

    fn from_str(text: &str) -> Result<Self, DueError> {
        let pieces = Pieces::parse(text).map_err(|_| DueError::Unreadable)?;
        let due = match (pieces.time(), pieces.to_numeric_offset(), pieces.time_zone_annotation()) {
            (Some(time), Some(offset), Some(zone)) => {
                Self::at(pieces.date().to_datetime(time), offset, zone.clone().into_owned())
            }
            _ => Some(Self::on(pieces.date())),
        };
        due.filter(|due| due.to_string() == text).ok_or(DueError::Unreadable)
    }
}

impl Serialize for Due {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Due {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use agents_shared::codec;

    use super::*;

    fn series(first: &str, repeat: Repeat, day_of_month: i8) -> [String; 3] {
        let mut due: Due = first.parse().unwrap();
        std::array::from_fn(|_| {
            due = due.after(repeat, day_of_month).unwrap();
            due.to_string()
        })
    }

    #[test]
    fn the_stored_form_is_read_without_the_zone_database() {
        for text in [
            "2027-03-04T23:30:00-05:00[Mars/Olympus]",
            "2027-03-04T23:30:00-05:00[Europe/Rome]",
            "2027-03-04T23:30:00-05:00[-05:00]",
        ] {
            let due: Due = text.parse().unwrap();
            assert_eq!(due.to_string(), text);
            assert_eq!(due.day().to_string(), "2027-03-04");
            assert_eq!(due.instant().unwrap().to_string(), "2027-03-05T04:30:00Z");
            assert_eq!(codec::encode(&due), codec::encode(&text));
            assert_eq!(codec::decode::<Due>(&codec::encode(&due)).unwrap(), due);
        }
        assert_eq!("2027-03-04".parse::<Due>().unwrap().instant(), None);
    }

    #[test]
    fn only_the_stored_form_parses() {
        for text in [
            "",
            "20270304",
            "2027-03-04T14:00:00",
            "2027-03-04T14:00:00[Europe/Rome]",
            "2027-03-04T14:00:00+01:00[\x1b]",
            "9999-12-31T23:59:59-12:00[-12:00]",
        ] {
            assert_eq!(text.parse::<Due>(), Err(DueError::Unreadable), "{text}");
        }
    }

    #[test]
    fn days_repeat() {
        for (first, repeat, next) in [
            ("2027-12-30", Repeat::Daily, ["2027-12-31", "2028-01-01", "2028-01-02"]),
            ("2027-03-04", Repeat::Weekdays, ["2027-03-05", "2027-03-08", "2027-03-09"]),
            ("2027-03-06", Repeat::Weekdays, ["2027-03-08", "2027-03-09", "2027-03-10"]),
            ("2027-03-04", Repeat::Weekly, ["2027-03-11", "2027-03-18", "2027-03-25"]),
            ("2027-12-31", Repeat::Monthly, ["2028-01-31", "2028-02-29", "2028-03-31"]),
        ] {
            assert_eq!(series(first, repeat, 31), next);
        }
        assert_eq!(Due::on(Date::MAX).after(Repeat::Daily, 1), None);
    }

    #[test]
    fn the_wall_time_survives_daylight_saving() {
        assert_eq!(
            series("2027-03-27T02:30:00+01:00[Europe/Rome]", Repeat::Daily, 1)[..2],
            ["2027-03-28T02:30:00+01:00[Europe/Rome]", "2027-03-29T02:30:00+02:00[Europe/Rome]"]
        );
        assert_eq!(
            series("2027-10-24T02:30:00+02:00[Europe/Rome]", Repeat::Weekly, 1)[..2],
            ["2027-10-31T02:30:00+02:00[Europe/Rome]", "2027-11-07T02:30:00+01:00[Europe/Rome]"]
        );
    }

    #[test]
    fn an_unknown_zone_repeats_at_its_offset() {
        let [next, ..] = series("2027-03-04T09:00:00+03:00[Mars/Olympus]", Repeat::Monthly, 4);
        assert_eq!(next, "2027-04-04T09:00:00+03:00[Mars/Olympus]");
    }
}
