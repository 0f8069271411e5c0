//! A basis's own functions.

use std::ops::RangeInclusive;

use knotwork_core::{Basis, Side};

use crate::drawing::{Extent, HeatMap};
use crate::{Colour, Figure, Panel, PlotError, Series};

const MOST_CURVES: usize = 500;
const MOST_SURFACES: usize = 64;
/// Past this many, lines at the breaks would hide the curves.
const MOST_BREAKS_MARKED: usize = 40;
const CURVE_POINTS: usize = 400;
const SURFACE_SIDE: usize = 40;

/// The functions of a basis over its domain, or from 0 to 1 if it has none.
///
/// With one input they are curves in one panel, with dashed lines at the breaks. With two, each is
/// a heat map.
pub fn basis_functions(basis: &dyn Basis) -> Result<Figure, PlotError> {
    basis_functions_over(basis, &vec![basis.domain().unwrap_or(0.0..=1.0); basis.inputs()])
}

/// Like [`basis_functions`], over a given range of each input.
pub fn basis_functions_over(
    basis: &dyn Basis,
    ranges: &[RangeInclusive<f64>],
) -> Result<Figure, PlotError> {
    let extents: Vec<Extent> = ranges.iter().map(|r| Extent::of([*r.start(), *r.end()])).collect();
    if extents.len() != basis.inputs() || extents.iter().any(|extent| extent.length() <= 0.0) {
        return Err(PlotError::Ranges(basis.inputs()));
    }
    let within = |limit| match basis.dimension() {
        functions if functions > limit => Err(PlotError::TooManyFunctions { functions, limit }),
        _ => Ok(()),
    };
    match extents[..] {
        [x] => within(MOST_CURVES).map(|()| Figure::new([curves(basis, x)])),
        [x, y] => within(MOST_SURFACES).map(|()| Figure::new(surfaces(basis, x, y))),
        _ => Err(PlotError::Inputs(basis.inputs())),
    }
}

fn curves(basis: &dyn Basis, extent: Extent) -> Panel {
    let mut breaks = basis.breaks();
    breaks.retain(|&at| extent.low < at && at < extent.high);
    let ends = [&[extent.low], &breaks[..], &[extent.high]].concat();

    let mut curves = vec![Vec::new(); basis.dimension()];
    let mut values = vec![0.0; basis.dimension()];
    for pair in ends.windows(2) {
        let piece = Extent { low: pair[0], high: pair[1] };
        let count = ((piece.length() / extent.length() * CURVE_POINTS as f64) as usize).max(8);
        for (index, x) in piece.spaced(count).enumerate() {
            if index + 1 < count {
                basis.values(&[x], &mut values);
            } else {
                basis.derivatives(piece.high, 0, Side::Left, &mut values);
            }
            curves.iter_mut().zip(&values).for_each(|(curve, &value)| curve.push((x, value)));
        }
        for curve in &mut curves {
            // Lying along zero, a local function would hide all the others there.
            let start = curve.len() - count;
            if curve[start..].iter().all(|point| point.1.abs() < 1e-12) {
                curve.truncate(start);
            }
            // Pieces are not joined, so that a jump shows as one.
            curve.push((f64::NAN, f64::NAN));
        }
    }

    let mut panel =
        Panel::new().x_label("x").y_label("Basis function").with(Series::horizontal(0.0));
    panel.extend((breaks.len() <= MOST_BREAKS_MARKED).then(|| Series::verticals(breaks).dashed()));
    let is_named = curves.len() <= Colour::COUNT;
    panel.extend(curves.into_iter().enumerate().map(|(index, curve)| {
        let series = Series::curve(curve).colour(Colour::nth(index));
        if is_named { series.label(name(index)) } else { series }
    }));
    panel.x_range(extent.low..=extent.high)
}

fn surfaces(basis: &dyn Basis, x: Extent, y: Extent) -> impl Iterator<Item = Panel> {
    let mut surfaces = vec![Vec::new(); basis.dimension()];
    let mut values = vec![0.0; basis.dimension()];
    for point in y.spaced(SURFACE_SIDE).flat_map(|y| x.spaced(SURFACE_SIDE).map(move |x| [x, y])) {
        basis.values(&point, &mut values);
        surfaces.iter_mut().zip(&values).for_each(|(surface, &value)| surface.push(value));
    }
    surfaces.into_iter().enumerate().map(move |(index, values)| {
        let shades = Extent::of(values.iter().copied());
        let [x, y] = [x, y].map(|side| side.spaced(SURFACE_SIDE).collect());
        let map = HeatMap { x, y, values, shades };
        Panel::new().title(name(index)).x_label("x1").y_label("x2").heat_map(map)
    })
}

fn name(index: usize) -> String {
    format!("h{}", index + 1)
}
