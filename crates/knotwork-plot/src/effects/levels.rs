//! Terms of factors alone: an interval for each level, or each combination of levels.

use super::lattice::Estimate;
use super::{Picture, Subject, reach};
use crate::drawing::Scale;
use crate::html::count;
use crate::sample::spread;
use crate::{Panel, PlotError, Series};

/// With more levels than these, a term shows their distribution in place of their names.
const MOST_NAMED: usize = 60;
const MOST_NAMED_IF_RANDOM: usize = 12;
const MOST_RANKED: usize = 200;

pub(super) fn picture(subject: &Subject<'_>) -> Result<Picture, PlotError> {
    let cells = subject.lattice.cells();
    let classes = subject.lattice.evaluate(cells.clone())?;
    let extent = reach(classes.iter().flatten());
    let range = extent.low..=extent.high;
    let is_random = subject.term.smooth().is_some_and(|smooth| smooth.random);
    let is_named = cells.len() <= if is_random { MOST_NAMED_IF_RANDOM } else { MOST_NAMED };

    let panel = |(class, estimates): (usize, Vec<Estimate>)| {
        let panel = subject.panel(subject.class(class));
        if is_named {
            let names = cells.iter().map(|&cell| subject.lattice.levels_in(cell)).collect();
            named(panel, names, &estimates).x_label(subject.effect_label()).x_range(range.clone())
        } else {
            ranked(panel, estimates).y_label(subject.effect_label()).y_range(range.clone())
        }
    };
    Ok(Picture::of(classes.into_iter().enumerate().map(panel).collect()))
}

/// Levels down the side, where long names can be read.
fn named(panel: Panel, names: Vec<String>, estimates: &[Estimate]) -> Panel {
    let rows = || estimates.iter().zip((0..).map(f64::from));
    panel
        .scales(Scale::Numbers, Scale::Levels(names))
        .with(Series::verticals([0.0]))
        .with(Series::segments(rows().map(|(at, row)| [(at.lower, row), (at.upper, row)])))
        .with(Series::estimates(rows().map(|(at, row)| (at.fit, row))))
}

/// Levels from the lowest effect to the highest.
fn ranked(panel: Panel, mut estimates: Vec<Estimate>) -> Panel {
    estimates.sort_by(|a, b| a.fit.total_cmp(&b.fit));
    let shown =
        spread(estimates.len(), MOST_RANKED).map(|rank| (rank as f64 + 1.0, estimates[rank]));
    let intervals = shown.clone().map(|(rank, at)| [(rank, at.lower), (rank, at.upper)]);
    panel
        .x_label(format!("Rank among {} levels", count(estimates.len())))
        .with(Series::horizontal(0.0))
        .with(Series::segments(intervals).thin().faint())
        .with(Series::estimates(shown.map(|(rank, at)| (rank, at.fit))).thin())
}
