//! Terms with one input of numbers or dates: a curve, or one for each level or class.

use super::lattice::Estimate;
use super::{Picture, Subject, reach};
use crate::drawing::{Extent, Scale};
use crate::html::count;
use crate::sample::{last_columns, quantile, sorted, spread, thinned};
use crate::{Colour, Panel, PlotError, Series};

/// Past this many, bands would hide each other.
const MOST_BANDS: usize = 4;
const MOST_CURVES: usize = 100;

/// A curve, and its name if it has others beside it.
type Curve<'e> = (String, &'e [Estimate]);

pub(super) fn picture(subject: &Subject<'_>, along: usize) -> Result<Picture, PlotError> {
    let (lattice, input) = (&subject.lattice, &subject.lattice.inputs[along]);
    let all_cells = lattice.cells();
    let cells: Vec<usize> =
        spread(all_cells.len(), MOST_CURVES).map(|index| all_cells[index]).collect();
    let line = |&cell: &usize| (0..input.size()).map(move |index| cell + index * input.stride);
    let classes = lattice.evaluate(cells.iter().flat_map(line).collect())?;

    // Classes share a panel, unless each has several curves.
    let groups: Vec<(Option<String>, Vec<Curve<'_>>)> = match subject.model.classes() {
        Some(names) if cells.len() == 1 => {
            vec![(None, names.iter().cloned().zip(classes.iter().map(Vec::as_slice)).collect())]
        }
        _ => {
            let names = || cells.iter().map(|&cell| lattice.levels_in(cell));
            let curves = |class: usize| names().zip(classes[class].chunks(input.size())).collect();
            (0..classes.len()).map(|class| (subject.class(class), curves(class))).collect()
        }
    };

    let data = subject.rows.as_ref().map(|rows| {
        let [partial] = last_columns(rows);
        (rows.columns()[along].numbers().unwrap_or_default(), partial)
    });
    let has_bands = groups[0].1.len() <= MOST_BANDS;
    let estimates = classes.iter().flatten();
    let mut heights =
        if has_bands { reach(estimates) } else { Extent::of(estimates.map(|e| e.fit)) };
    if let Some((_, partial)) = data {
        heights = heights.union(bulk(partial, subject.model.family().is_least_squares()));
    }

    let span = Extent::of(input.numbers().iter().copied());
    let panel = |(class, curves): (Option<String>, Vec<Curve<'_>>)| {
        let some = || format!("{} of {} curves", cells.len(), count(all_cells.len()));
        let mut panel = subject
            .panel(class.into_iter().chain((cells.len() < all_cells.len()).then(some)))
            .scales(input.scale(), Scale::Numbers)
            .x_label(&input.name)
            .y_label(subject.effect_label())
            .x_range(span.low..=span.high)
            .with(Series::horizontal(0.0));
        if let Some((x, partial)) = data {
            let dots = x.iter().copied().zip(partial.iter().copied());
            panel.extend([
                Series::points(thinned(dots, subject.most_dots)),
                Series::rug(x.iter().copied()),
            ]);
        }
        with_curves(panel, input.numbers(), &curves)
    };
    Ok(Picture { panels: groups.into_iter().map(panel).collect(), heights: Some(heights) })
}

fn with_curves(mut panel: Panel, x: &[f64], curves: &[Curve<'_>]) -> Panel {
    let band = |(index, (_, curve)): (usize, &Curve<'_>)| {
        let band = Series::band(x.iter().zip(*curve).map(|(&x, at)| (x, at.lower, at.upper)));
        band.colour(Colour::nth(index))
    };
    if curves.len() <= MOST_BANDS {
        panel.extend(curves.iter().enumerate().map(band));
    }
    panel.extend(curves.iter().enumerate().map(|(index, (name, curve))| {
        let line = Series::curve(x.iter().zip(*curve).map(|(&x, at)| (x, at.fit)));
        match curves.len() {
            1 => line,
            ..Colour::COUNT => line.colour(Colour::nth(index)).label(name),
            _ => line.thin().faint(),
        }
    }));
    panel
}

/// The extent of the partial residuals inside Tukey's fences. Working residuals, as of a rare event,
/// have long tails that would flatten the curve, so they get the inner fences.
fn bulk(partial: &[f64], are_ordinary: bool) -> Extent {
    let values = sorted(partial.iter().copied());
    let (lower, upper) = (quantile(&values, 0.25), quantile(&values, 0.75));
    let beyond = (upper - lower) * if are_ordinary { 3.0 } else { 1.5 };
    Extent::of(values.into_iter().filter(|value| (lower - beyond..=upper + beyond).contains(value)))
}
