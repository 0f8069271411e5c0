//! Figures of plain numbers. Nothing here knows of models.

mod axis;
mod colour;
mod figure;
mod heat_map;
mod legend;
mod panel;
mod raster;
mod series;
mod text;
mod ticks;

use plotters::coord::Shift;
use plotters::prelude::{Cartesian2d, DrawingArea, DrawingAreaErrorKind, SVGBackend};

use axis::Axis;
pub(crate) use axis::{Extent, Scale};
pub use colour::Colour;
pub use figure::Figure;
pub(crate) use heat_map::HeatMap;
pub use panel::Panel;
pub use series::Series;
pub(crate) use text::printable;

/// Lengths are in tenths of a pixel: plotters rounds to whole units, which would make curves jagged.
const PIXEL: i32 = 10;

/// A part of the page, measured from its top left corner.
type Area<'svg> = DrawingArea<SVGBackend<'svg>, Shift>;

/// The part of a panel between its axes, measured in the data's units.
type Plot<'svg> = DrawingArea<SVGBackend<'svg>, Cartesian2d<Axis, Axis>>;

type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;
