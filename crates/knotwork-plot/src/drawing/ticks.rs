//! Round numbers and round dates.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{Span, Timestamp};

use super::Extent;

const SECONDS_PER_DAY: f64 = 86_400.0;
const DAYS_PER_MONTH: f64 = 30.44;

/// A labelled place on an axis.
#[derive(Clone, Debug)]
pub(super) struct Tick {
    pub at: f64,
    pub label: String,
}

/// The least of 1, 2 or 5 times a power of ten that is at least `least`, and the power.
fn round_step(least: f64) -> (f64, i32) {
    let power = least.log10().floor() as i32;
    let multiple = [1.0, 2.0, 5.0].into_iter().find(|m| m * 10f64.powi(power) >= least);
    multiple.map_or((10f64.powi(power + 1), power + 1), |m| (m * 10f64.powi(power), power))
}

fn multiples(step: f64, extent: Extent) -> impl Iterator<Item = f64> {
    let (first, last) = ((extent.low / step).ceil() as i64, (extent.high / step).floor() as i64);
    (first..=last).map(move |multiple| multiple as f64 * step)
}

/// Round numbers at least `spacing` apart, with just the digits that tell them apart.
pub(super) fn numbers(extent: Extent, spacing: f64) -> Vec<Tick> {
    let (step, power) = round_step(spacing);
    let magnitude = extent.low.abs().max(extent.high.abs()).log10().floor() as i32;
    let label = |at: f64| match magnitude {
        _ if at == 0.0 => "0".to_owned(),
        -4..=6 => format!("{at:.*}", (-power).max(0) as usize),
        _ => format!(
            "{:.*}e{magnitude}",
            (magnitude - power).max(0) as usize,
            at / 10f64.powi(magnitude)
        ),
    };
    multiples(step, extent).map(|at| Tick { at, label: label(at).replace('-', "−") }).collect()
}

/// Round numbers whose logarithms are at least `spacing` apart, placed at those logarithms.
pub(super) fn powers(extent: Extent, spacing: f64) -> Vec<Tick> {
    let digits: &[f64] = match spacing {
        ..0.3 => &[1.0, 2.0, 5.0],
        ..0.47 => &[1.0, 3.0],
        _ => &[1.0],
    };
    let is_plain = -5.0 < extent.low && extent.high < 7.0;
    let tick = |digit: f64, power: f64| {
        let label = match is_plain {
            true => format!("{:.*}", (-power).max(0.0) as usize, digit * 10f64.powf(power)),
            false => format!("{digit}e{power}").replace('-', "−"),
        };
        Tick { at: power + digit.log10(), label }
    };
    let decades = multiples(spacing.ceil(), Extent { low: extent.low.floor(), ..extent });
    let ticks = decades.flat_map(|power| digits.iter().map(move |&digit| tick(digit, power)));
    ticks.filter(|tick| extent.contains(tick.at)).collect()
}

/// Round dates at least `spacing` days apart, unless the extent is beyond the calendar.
pub(super) fn dates(extent: Extent, spacing: f64) -> Option<Vec<Tick>> {
    const SECONDS: [f64; 14] =
        [1., 2., 5., 15., 30., 60., 120., 300., 900., 1800., 3600., 10_800., 21_600., 43_200.];
    const DAYS: [f64; 4] = [1.0, 2.0, 7.0, 14.0];

    let steps = SECONDS.map(|seconds| seconds / SECONDS_PER_DAY).into_iter().chain(DAYS);
    let Some(step) = steps.into_iter().find(|&step| step >= spacing) else {
        return month_starts(extent, spacing / DAYS_PER_MONTH);
    };
    let mut previous: Option<DateTime> = None;
    let tick = |at: f64| {
        let moment = civil(at)?;
        let before = previous.replace(moment);
        let new_day = before.is_none_or(|before| before.date() != moment.date());
        let new_year = before.is_none_or(|before| before.year() != moment.year());
        let day = if new_year { "%-d %b %Y" } else { "%-d %b" };
        let time = if step * SECONDS_PER_DAY < 59.0 { "%H:%M:%S" } else { "%H:%M" };
        let format = match (step < 1.0, new_day) {
            (false, _) => day.to_owned(),
            (true, true) => format!("%-d %b {time}"),
            (true, false) => time.to_owned(),
        };
        Some(Tick { at, label: moment.strftime(&format).to_string() })
    };
    multiples(step, extent).map(tick).collect()
}

/// The first days of months or years, at least `spacing` months apart.
fn month_starts(extent: Extent, spacing: f64) -> Option<Vec<Tick>> {
    let within_year = [1.0, 2.0, 3.0, 6.0, 12.0].into_iter().find(|&months| months >= spacing);
    let step = within_year.unwrap_or_else(|| 12.0 * round_step(spacing / 12.0).0);
    let month_of =
        |days| civil(days).map(|d| 12.0 * f64::from(d.year()) + f64::from(d.month() - 1));
    let months = Extent { low: month_of(extent.low)?, high: month_of(extent.high)? };
    let tick = |month: f64| {
        let start = DateTime::ZERO.checked_add(Span::new().try_months(month as i64).ok()?).ok()?;
        let at = Offset::UTC.to_timestamp(start).ok()?.as_second() as f64 / SECONDS_PER_DAY;
        let label = start.strftime(if step < 12.0 { "%b %Y" } else { "%Y" }).to_string();
        extent.contains(at).then_some(Tick { at, label })
    };
    Some(multiples(step, months).filter_map(tick).collect())
}

fn civil(days: f64) -> Option<DateTime> {
    let instant = Timestamp::from_second((days * SECONDS_PER_DAY).round() as i64).ok()?;
    Some(Offset::UTC.to_datetime(instant))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(ticks: Vec<Tick>) -> String {
        ticks.into_iter().map(|tick| tick.label).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn numbers_have_the_digits_that_tell_them_apart() {
        let at = |low, high, spacing| labels(numbers(Extent { low, high }, spacing));
        assert_eq!(at(-0.25, 0.45, 0.15), "−0.2|0|0.2|0.4");
        assert_eq!(at(0.0, 250.0, 60.0), "0|100|200");
        assert_eq!(at(1000.005, 1000.025, 0.009), "1000.01|1000.02");
        assert_eq!(at(0.0, 1.6e9, 4e8), "0|0.5e9|1.0e9|1.5e9");
        assert_eq!(at(-3e-7, 3e-7, 1.5e-7), "−2e−7|0|2e−7");
    }

    #[test]
    fn logarithms_are_labelled_with_their_numbers() {
        let at = |low, high, spacing| labels(powers(Extent { low, high }, spacing));
        assert_eq!(at(-0.8, 0.8, 0.2), "0.2|0.5|1|2|5");
        assert_eq!(at(0.0, 2.0, 0.4), "1|3|10|30|100");
        assert_eq!(at(-3.0, 9.0, 3.5), "1e0|1e4|1e8");
    }

    #[test]
    fn dates_fall_on_the_calendar() {
        let at = |low, high, spacing| labels(dates(Extent { low, high }, spacing).unwrap());
        assert_eq!(at(-4300.0, 11_000.0, 3000.0), "1960|1970|1980|1990|2000");
        assert_eq!(at(10.0, 400.0, 100.0), "Jul 1970|Jan 1971");
        assert_eq!(at(362.5, 365.5, 0.8), "30 Dec 1970|31 Dec|1 Jan 1971");
        assert_eq!(at(0.4, 1.1, 0.2), "1 Jan 12:00|18:00|2 Jan 00:00");
        assert_eq!(dates(Extent { low: 300.0, high: 400.0 }, 300.0).unwrap()[0].at, 365.0);
        assert!(dates(Extent { low: 0.0, high: 1e12 }, 1e11).is_none());
    }
}
