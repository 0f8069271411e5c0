//! How partial residuals are shown.

use knotwork_core::Table;
use knotwork_inference::FittedRows;
use knotwork_model::Model;

use super::curves::MOST_BANDS;
use super::input::Input;
use crate::drawing::Extent;
use crate::sample::{self, MOST_DOTS, group_means, last_columns, quantile, sorted, thinned};
use crate::{PlotError, Series};

/// The dots of all the panels together, which keep an SVG to a few megabytes.
const DOTS_IN_FIGURE: usize = 16_000;
const FEWEST_DOTS: usize = 300;
const MOST_GROUPS: usize = 40;

/// What a dot stands for.
#[derive(Clone, Copy)]
pub(super) enum Dots {
    /// A row, of which at most so many are shown.
    Rows(usize),
    /// The mean of some neighbours. One by one, the residuals of yes or no are two stripes that
    /// flatten the curve and say nothing of its fit.
    Groups,
}

impl Dots {
    pub fn new(model: &Model, rows: &FittedRows<'_>) -> Result<Self, PlotError> {
        let most = (DOTS_IN_FIGURE / model.terms().len().max(1)).clamp(FEWEST_DOTS, MOST_DOTS);
        Ok(if sample::is_yes_or_no(model, &rows.table()?) {
            Self::Groups
        } else {
            Self::Rows(most)
        })
    }

    /// Whether they can be read in a panel of so many curves.
    pub fn suit(self, curves: usize) -> bool {
        curves <= if matches!(self, Self::Groups) { 1 } else { MOST_BANDS }
    }

    /// The dots and the extent that the axis should give them, if the term has partial residuals.
    pub fn along(self, input: &Input, rows: &Table<'_>) -> Option<(Series, Extent)> {
        let [partial] = last_columns(rows);
        let pairs = input.places_in(rows).into_iter().zip(partial.iter().copied());
        let points: Vec<(f64, f64)> = pairs.filter(|point| point.1.is_finite()).collect();
        let points = match self {
            _ if points.is_empty() => return None,
            Self::Rows(most) => thinned(points.into_iter(), most).collect(),
            Self::Groups => group_means(points, MOST_GROUPS),
        };
        let extent = within_fences(sorted(points.iter().map(|point| point.1)));
        Some((Series::points(points), extent))
    }

    pub fn caption(self, rows: &FittedRows<'_>) -> String {
        let (meaning, thinning) = match self {
            Self::Rows(most) => ("partial residuals", sample::thinning_note(rows, most)),
            Self::Groups => {
                ("mean partial residuals of groups of neighbouring rows", String::new())
            }
        };
        format!(" Grey dots are {meaning}; any hollow ones lie beyond the axis.{thinning}")
    }
}

/// The extent of the sorted values inside Tukey's outer fences, three interquartile ranges out.
fn within_fences(values: Vec<f64>) -> Extent {
    let (lower, upper) = (quantile(&values, 0.25), quantile(&values, 0.75));
    let fences = Extent { low: lower, high: upper }.padded(3.0);
    Extent::of(values.into_iter().filter(|&value| fences.contains(value)))
}
