//! Pictures of fitted additive models as SVG and PNG, and a report as one HTML page. No font or
//! library is needed from the system.
//!
//! ```
//! use knotwork_additive::Gam;
//! use knotwork_core::Table;
//! use knotwork_plot::{Figure, Panel, Series, effects, report};
//!
//! let x: Vec<f64> = (0..100).map(|i| f64::from(i) / 20.0).collect();
//! let y: Vec<f64> = x.iter().map(|x| x.sin() + 0.1 * (997.0 * x).sin()).collect();
//! let data = Table::new().with("x", &x)?.with("y", &y)?;
//! let model = Gam::formula("y ~ s(x)")?.fit(&data)?;
//!
//! assert!(effects(&model, Some(&data))?.to_svg().contains("s(x)"));
//! assert!(report(&model, Some(&data))?.contains("<h2>Checks</h2>"));
//!
//! // A figure of your own.
//! let panel = Panel::new()
//!     .x_label("x")
//!     .with(Series::points(x.iter().copied().zip(y.iter().copied())))
//!     .with(Series::curve(x.iter().copied().zip(model.predict(&data)?)).label("Fit"));
//! assert!(Figure::new([panel]).to_svg().contains("Fit"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Data need the [`observed_columns`](knotwork_inference::observed_columns). They are read a part
//! at a time, and only a sample of rows is kept.

mod basis;
mod diagnostics;
mod drawing;
mod effects;
mod error;
mod html;
mod markup;
mod render;
mod sample;

pub use basis::{basis_functions, basis_functions_over};
pub use diagnostics::diagnostics;
pub use drawing::{Colour, Figure, Panel, Series};
pub use effects::effects;
pub use error::PlotError;
pub use html::{report, summary_html};
pub use render::render;
