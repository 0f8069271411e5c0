//! A surface as coloured cells, with contours and a colour bar.

use plotters::element::{PathElement, Rectangle};
use plotters::style::colors::colormaps::ViridisRGB;
use plotters::style::text_anchor::HPos;
use plotters::style::{Color, RGBColor, WHITE};

use super::text::Lettering;
use super::{Area, Axis, Drawn, Extent, PIXEL, Plot, Scale};

const BEFORE_BAR: i32 = 8 * PIXEL;
const BAR: i32 = 9 * PIXEL;
const AFTER_BAR: i32 = 4 * PIXEL;

/// Cells reach this far under their later neighbours, or anti-aliasing would show the seams.
const OVERLAP: i32 = PIXEL;

/// Values on a grid, with x running fastest. NaN is left blank.
#[derive(Clone, Debug)]
pub(crate) struct HeatMap {
    /// The places of the columns: at least two, in order.
    pub x: Vec<f64>,
    /// Those of the rows.
    pub y: Vec<f64>,
    pub values: Vec<f64>,
    /// The values at the ends of the colour bar.
    pub shades: Extent,
}

impl HeatMap {
    /// The axis of a colour bar of some height.
    pub(super) fn bar_axis(&self, height: i32) -> Axis {
        Axis::upright(&Scale::Numbers, self.shades.padded(0.0), height, 0)
    }

    /// The width of the colour bar with its labels.
    pub(super) fn bar_width(&self, height: i32) -> i32 {
        BEFORE_BAR + BAR + AFTER_BAR + self.bar_axis(height).widest_label()
    }

    /// The point at a column and row, which need not be whole.
    fn point(&self, column: f64, row: f64) -> (f64, f64) {
        let interpolate = |places: &[f64], index: f64| {
            let before = (index as usize).min(places.len() - 2);
            places[before] + (index - before as f64) * (places[before + 1] - places[before])
        };
        (interpolate(&self.x, column), interpolate(&self.y, row))
    }

    pub(super) fn draw(&self, plot: &Plot<'_>, bar: &Axis) -> Drawn {
        let (area, origin) = (plot.strip_coord_spec(), plot.get_base_pixel());
        for (index, &value) in self.values.iter().enumerate().filter(|(_, value)| value.is_finite())
        {
            let (column, row) = ((index % self.x.len()) as f64, (index / self.x.len()) as f64);
            let (left, bottom) = plot.map_coordinate(&self.point(column - 0.5, row - 0.5));
            let (right, top) = plot.map_coordinate(&self.point(column + 0.5, row + 0.5));
            let corners = [
                (left.min(right), top.min(bottom) - OVERLAP),
                (left.max(right) + OVERLAP, top.max(bottom)),
            ];
            let corners = corners.map(|(x, y)| (x - origin.0, y - origin.1));
            area.draw(&Rectangle::new(corners, shade(bar.extent.share(value)).filled()))?;
        }
        let mut pieces = bar.ticks.iter().flat_map(|tick| self.contour(tick.at));
        pieces.try_for_each(|ends| {
            plot.draw(&PathElement::new(ends, WHITE.mix(0.85).stroke_width(7)))
        })
    }

    /// The pieces of a level curve, by marching squares.
    fn contour(&self, level: f64) -> Vec<[(f64, f64); 2]> {
        let excess =
            |(column, row): (usize, usize)| self.values[row * self.x.len() + column] - level;
        let crossing = |edge: &[(usize, usize)]| {
            let (from, to) = (excess(edge[0]), excess(edge[1]));
            let between =
                |a: usize, b: usize| a as f64 + (b as f64 - a as f64) * from / (from - to);
            let point = || self.point(between(edge[0].0, edge[1].0), between(edge[0].1, edge[1].1));
            ((from < 0.0) != (to < 0.0)).then(point)
        };
        let cells =
            (1..self.y.len()).flat_map(|row| (1..self.x.len()).map(move |column| (column, row)));
        let rims = cells.map(|(c, r)| [(c, r), (c - 1, r), (c - 1, r - 1), (c, r - 1), (c, r)]);
        let whole = rims.filter(|rim| rim.iter().all(|&corner| excess(corner).is_finite()));
        let crossings: Vec<_> =
            whole.flat_map(|rim| rim.windows(2).filter_map(crossing).collect::<Vec<_>>()).collect();
        crossings.as_chunks().0.to_vec()
    }
}

/// Draws a colour bar beside the top right corner of a plot.
pub(super) fn draw_bar(area: &Area<'_>, bar: &Axis, corner: (i32, i32), height: i32) -> Drawn {
    const STEPS: i32 = 64;
    let (left, bottom) = (corner.0 + BEFORE_BAR, corner.1 + height);
    for step in 0..STEPS {
        let corners = [(left, corner.1), (left + BAR, bottom - height * step / STEPS)];
        let colour = shade((f64::from(step) + 0.5) / f64::from(STEPS));
        area.draw(&Rectangle::new(corners, colour.filled()))?;
    }
    bar.ticks.iter().try_for_each(|tick| {
        let y = bottom - (bar.extent.share(tick.at) * f64::from(height)) as i32;
        area.draw(&PathElement::new([(left, y), (left + BAR, y)], WHITE.stroke_width(7)))?;
        let at = (left + BAR + AFTER_BAR, y - Lettering::TICK.height(1) / 2);
        Lettering::TICK.write(area, std::slice::from_ref(&tick.label), at, HPos::Left)
    })
}

/// Viridis keeps its order in grey, and has no white to mistake for a blank.
fn shade(share: f64) -> RGBColor {
    ViridisRGB::get_color(share.clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_contour_of_a_bowl_is_a_circle() {
        let span = Extent { low: -1.0, high: 1.0 };
        let values = span.spaced(41).flat_map(|y| span.spaced(41).map(move |x| x * x + y * y));
        let side: Vec<f64> = span.spaced(41).collect();
        let bowl = HeatMap { x: side.clone(), y: side, values: values.collect(), shades: span };
        let pieces = bowl.contour(0.5);
        let length: f64 = pieces.iter().map(|[a, b]| (a.0 - b.0).hypot(a.1 - b.1)).sum();
        assert!(pieces.as_flattened().iter().all(|(x, y)| (x * x + y * y - 0.5).abs() < 1e-3));
        assert!((length - std::f64::consts::TAU * 0.5f64.sqrt()).abs() < 0.01);
    }
}
