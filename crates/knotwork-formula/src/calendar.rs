//! Dates as days since 1970.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::format_number;

const MILLISECONDS_PER_DAY: f64 = 86_400_000.0;

/// A date in ISO form, with the time of day only if it is not midnight.
///
/// ```
/// # use knotwork_formula::format_date;
/// assert_eq!([1.0, 1.5].map(format_date), ["1970-01-02", "1970-01-02 12:00:00"]);
/// ```
pub fn format_date(days: f64) -> String {
    match civil(days) {
        Some(moment) if moment == moment.start_of_day() => moment.date().to_string(),
        Some(moment) => format!("{} {}", moment.date(), moment.time()),
        None => format_number(days),
    }
}

/// A fraction of a day is rarely exact, so times are rounded before they are compared or split.
pub(crate) fn milliseconds(days: f64) -> f64 {
    (days * MILLISECONDS_PER_DAY).round()
}

pub(crate) fn civil(days: f64) -> Option<DateTime> {
    let instant = Timestamp::from_millisecond(milliseconds(days) as i64).ok()?;
    (!days.is_nan()).then(|| Offset::UTC.to_datetime(instant))
}

/// The days since 1970 of an ISO date or time.
pub(crate) fn parse_date(text: &str) -> Option<f64> {
    let text = text.trim();
    let instant = text.parse().or_else(|_| Offset::UTC.to_timestamp(text.parse()?)).ok()?;
    Some(instant.as_millisecond() as f64 / MILLISECONDS_PER_DAY)
}
