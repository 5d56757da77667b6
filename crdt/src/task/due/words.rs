//! Picks the parts of a date out of what a person typed, in any order. It knows nothing of today.

use jiff::{
    Span,
    civil::{Date, Time, Weekday},
    fmt::temporal::{Pieces, PiecesOffset},
    tz::TimeZone,
};

use super::DueError::{self, *};

const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// What was said. Each part may be said once.
#[derive(Default)]
pub(super) struct Parts {
    pub(super) day: Option<Day>,
    pub(super) weekday: Option<Weekday>,
    pub(super) time: Option<Time>,
    /// Hours or minutes from now.
    pub(super) wait: Option<Span>,
    pub(super) offset: Option<PiecesOffset>,
    pub(super) zone: Option<TimeZone>,
}

#[derive(Clone, Copy)]
pub(super) enum Day {
    Exact(Date),
    FromToday(Span),
    Yearless { month: i8, day: i8 },
    Next(Weekday),
}

impl Parts {
    pub(super) fn read(text: &str) -> Result<Self, DueError> {
        let (mut parts, text) = (Self::default(), text.to_lowercase());
        let mut words = Vec::new();
        for word in text.split(|c: char| c.is_whitespace() || c == ',') {
            if !parts.take_standard(word)? {
                words.extend(digits_apart(word));
            }
        }
        words.retain(|word| !["at", "on", "this", "the", "of"].contains(word));
        let mut rest = &words[..];
        while !rest.is_empty() {
            rest = &rest[parts.take_phrase(rest)?..];
        }
        Ok(parts)
    }

    /// Takes a word that a standard defines: ISO 8601, an offset or a zone's name.
    fn take_standard(&mut self, word: &str) -> Result<bool, DueError> {
        let name = word.trim_matches(['[', ']']);
        if ["utc", "gmt", "z"].contains(&name) {
            once(&mut self.zone, TimeZone::UTC)?;
        } else if name.starts_with(char::is_alphabetic) && name.contains('/') {
            once(&mut self.zone, TimeZone::get(name).map_err(|_| UnknownZone)?)?;
        } else if let Ok(pieces) = Pieces::parse(word) {
            once(&mut self.day, Day::Exact(pieces.date()))?;
            pieces.time().map_or(Ok(()), |time| once(&mut self.time, time))?;
            self.take_place(&pieces)?;
        } else if word.contains(':') && word.contains(['+', '-', 'z', '[']) {
            // The library reads a time and an offset only as the end of a whole date.
            let timeless = word.starts_with(['+', '-']);
            let whole = format!("2000-01-01T{}{word}", if timeless { "00" } else { "" });
            let pieces = Pieces::parse(&whole).map_err(|_| Unreadable)?;
            pieces
                .time()
                .filter(|_| !timeless)
                .map_or(Ok(()), |time| once(&mut self.time, time))?;
            self.take_place(&pieces)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn take_place(&mut self, pieces: &Pieces) -> Result<(), DueError> {
        pieces.offset().map_or(Ok(()), |offset| once(&mut self.offset, offset))?;
        let zone = pieces.to_time_zone().map_err(|_| UnknownZone)?;
        zone.map_or(Ok(()), |zone| once(&mut self.zone, zone))
    }

    /// Takes the phrase that `words` start with, and says how many words it had.
    fn take_phrase(&mut self, words: &[&str]) -> Result<usize, DueError> {
        let days = |count| Day::FromToday(Span::new().days(count));
        match *words {
            ["today", ..] => once(&mut self.day, days(0)).and(Ok(1)),
            ["tomorrow", ..] => once(&mut self.day, days(1)).and(Ok(1)),
            ["yesterday", ..] => once(&mut self.day, days(-1)).and(Ok(1)),
            ["noon", ..] => once(&mut self.time, Time::constant(12, 0, 0, 0)).and(Ok(1)),
            ["midnight", ..] => Err(Ambiguous("00:00".into(), "23:59".into())),
            ["in" | "+", count, unit, ..] => self.take_span(count, unit).and(Ok(3)),
            [count, unit, ..] if count.starts_with('+') => self.take_span(count, unit).and(Ok(2)),
            ["next", name, ..] if let Some(weekday) = weekday(name) => {
                once(&mut self.day, Day::Next(weekday)).and(Ok(2))
            }
            [name, ..] if let Some(weekday) = weekday(name) => {
                once(&mut self.weekday, weekday).and(Ok(1))
            }
            [time, half @ ("am" | "pm"), ..] => {
                once(&mut self.time, twelve_hour(time, half)?).and(Ok(2))
            }
            [first, second, ref rest @ ..]
                if let Some((month, day)) = month(first)
                    .zip(number(second))
                    .or_else(|| month(second).zip(number(first))) =>
            {
                let year = rest.first().and_then(|word| year(word));
                once(&mut self.day, calendar(year, month, day)?)?;
                Ok(2 + usize::from(year.is_some()))
            }
            [time, ..] if time.contains(':') => {
                once(&mut self.time, twenty_four_hour(time)?).and(Ok(1))
            }
            [date, ..] if date.contains(['/', '-', '.']) => {
                once(&mut self.day, numeric(date)?).and(Ok(1))
            }
            [hour, ..] if let Some(hour @ 1..=12) = number(hour) => {
                Err(Ambiguous(format!("{hour}am"), format!("{hour}pm")))
            }
            [name, ..] if self.time.is_some() && is_abbreviation(name) => {
                Err(Abbreviation(name.to_uppercase()))
            }
            _ => Err(Unreadable),
        }
    }

    fn take_span(&mut self, count: &str, unit: &str) -> Result<(), DueError> {
        let count = if matches!(count, "a" | "an") { "1" } else { count };
        let count = i64::from(count.parse::<u16>().map_err(|_| Unreadable)?);
        let (span, exact) = match unit.strip_suffix('s').unwrap_or(unit) {
            "m" => return Err(Ambiguous(format!("+{count}min"), format!("+{count}mo"))),
            "min" | "minute" => (Span::new().try_minutes(count), true),
            "h" | "hr" | "hour" => (Span::new().try_hours(count), true),
            "d" | "day" => (Span::new().try_days(count), false),
            "w" | "wk" | "week" => (Span::new().try_weeks(count), false),
            "mo" | "month" => (Span::new().try_months(count), false),
            "y" | "yr" | "year" => (Span::new().try_years(count), false),
            _ => return Err(Unreadable),
        };
        let span = span.map_err(|_| NoSuchDay)?;
        if exact { once(&mut self.wait, span) } else { once(&mut self.day, Day::FromToday(span)) }
    }
}

fn once<T>(part: &mut Option<T>, value: T) -> Result<(), DueError> {
    part.replace(value).map_or(Ok(()), |_| Err(Unreadable))
}

/// `9am` is `9` and `am`, and `4th` is `4`.
fn digits_apart(word: &str) -> impl Iterator<Item = &str> {
    let (digits, letters) = word.split_at(word.find(char::is_alphabetic).unwrap_or(word.len()));
    let ordinal = number(digits).is_some() && ["st", "nd", "rd", "th"].contains(&letters);
    [digits, if ordinal { "" } else { letters }].into_iter().filter(|half| !half.is_empty())
}

/// `03/04`, `25/12/2027`, `2027/3/4`. Without a year only `/` will do, since `9.30` is also a time.
fn numeric(word: &str) -> Result<Day, DueError> {
    let (first, second, year) = match word.split(['/', '-', '.']).collect::<Vec<_>>()[..] {
        [first, month, day] if let Some(year) = year(first) => {
            let (month, day) = number(month).zip(number(day)).ok_or(Unreadable)?;
            return calendar(Some(year), month, day);
        }
        [first, second, last] if let Some(year) = year(last) => (first, second, Some(year)),
        [first, second] if word.contains('/') => (first, second, None),
        _ => return Err(Unreadable),
    };
    let (first, second) = number(first).zip(number(second)).ok_or(Unreadable)?;
    let spelled = |day: i8, month: i8| {
        let year = year.map(|year| format!(" {year}")).unwrap_or_default();
        format!("{day} {}{year}", &MONTHS[month as usize - 1][..3])
    };
    match (calendar(year, second, first), calendar(year, first, second)) {
        (Ok(_), Ok(_)) if first != second => {
            Err(Ambiguous(spelled(first, second), spelled(second, first)))
        }
        (day_first, month_first) => day_first.or(month_first),
    }
}

fn calendar(year: Option<i16>, month: i8, day: i8) -> Result<Day, DueError> {
    const LEAP_YEAR: i16 = 2000;
    let date = Date::new(year.unwrap_or(LEAP_YEAR), month, day).map_err(|_| NoSuchDay)?;
    Ok(if year.is_some() { Day::Exact(date) } else { Day::Yearless { month, day } })
}

fn twelve_hour(time: &str, half: &str) -> Result<Time, DueError> {
    let format = if time.contains(':') { "%I:%M %p" } else { "%I %p" };
    Time::strptime(format, format!("{time} {half}")).map_err(|_| NoSuchTime)
}

fn twenty_four_hour(word: &str) -> Result<Time, DueError> {
    let padded = word.find(':') != Some(1);
    let time = if padded { word.parse() } else { format!("0{word}").parse::<Time>() };
    match time.map_err(|_| NoSuchTime)? {
        // Whoever types `2:30` seldom means the night.
        time if !padded && (1..=6).contains(&time.hour()) => {
            Err(Ambiguous(format!("{word}am"), format!("{word}pm")))
        }
        time => Ok(time),
    }
}

fn weekday(word: &str) -> Option<Weekday> {
    Weekday::from_monday_one_offset(place_among(&WEEKDAYS, word)?).ok()
}

fn month(word: &str) -> Option<i8> {
    place_among(&MONTHS, word)
}

/// Counts from one. Three letters of a name are enough.
fn place_among(names: &[&str], word: &str) -> Option<i8> {
    let word = word.trim_end_matches('.');
    let found = names.iter().zip(1..).find(|(name, _)| word.len() >= 3 && name.starts_with(word));
    found.map(|(_, place)| place)
}

fn number(word: &str) -> Option<i8> {
    word.parse().ok().filter(|_| word.starts_with(|c: char| c.is_ascii_digit()))
}

/// Narrow enough that `4 mar 1400` is not taken for a year.
fn year(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| word.len() == 4 && *year >= 1970)
}

fn is_abbreviation(word: &str) -> bool {
    (2..=5).contains(&word.len())
        && word.ends_with('t')
        && word.bytes().all(|c| c.is_ascii_lowercase())
}
