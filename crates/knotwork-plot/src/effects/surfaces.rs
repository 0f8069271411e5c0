//! Terms with several inputs of numbers or dates: heat maps of the first two, at chosen values of the rest.

use knotwork_core::Table;

use super::input::Input;
use super::lattice::Lattice;
use super::{Picture, Subject};
use crate::PlotError;
use crate::drawing::{Extent, HeatMap};
use crate::html::count;
use crate::sample::spread;

/// A point is blank if no row is this near, with each input's range as 1. It is mgcv's `too.far`.
const TOO_FAR: f64 = 0.1;

/// A third input is cut into this many equal slabs, and shown at the middle of each.
const SLABS: usize = 3;
const MOST_CELLS: usize = 12;

/// A plane through a lattice.
struct Plane<'l> {
    lattice: &'l Lattice<'l>,
    /// The inputs that vary.
    axes: [&'l Input; 2],
    /// Its first row, which gives the values of the other inputs.
    origin: usize,
}

pub(super) fn picture(subject: &Subject<'_>, [x, y]: [&Input; 2]) -> Result<Picture, PlotError> {
    let lattice = &subject.lattice;
    let cells = lattice.cells();
    let some = (cells.len() > MOST_CELLS).then(|| format!("one of {}", count(cells.len())));

    let mut surfaces = Vec::new();
    for origin in origins(lattice, &cells) {
        let plane = Plane { lattice, axes: [x, y], origin };
        let near = subject.rows.as_ref().map(|rows| plane.near(rows));
        for (class, estimates) in lattice.evaluate(plane.rows())?.into_iter().enumerate() {
            let is_shown = |point: usize| near.as_ref().is_none_or(|near| near[point]);
            let value =
                |point: usize| if is_shown(point) { estimates[point].fit } else { f64::NAN };
            let fixed =
                plane.fixed().map(|input| format!("{} = {}", input.name, input.text_in(origin)));
            let panel =
                subject.panel(subject.class(class).into_iter().chain(fixed).chain(some.clone()));
            surfaces.push((panel, (0..estimates.len()).map(value).collect::<Vec<_>>()));
        }
    }

    let shades = Extent::of(surfaces.iter().flat_map(|(_, values)| values).copied());
    let panels = surfaces.into_iter().map(|(panel, values)| {
        let map = HeatMap { x: x.places(), y: y.places(), values, shades };
        panel
            .scales(x.scale.clone(), y.scale.clone())
            .x_label(&x.name)
            .y_label(&y.name)
            .heat_map(map)
    });
    Ok(Picture::of(panels.collect()))
}

/// The first row of each plane to draw. Inputs after the third stay at their middles.
fn origins(lattice: &Lattice<'_>, cells: &[usize]) -> Vec<usize> {
    let mut origins: Vec<usize> =
        spread(cells.len(), MOST_CELLS).map(|index| cells[index]).collect();
    for (order, input) in lattice.continuous().into_iter().enumerate().skip(2) {
        let slabs = if order == 2 { SLABS } else { 1 };
        let middle = |slab: usize| (2 * slab + 1) * input.size() / (2 * slabs) * input.stride;
        origins = origins
            .iter()
            .flat_map(|origin| (0..slabs).map(move |slab| origin + middle(slab)))
            .collect();
    }
    origins
}

impl Plane<'_> {
    /// The other inputs.
    fn fixed(&self) -> impl Iterator<Item = &Input> {
        let is_fixed =
            |input: &&Input| self.axes.iter().all(|axis| axis.position != input.position);
        self.lattice.inputs.iter().filter(is_fixed)
    }

    /// Its rows of the lattice, with the first axis running fastest.
    fn rows(&self) -> Vec<usize> {
        let [x, y] = self.axes;
        let line = |up: usize| {
            (0..x.size()).map(move |across| self.origin + across * x.stride + up * y.stride)
        };
        (0..y.size()).flat_map(line).collect()
    }

    /// Whether each of its points is near a row of data with its levels and in its slab.
    fn near(&self, data: &Table<'_>) -> Vec<bool> {
        let mut rows: Vec<usize> = (0..data.rows()).collect();
        for input in self.fixed() {
            let leeway = if input.is_discrete() { 0 } else { input.size().div_ceil(2 * SLABS) };
            let (nearest, own) = (input.nearest_in(data), input.index_in(self.origin));
            rows.retain(|&row| nearest[row].abs_diff(own) <= leeway);
        }
        let [across, up] = self.axes.map(|axis| axis.nearest_in(data));
        let mut occupied: Vec<_> = rows.into_iter().map(|row| [across[row], up[row]]).collect();
        occupied.sort_unstable();
        occupied.dedup();

        let side = self.axes[0].size();
        let radius = TOO_FAR * (side - 1) as f64;
        let around = |centre: usize| {
            centre.saturating_sub(radius as usize)..side.min(centre + radius as usize + 1)
        };
        let mut near = vec![false; side * side];
        for [x, y] in occupied {
            for (across, up) in around(y).flat_map(|up| around(x).map(move |across| (across, up))) {
                let distance = (across.abs_diff(x).pow(2) + up.abs_diff(y).pow(2)) as f64;
                near[up * side + across] |= distance <= radius * radius;
            }
        }
        near
    }
}
