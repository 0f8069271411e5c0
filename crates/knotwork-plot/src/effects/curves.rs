//! Terms with one input of numbers or dates: a curve, or one for each level or class.

use super::input::Input;
use super::lattice::Estimate;
use super::{Picture, Subject, reach};
use crate::drawing::{Extent, Scale};
use crate::html::count;
use crate::sample::spread;
use crate::{Colour, Panel, PlotError, Series};

/// Past this many, bands would hide each other.
pub(super) const MOST_BANDS: usize = 4;
const MOST_CURVES: usize = 100;

/// A curve, and its name if it has others beside it.
type Curve<'e> = (String, &'e [Estimate]);

pub(super) fn picture(subject: &Subject<'_>, input: &Input) -> Result<Picture, PlotError> {
    let lattice = &subject.lattice;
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

    let in_each = groups[0].1.len();
    let rug = subject.rows.as_ref().map(|rows| input.places_in(rows));
    let rows = subject.rows.as_ref().zip(subject.dots).filter(|(_, dots)| dots.suit(in_each));
    let dots = rows.and_then(|(rows, dots)| dots.along(input, rows));
    let estimates = classes.iter().flatten();
    let own =
        if in_each <= MOST_BANDS { reach(estimates) } else { Extent::of(estimates.map(|e| e.fit)) };
    let heights = Some(dots.as_ref().map_or(own, |(_, bulk)| own.union(*bulk)));

    let places = input.places();
    let span = Extent::of(places.iter().copied());
    let panel = |(class, curves): (Option<String>, Vec<Curve<'_>>)| {
        let some = || format!("{} of {} curves", cells.len(), count(all_cells.len()));
        let mut panel = subject
            .panel(class.into_iter().chain((cells.len() < all_cells.len()).then(some)))
            .scales(input.scale.clone(), Scale::Numbers)
            .x_label(&input.name)
            .y_label(subject.effect_label())
            .x_range(span.low..=span.high)
            .with(Series::horizontal(0.0));
        panel.extend(
            dots.clone().map(|(series, _)| series).into_iter().chain(rug.clone().map(Series::rug)),
        );
        with_curves(panel, &places, &curves)
    };
    Ok(Picture {
        panels: groups.into_iter().map(panel).collect(),
        heights,
        has_dots: dots.is_some(),
    })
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
