//! Dates and times as text. A date is a number of days since 1970-01-01.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::{DateTimePrinter, Pieces};

use super::write_number;
use crate::DateOrder;

pub(crate) const NANOSECONDS_PER_DAY: i64 = 86_400_000_000_000;
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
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

/// Ticks as days. Every format goes through this, so a time has the same bits in each.
pub(crate) fn days(ticks: i64, ticks_per_day: i64) -> f64 {
    let fraction = ticks.rem_euclid(ticks_per_day) as f64 / ticks_per_day as f64;
    ticks.div_euclid(ticks_per_day) as f64 + fraction
}

/// Reads a date with an optional time. A time with an offset becomes UTC.
pub(super) fn read_date(cell: &[u8], order: DateOrder) -> Option<f64> {
    let (moment, offset_seconds) = read_iso(cell).or_else(|| read_spelled(cell, order))?;
    let since = moment.duration_since(EPOCH) - SignedDuration::from_secs(offset_seconds.into());
    let (day, second) = (since.as_secs().div_euclid(86_400), since.as_secs().rem_euclid(86_400));
    let nanoseconds = second * 1_000_000_000 + i64::from(since.subsec_nanos());
    let day = day + nanoseconds.div_euclid(NANOSECONDS_PER_DAY);
    Some(day as f64 + days(nanoseconds.rem_euclid(NANOSECONDS_PER_DAY), NANOSECONDS_PER_DAY))
}

/// Whether a cell starts as 2024-01-31 does.
pub(super) fn is_iso(cell: &[u8]) -> bool {
    cell.get(4) == Some(&b'-') && cell[..4].iter().all(u8::is_ascii_digit)
}

fn read_iso(cell: &[u8]) -> Option<(DateTime, i32)> {
    let pieces = is_iso(cell).then(|| Pieces::parse(cell).ok())??;
    let offset = pieces.to_numeric_offset().map_or(0, |offset| offset.seconds());
    Some((pieces.date().to_datetime(pieces.time().unwrap_or_default()), offset))
}

/// Reads 2024/01/31, 31.01.2024, 1/31/24, 31 Jan 2024 or January 31, 2024.
fn read_spelled(cell: &[u8], order: DateOrder) -> Option<(DateTime, i32)> {
    let mut rest = str::from_utf8(cell).ok()?;
    let mut words = [""; 3];
    for word in &mut words {
        let end = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
        *word = &rest[..end];
        rest = rest[end..].trim_start_matches(['/', '-', '.', ',', ' ']);
    }
    let number = |word: &str| word.parse::<i8>().ok().filter(|_| word.len() <= 2);
    let (year, month, day) = match words {
        [year, month, day] if year.len() == 4 && year.starts_with(['1', '2']) => {
            (year, number(month).or_else(|| named_month(month))?, day)
        }
        [first, second, year] => match (named_month(first), named_month(second), order) {
            (Some(month), ..) => (year, month, second),
            (_, Some(month), _) => (year, month, first),
            // 1.2.10 and 1-2-10 are as likely to be versions or codes.
            _ if year.len() == 2 && !cell.contains(&b'/') && first.len() + second.len() < 4 => {
                return None;
            }
            (.., DateOrder::DayFirst) => (year, number(second)?, first),
            (.., DateOrder::MonthFirst) => (year, number(first)?, second),
        },
    };
    // Two-digit years follow POSIX: 69 is 1969 and 68 is 2068.
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (4, year) => year,
        (2, year) => year + if year < 69 { 2000 } else { 1900 },
        _ => return None,
    };
    let (time, offset) = read_time(rest)?;
    Some((Date::new(year, month, number(day)?).ok()?.to_datetime(time), offset))
}

fn named_month(word: &str) -> Option<i8> {
    let begins =
        |month: &&str| month.get(..word.len()).is_some_and(|m| m.eq_ignore_ascii_case(word));
    Some(MONTHS.iter().position(begins).filter(|_| word.len() >= 3)? as i8 + 1)
}

/// Reads nothing, 9:05, 9:05:30.5 PM or 09:05:30 +0200.
fn read_time(text: &str) -> Option<(Time, i32)> {
    if text.is_empty() {
        return Some((Time::midnight(), 0));
    }
    let text = text.trim_end_matches("UTC").trim_end_matches("GMT").trim_end();
    let formats =
        ["%H:%M", "%H:%M:%S%.f", "%I:%M %p", "%I:%M:%S%.f %p", "%H:%M:%S%.f %z", "%H:%M:%S%.f %:z"];
    let parsed = formats.iter().find_map(|format| jiff::fmt::strtime::parse(format, text).ok())?;
    Some((parsed.to_time().ok()?, parsed.offset().map_or(0, |offset| offset.seconds())))
}

/// Writes an ISO date, with the coarsest time that reads back as the same number. What lies beyond
/// the calendar is written as a number.
pub(crate) fn write_date(value: f64, out: &mut Vec<u8>) {
    let day = value.floor();
    let exact = (value - day) * NANOSECONDS_PER_DAY as f64;
    let rounded = [1e9, 1e6, 1e3].map(|unit| ((exact / unit).round() * unit) as i64);
    let reads_back = |&nanoseconds: &i64| day + days(nanoseconds, NANOSECONDS_PER_DAY) == value;
    let nanoseconds = rounded.into_iter().find(reads_back).unwrap_or(exact.round() as i64);
    let since = SignedDuration::from_secs((day * 86_400.0) as i64)
        .saturating_add(SignedDuration::from_nanos(nanoseconds));
    let printer = DateTimePrinter::new();
    let written = EPOCH.checked_add(since).and_then(|moment| match nanoseconds {
        0 => printer.print_date(&moment.date(), &mut *out),
        _ => printer.print_datetime(&moment, &mut *out),
    });
    if written.is_err() {
        write_number(value, out);
    }
}
