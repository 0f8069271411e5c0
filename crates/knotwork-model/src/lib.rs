//! A fitted additive model: prediction, the saved file and export. It is all that a service needs,
//! and holds no solver. `knotwork fit --out` writes a model file; the one below comes with this
//! crate's source.
//!
//! ```
//! use knotwork_model::{Model, Table};
//!
//! let model = Model::load("tests/saved/version-1/line.model.json")?;
//! assert_eq!(model.formula(), "y ~ x");
//!
//! let rows = Table::new().with("x", &[0.1, 0.5])?;
//! let means = model.predict(&rows)?;
//! assert!((means[1] - 0.3224).abs() < 1e-4);
//!
//! let prediction = model.predictor().with_variances().predict(&rows)?;
//! assert!((prediction.variances[1].sqrt() - 0.1672).abs() < 1e-4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod design;
mod error;
pub mod export;
mod family;
mod file;
mod frame;
mod inputs;
mod model;
mod note;
mod placement;
mod predict;
mod record;
mod rows;
mod term;
mod validate;
mod variance;

pub use error::ModelError;
#[doc(hidden)]
pub use file::write_atomically;
pub use file::{FORMAT_VERSION, MAX_FILE_BYTES};
pub use knotwork_core::{Column, Table};
pub use model::Model;
pub use note::Note;
pub use predict::{Prediction, Predictor, RowPredictor};

/// What a model is made of, for the crates that fit models and look into them. It may change
/// in any release; the saved file's format is what stays.
pub mod anatomy {
    pub use crate::design::{Block, Design, Margin, MarginBasis, Outside};
    pub use crate::family::NamedFamily;
    pub use crate::frame::{Domain, Frame, Variable};
    pub use crate::inputs::Inputs;
    pub use crate::placement::Placement;
    pub use crate::record::{Estimate, Method, Record, Smoothing, Statistics, Uncertainty};
    pub use crate::rows::{Cases, Rows, UNSEEN};
    pub use crate::term::{Contrast, Map, Part, Smooth, Term, TermKind};
    pub use crate::validate::MAX_DENSE_COLUMNS;
}
