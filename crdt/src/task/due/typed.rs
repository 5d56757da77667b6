//! Dates as people type them. Where two people would read one differently, it is refused.

use jiff::{
    RoundMode, ToSpan, Unit, ZonedDateTime, ZonedDateTimeRound,
    civil::{Date, DateTime, Weekday},
    fmt::temporal::{PiecesOffset, TimeZoneAnnotation},
    tz::{AmbiguousOffset, Offset, TimeZone},
};

use super::{
    Due,
    DueError::{self, *},
    When,
    words::{Day, Parts},
};

/// A day without a year that passed this recently may well mean the one that passed.
const RECENT_DAYS: i32 = 31;

/// Reads `tomorrow`, `fri 14:00`, `in 3 days`, `4 mar`, ISO 8601 and their like. A time without a
/// zone is in that of `now`.
pub fn typed(text: &str, now: &ZonedDateTime) -> Result<Due, DueError> {
    // Another machine may have written it, in a zone that this one does not know.
    if let Ok(due) = text.trim().parse::<Due>()
        && matches!(&due.0, When::Time { zone, .. } if zone.to_time_zone().is_err())
    {
        return Ok(due);
    }
    let parts = Parts::read(text)?;
    let zone = parts.zone.clone().or(parts.offset.map(|offset| match offset {
        PiecesOffset::Zulu => TimeZone::UTC,
        offset => TimeZone::fixed(offset.to_numeric_offset()),
    }));
    let there = zone.clone().map_or_else(|| now.clone(), |zone| now.with_time_zone(zone));

    if let Some(wait) = parts.wait {
        if parts.day.is_some() || parts.weekday.is_some() || parts.time.is_some() {
            return Err(Unreadable);
        }
        let minute = ZonedDateTimeRound::new().smallest(Unit::Minute).mode(RoundMode::Trunc);
        let then = there.checked_add(wait).and_then(|then| then.round(minute));
        let then = then.map_err(|_| NoSuchDay)?;
        return written(then.datetime(), then.offset(), then.time_zone());
    }
    let day = match (day(&parts, now.date())?, day(&parts, there.date())?) {
        (Some(here), Some(there)) if here != there => return Err(either(here, there)),
        (_, day) => day,
    };
    let wall = match (day, parts.time) {
        (None, None) => return Err(Unreadable),
        (Some(_), None) if zone.is_some() => return Err(ZoneWithoutTime),
        (Some(day), None) => return Ok(Due::on(day)),
        (Some(day), Some(time)) => day.to_datetime(time),
        (None, Some(time)) if (time.hour(), time.minute()) < (there.hour(), there.minute()) => {
            let time = time.strftime("%H:%M");
            return Err(Ambiguous(format!("today {time}"), format!("tomorrow {time}")));
        }
        (None, Some(time)) => there.date().to_datetime(time),
    };
    in_zone(wall, parts.offset, there.time_zone())
}

/// The day that was named, if one was.
fn day(parts: &Parts, today: Date) -> Result<Option<Date>, DueError> {
    let coming = |nth, weekday: Weekday| today.nth_weekday(nth, weekday).map_err(|_| NoSuchDay);
    let day = match (parts.day, parts.weekday) {
        (None, None) => return Ok(None),
        (None, Some(weekday)) if weekday == today.weekday() => {
            return Err(either(today, coming(1, weekday)?));
        }
        (None, Some(weekday)) => coming(1, weekday)?,
        (Some(Day::Next(weekday)), _) if weekday == today.weekday() => coming(1, weekday)?,
        (Some(Day::Next(weekday)), _) => {
            return Err(either(coming(1, weekday)?, coming(2, weekday)?));
        }
        (Some(Day::Exact(day)), _) => day,
        (Some(Day::FromToday(span)), _) => today.checked_add(span).map_err(|_| NoSuchDay)?,
        (Some(Day::Yearless { month, day }), _) => yearless(month, day, today)?,
    };
    match parts.weekday {
        Some(weekday) if weekday != day.weekday() => Err(WrongWeekday(day)),
        _ => Ok(Some(day)),
    }
}

fn yearless(month: i8, day: i8, today: Date) -> Result<Date, DueError> {
    let recently = today.saturating_sub(RECENT_DAYS.days());
    let years = today.year() - 1..=today.year() + 1;
    let mut days =
        years.filter_map(|year| Date::new(year, month, day).ok()).filter(|day| *day >= recently);
    match (days.next().ok_or(NoSuchDay)?, days.next()) {
        (passed, Some(coming)) if passed < today => Err(either(passed, coming)),
        (day, _) => Ok(day),
    }
}

/// A time on the wall clocks of `zone`. An offset settles what daylight saving leaves open.
fn in_zone(wall: DateTime, said: Option<PiecesOffset>, zone: &TimeZone) -> Result<Due, DueError> {
    let seen_from = |offset: Offset| {
        let instant = offset.to_timestamp(wall).map_err(|_| NoSuchDay)?;
        written(zone.to_datetime(instant), zone.to_offset(instant), zone)
    };
    let at = |offset| written(wall, offset, zone);
    if said == Some(PiecesOffset::Zulu) {
        return seen_from(Offset::UTC);
    }
    let said = said.map(|offset| offset.to_numeric_offset());
    match (zone.to_ambiguous_timestamp(wall).offset(), said) {
        (AmbiguousOffset::Unambiguous { offset }, Some(said)) if said != offset => {
            Err(either(at(offset)?, seen_from(said)?))
        }
        (AmbiguousOffset::Unambiguous { offset }, _) => at(offset),
        (
            AmbiguousOffset::Gap { before, after } | AmbiguousOffset::Fold { before, after },
            Some(said),
        ) if said == before || said == after => at(said),
        (AmbiguousOffset::Gap { before, after }, _) => {
            Err(Skipped(seen_from(after)?.to_string(), seen_from(before)?.to_string()))
        }
        (AmbiguousOffset::Fold { before, after }, _) => {
            Err(Repeated(at(before)?.to_string(), at(after)?.to_string()))
        }
    }
}

/// A zone that has no name, such as one from a POSIX `TZ`, is written as its offset.
fn written(wall: DateTime, offset: Offset, zone: &TimeZone) -> Result<Due, DueError> {
    let name = zone.iana_name().filter(|name| TimeZone::get(name).is_ok());
    let zone = name.map_or(offset.into(), |name| TimeZoneAnnotation::from(name).into_owned());
    Due::at(wall, offset, zone).ok_or(NoSuchDay)
}

fn either(one: impl ToString, other: impl ToString) -> DueError {
    Ambiguous(one.to_string(), other.to_string())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A Tuesday.
    fn now() -> ZonedDateTime {
        "2027-03-02T10:15:42+01:00[Europe/Rome]".parse().unwrap()
    }

    #[test]
    fn what_people_type_is_understood() {
        let cases: &[(&str, &[&str])] = &[
            ("2027-03-02", &["today", " ToDay\t", "2 mar", "in 0 days", "tue 2 mar"]),
            ("2027-03-03", &["tomorrow", "wed", "Wednesday", "+1d", "in a day"]),
            ("2027-03-04", &["4 mar", "March 4 2027", "Mar. 4th, 2027", "thurs", "2027/3/4"]),
            ("2027-03-04", &["2027-03-04", "20270304", "on the 4th of March", "Thu 2027-03-04"]),
            ("2027-03-05", &["fri", "this friday", "in 3 days", "in 3d", "+ 3 days"]),
            ("2027-03-09", &["next tue"]),
            ("2027-03-16", &["+2w", "in  2\u{a0}weeks"]),
            ("2027-12-25", &["25/12", "12/25", "25.12.2027"]),
            ("2028-01-04", &["4 jan"]),
            ("2027-03-02T14:00:00+01:00[Europe/Rome]", &["14:00", "2pm", "today at 2:00 PM"]),
            ("2027-03-02T12:15:00+01:00[Europe/Rome]", &["in 2 hours", "+120min", "12:15pm"]),
            ("2027-03-03T09:00:00+01:00[Europe/Rome]", &["tomorrow 9am", "9:00 tomorrow"]),
            ("2027-03-03T00:00:00+01:00[Europe/Rome]", &["tomorrow 12am", "wed 0:00"]),
            ("2027-03-05T14:00:00+01:00[Europe/Rome]", &["fri 14:00", "FRI 14:00 europe/rome"]),
            ("2027-03-05T14:00:00+01:00[Europe/Rome]", &["2027-03-05T14:00", "2027-03-05 14:00"]),
            ("2027-03-05T14:00:00+01:00[Europe/Rome]", &["2027-03-05T13:00Z[Europe/Rome]"]),
            ("2027-03-05T14:00:00+09:00[Asia/Tokyo]", &["fri 2pm Asia/Tokyo"]),
            ("2027-03-05T14:00:00+09:00[Asia/Tokyo]", &["2027-03-05 14:00[Asia/Tokyo]"]),
            ("2027-03-05T14:00:00+00:00[UTC]", &["fri 14:00 utc", "2027-03-05T14:00:00Z"]),
            ("2027-03-05T14:00:00-06:00[-06:00]", &["fri 14:00 -06:00", "2027-03-05 14:00-06:00"]),
            ("2027-07-01T12:00:00+02:00[Europe/Rome]", &["1 jul noon"]),
            ("2027-03-28T02:30:00+01:00[Europe/Rome]", &[]),
            ("2027-10-31T02:30:00+01:00[Europe/Rome]", &["31 oct 02:30 +01:00 Europe/Rome"]),
            ("2027-03-05T14:00:00+03:00[Mars/Olympus]", &[]),
        ];
        for (stored, texts) in cases {
            for text in texts.iter().chain([stored]) {
                assert_eq!(typed(text, &now()), Ok(stored.parse().unwrap()), "{text}");
            }
        }
    }

    #[test]
    fn an_ambiguous_date_is_refused_with_its_readings() {
        for (text, one, other) in [
            ("03/04", "3 apr", "4 mar"),
            ("03/04/2027", "3 apr 2027", "4 mar 2027"),
            ("next fri", "2027-03-05", "2027-03-12"),
            ("tue", "2027-03-02", "2027-03-09"),
            ("9", "9am", "9pm"),
            ("fri at 9", "9am", "9pm"),
            ("fri 2:30", "2:30am", "2:30pm"),
            ("fri midnight", "00:00", "23:59"),
            ("9am", "today 09:00", "tomorrow 09:00"),
            ("+2m", "+2min", "+2mo"),
            ("1 mar", "2027-03-01", "2028-03-01"),
            ("tomorrow 9am Pacific/Honolulu", "2027-03-03", "2027-03-02"),
            (
                "2027-07-01T14:00:00+01:00[Europe/Rome]",
                "2027-07-01T14:00:00+02:00[Europe/Rome]",
                "2027-07-01T15:00:00+02:00[Europe/Rome]",
            ),
        ] {
            assert_eq!(typed(text, &now()), Err(either(one, other)), "{text}");
        }
    }

    #[test]
    fn a_time_that_daylight_saving_skips_or_repeats_is_refused() {
        let rome = |time| format!("2027-{time}[Europe/Rome]");
        assert_eq!(
            typed("28 mar 02:30", &now()),
            Err(Skipped(rome("03-28T01:30:00+01:00"), rome("03-28T03:30:00+02:00")))
        );
        assert_eq!(
            typed("31 oct 02:30", &now()),
            Err(Repeated(rome("10-31T02:30:00+02:00"), rome("10-31T02:30:00+01:00")))
        );
    }

    #[test]
    fn nonsense_is_refused_with_its_cause() {
        let cases: &[(DueError, &[&str])] = &[
            (Unreadable, &["", "soon", "today tomorrow", "9.30", "3/4/27", "4 mar 1400", "mar"]),
            (Unreadable, &["tomorrow in 2 hours", "in -3 days", "in 3 s", "明日", "UTC"]),
            (NoSuchDay, &["30 feb", "2027-02-29", "13/13", "in 9000 years"]),
            (NoSuchTime, &["25:00", "13pm", "fri 14:60", "14:5"]),
            (Abbreviation("CST".into()), &["fri 14:00 CST", "2027-03-05T14:00 cst"]),
            (UnknownZone, &["fri 14:00 Europe/Rom", "2027-03-05T14:00[Europe/Rom]"]),
            (ZoneWithoutTime, &["fri Europe/Rome"]),
            (WrongWeekday(Date::constant(2027, 3, 4)), &["fri 4 mar", "mon 2027-03-04"]),
        ];
        for (error, texts) in cases {
            for text in *texts {
                assert_eq!(typed(text, &now()).as_ref(), Err(error), "{text}");
            }
        }
    }

    #[test]
    fn a_zone_without_a_name_is_written_as_its_offset() {
        let now = now().with_time_zone(TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap());
        let due = typed("1 jul 9am", &now).unwrap();
        assert_eq!(due.to_string(), "2027-07-01T09:00:00-04:00[-04:00]");
    }

    proptest! {
        #[test]
        fn whatever_is_accepted_reads_back_the_same(
            text in "((fri|mar|in|next|days|pm|UTC|Asia/Tokyo|[+-]?[0-9]{1,4}|[0-2][0-9]:[0-5]0|\\PC) ){1,3}"
        ) {
            if let Ok(due) = typed(&text, &now()) {
                prop_assert_eq!(due.to_string().parse(), Ok(due.clone()));
                prop_assert_eq!(typed(&due.to_string(), &now()), Ok(due));
            }
        }
    }
}
