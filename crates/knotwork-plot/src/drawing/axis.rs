//! Axes: what they span, and the ticks that fit along them.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use super::PIXEL;
use super::text::Lettering;
use super::ticks::{self, Tick};

/// Values are drawn only within this size, so that their differences are finite.
const LARGEST: f64 = 1e300;

/// The least and the greatest of some values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub low: f64,
    pub high: f64,
}

impl Extent {
    /// The extent of the finite values. If there are none, it contains nothing.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let empty = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };
        let drawable = values.into_iter().filter(|value| value.abs() <= LARGEST);
        drawable.fold(empty, |all, value| all.union(Self { low: value, high: value }))
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn length(self) -> f64 {
        self.high - self.low
    }

    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// How far along a value is: 0 at the low end and 1 at the high end.
    pub fn share(self, value: f64) -> f64 {
        (value - self.low) / self.length()
    }

    /// Evenly spaced values from end to end.
    pub fn spaced(self, count: usize) -> impl Iterator<Item = f64> + Clone {
        let at = move |i: usize| self.low + self.length() * (i as f64 / (count - 1).max(1) as f64);
        (0..count).map(move |index| at(index).min(self.high))
    }

    /// Longer by a share at each end, and always long enough for ticks that differ.
    pub fn padded(self, share: f64) -> Self {
        let size = self.low.abs().max(self.high.abs());
        let pad = match self.length() {
            ..0.0 => return Self { low: 0.0, high: 1.0 },
            _ if size < 1.0 / LARGEST => 1.0,
            length if length <= size * 1e-12 => size / 10.0,
            length => length * share,
        };
        Self { low: self.low - pad, high: self.high + pad }
    }
}

/// What an axis measures.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Scale {
    #[default]
    Numbers,
    /// Logarithms to base 10, labelled with the numbers themselves.
    Logarithmic,
    /// Days since 1970.
    Dates,
    /// Names for 0, 1, 2 and so on.
    Levels(Vec<String>),
}

impl Scale {
    fn ticks(&self, extent: Extent, spacing: f64, widest: i32) -> Vec<Tick> {
        match self {
            Self::Numbers => ticks::numbers(extent, spacing),
            Self::Logarithmic => ticks::powers(extent, spacing),
            Self::Dates => {
                ticks::dates(extent, spacing).unwrap_or_else(|| ticks::numbers(extent, spacing))
            }
            Self::Levels(levels) => {
                let tick = |(index, level): (usize, &String)| Tick {
                    at: index as f64,
                    label: Lettering::TICK.shorten(level, widest),
                };
                levels
                    .iter()
                    .enumerate()
                    .step_by(spacing.ceil().max(1.0) as usize)
                    .map(tick)
                    .collect()
            }
        }
    }
}

/// An extent with its ticks.
#[derive(Clone, Debug)]
pub(super) struct Axis {
    pub extent: Extent,
    pub ticks: Vec<Tick>,
    /// Levels read from the top down, like a table.
    reversed: bool,
}

impl Axis {
    /// An upright axis of some length, whose levels are at most `widest`.
    pub fn upright(scale: &Scale, extent: Extent, length: i32, widest: i32) -> Self {
        let reversed = matches!(scale, Scale::Levels(_));
        let apart = if reversed { 9 * PIXEL } else { (length / 8).min(40 * PIXEL) };
        let spacing = extent.length() * f64::from(apart) / f64::from(length);
        Self { extent, ticks: scale.ticks(extent, spacing, widest), reversed }
    }

    /// A level axis of some length, with as many ticks as leave clear space between their labels.
    /// No label reaches more than `overhang` past an end.
    pub fn level(scale: &Scale, extent: Extent, length: i32, overhang: i32) -> Self {
        let place = |tick: &Tick| (extent.share(tick.at) * f64::from(length)) as i32;
        let half = |tick: &Tick| Lettering::TICK.width(&tick.label) / 2;
        let clear = |pair: &[Tick]| {
            place(&pair[0]) + half(&pair[0]) + 10 * PIXEL <= place(&pair[1]) - half(&pair[1])
        };
        let most = (length / (32 * PIXEL)).clamp(2, 11);
        let mut choices = (1..=most).rev().map(|count| {
            let mut ticks = scale.ticks(extent, extent.length() / f64::from(count), length / 4);
            ticks.retain(|tick| place(tick) + half(tick) <= length + overhang);
            ticks
        });
        let ticks = choices.find(|ticks| ticks.windows(2).all(clear)).unwrap_or_default();
        Self { extent, ticks, reversed: false }
    }

    pub fn widest_label(&self) -> i32 {
        self.ticks.iter().map(|tick| Lettering::TICK.width(&tick.label)).max().unwrap_or(0)
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    /// A value beyond the extent is drawn at the edge.
    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        let share = self.extent.share(*value).clamp(0.0, 1.0);
        let share = if self.reversed { 1.0 - share } else { share };
        start + (share * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let labelled = !hint.weight().allow_light_points();
        self.ticks.iter().filter(|_| labelled).map(|tick| tick.at).collect()
    }

    fn range(&self) -> Range<f64> {
        self.extent.low..self.extent.high
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        let tick = self.ticks.iter().find(|tick| tick.at == *value);
        tick.map(|tick| tick.label.clone()).unwrap_or_default()
    }
}
