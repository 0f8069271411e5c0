//! The marks that a panel holds.

use plotters::element::{Circle, DashedPathElement, PathElement, Polygon, Rectangle};
use plotters::style::{Color, ShapeStyle};

use super::{Area, Colour, Drawn, Extent, PIXEL, Plot};

type Point = (f64, f64);

#[derive(Clone, Debug)]
enum Marks {
    Curve(Vec<Point>),
    Points(Vec<Point>),
    /// Each x with a lower and an upper y.
    Band(Vec<(f64, f64, f64)>),
    Rug(Vec<f64>),
    Verticals(Vec<f64>),
    Horizontal(f64),
    Segments(Vec<[Point; 2]>),
    /// Opposite corners.
    Bars(Vec<[Point; 2]>),
}

/// Marks of one kind and colour. Values that are not finite are left out, and break a curve.
#[derive(Clone, Debug)]
#[must_use]
pub struct Series {
    marks: Marks,
    colour: Colour,
    dashed: bool,
    /// The width of lines, or the radius of points.
    weight: i32,
    opacity: f64,
    pub(super) label: Option<String>,
}

impl Series {
    fn new(marks: Marks, colour: Colour, weight: i32, opacity: f64) -> Self {
        Self { marks, colour, dashed: false, weight, opacity, label: None }
    }

    /// A line through some (x, y), in their order.
    pub fn curve(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Marks::Curve(points.into_iter().collect()), Colour::Blue, 17, 1.0)
    }

    /// A dot at each (x, y). The more there are, the smaller and fainter.
    pub fn points(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let points: Vec<Point> = points.into_iter().collect();
        let (radius, opacity) = match points.len() {
            0..=100 => (22, 0.7),
            101..=600 => (16, 0.5),
            _ => (12, 0.4),
        };
        Self::new(Marks::Points(points), Colour::Grey, radius, opacity)
    }

    /// Shading between two curves, given as (x, lower, upper).
    pub fn band(limits: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        Self::new(Marks::Band(limits.into_iter().collect()), Colour::Blue, 0, 0.22)
    }

    /// A short mark on the bottom edge at each x.
    pub fn rug(x: impl IntoIterator<Item = f64>) -> Self {
        Self::new(Marks::Rug(x.into_iter().collect()), Colour::Black, 6, 0.5)
    }

    /// A line from bottom to top at each x, as for knots.
    pub fn verticals(x: impl IntoIterator<Item = f64>) -> Self {
        Self::new(Marks::Verticals(x.into_iter().collect()), Colour::Grey, 7, 1.0)
    }

    /// A line from side to side.
    pub fn horizontal(y: f64) -> Self {
        Self::new(Marks::Horizontal(y), Colour::Grey, 7, 1.0)
    }

    /// Separate straight lines.
    pub(crate) fn segments(ends: impl IntoIterator<Item = [Point; 2]>) -> Self {
        Self::new(Marks::Segments(ends.into_iter().collect()), Colour::Blue, 17, 1.0)
    }

    /// Rectangles, each given by opposite corners.
    pub(crate) fn bars(corners: impl IntoIterator<Item = [Point; 2]>) -> Self {
        Self::new(Marks::Bars(corners.into_iter().collect()), Colour::Blue, 0, 0.55)
    }

    /// Solid dots, for estimates as against data.
    pub(crate) fn estimates(points: impl IntoIterator<Item = Point>) -> Self {
        Self::new(Marks::Points(points.into_iter().collect()), Colour::Blue, 30, 1.0)
    }

    /// Names it in the panel's legend.
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Sets the colour.
    pub fn colour(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    /// Makes its lines dashed.
    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    /// Halves the width of its lines, or the size of its dots.
    pub fn thin(self) -> Self {
        Self { weight: (self.weight + 1) / 2, ..self }
    }

    /// Lets what is behind show through.
    pub(crate) fn faint(self) -> Self {
        Self { opacity: self.opacity / 2.0, ..self }
    }

    /// The extents of x and y.
    pub(super) fn extents(&self) -> (Extent, Extent) {
        let of = |points: &[Point]| {
            (Extent::of(points.iter().map(|p| p.0)), Extent::of(points.iter().map(|p| p.1)))
        };
        match &self.marks {
            Marks::Curve(points) | Marks::Points(points) => of(points),
            Marks::Band(limits) => of(&outline(limits)),
            Marks::Rug(x) | Marks::Verticals(x) => (Extent::of(x.iter().copied()), Extent::of([])),
            Marks::Horizontal(y) => (Extent::of([]), Extent::of([*y])),
            Marks::Segments(pairs) | Marks::Bars(pairs) => of(pairs.as_flattened()),
        }
    }

    fn style(&self) -> ShapeStyle {
        self.colour.rgb().mix(self.opacity).stroke_width(self.weight as u32)
    }

    pub(super) fn draw(&self, plot: &Plot<'_>) -> Drawn {
        let (area, origin) = (plot.strip_coord_spec(), plot.get_base_pixel());
        let place = |point: &Point| {
            let (x, y) = plot.map_coordinate(point);
            (x - origin.0, y - origin.1)
        };
        let line = |points: &[Point]| self.draw_line(&area, points.iter().map(place).collect());
        let (x, y) = (plot.get_x_range(), plot.get_y_range());
        let is_finite = |point: &Point| point.0.is_finite() && point.1.is_finite();
        match &self.marks {
            Marks::Curve(points) => points.split(|point| !is_finite(point)).try_for_each(line),
            Marks::Points(points) => points.iter().filter(|p| is_finite(p)).try_for_each(|point| {
                // A dot that the axes cannot reach is drawn hollow at their edge.
                let inside = x.contains(&point.0) && y.contains(&point.1);
                let style =
                    if inside { self.style().filled() } else { self.style().stroke_width(6) };
                area.draw(&Circle::new(place(point), self.weight, style.stroke_width(6)))
            }),
            Marks::Band(limits) => {
                let runs = limits.split(|limits| !(limits.0 + limits.1 + limits.2).is_finite());
                let polygon = |run| Polygon::new(outline(run), self.style());
                runs.filter(|run| !run.is_empty()).try_for_each(|run| plot.draw(&polygon(run)))
            }
            Marks::Rug(at) => {
                let feet = at.iter().filter(|at| x.contains(at)).map(|&at| place(&(at, y.start)));
                let mut feet: Vec<(i32, i32)> = feet.collect();
                feet.sort_unstable();
                feet.dedup_by_key(|foot| foot.0 / self.weight);
                feet.iter()
                    .try_for_each(|&(x, y)| self.draw_line(&area, vec![(x, y), (x, y - 5 * PIXEL)]))
            }
            Marks::Verticals(at) => {
                let mut inside = at.iter().filter(|at| x.contains(at));
                inside.try_for_each(|&at| line(&[(at, y.start), (at, y.end)]))
            }
            Marks::Horizontal(at) if y.contains(at) => line(&[(x.start, *at), (x.end, *at)]),
            Marks::Horizontal(_) => Ok(()),
            Marks::Segments(pairs) => pairs
                .iter()
                .filter(|ends| ends.iter().all(is_finite))
                .try_for_each(|ends| line(ends)),
            Marks::Bars(pairs) => pairs.iter().try_for_each(|&corners| {
                plot.draw(&Rectangle::new(corners, self.style().filled()))
            }),
        }
    }

    fn draw_line(&self, area: &Area<'_>, mut path: Vec<(i32, i32)>) -> Drawn {
        path.dedup();
        match path.len() {
            0 | 1 => Ok(()),
            _ if self.dashed => {
                area.draw(&DashedPathElement::new(path, 4 * PIXEL, 3 * PIXEL, self.style()))
            }
            _ => area.draw(&PathElement::new(path, self.style())),
        }
    }

    /// Draws a sample for a legend, to the right of a point.
    pub(super) fn draw_key(&self, area: &Area<'_>, (x, y): (i32, i32), width: i32) -> Drawn {
        let filled = self.style().filled();
        match self.marks {
            Marks::Points(_) => {
                area.draw(&Circle::new((x + width / 2, y), self.weight.max(22), filled))
            }
            Marks::Band(_) | Marks::Bars(_) => {
                area.draw(&Rectangle::new([(x, y - 4 * PIXEL), (x + width, y + 4 * PIXEL)], filled))
            }
            _ => self.draw_line(area, vec![(x, y), (x + width, y)]),
        }
    }
}

/// Along the lower edge of a band and back along the upper.
fn outline(limits: &[(f64, f64, f64)]) -> Vec<Point> {
    let lower = limits.iter().map(|&(x, lower, _)| (x, lower));
    lower.chain(limits.iter().rev().map(|&(x, _, upper)| (x, upper))).collect()
}
