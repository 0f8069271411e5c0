//! Fits additive models: from terms and data, through passes and solvers, to a fitted model.
//!
//! ```
//! use knotwork_additive::{Gam, Smooth, SmoothBasis};
//! use knotwork_core::Table;
//!
//! let x: Vec<f64> = (0..200).map(|i| f64::from(i) / 200.0).collect();
//! let y: Vec<f64> = x.iter().map(|x| (6.0 * x).sin() + 0.1 * (997.0 * x).sin()).collect();
//! let table = Table::new().with("x", &x)?.with("y", &y)?;
//!
//! let model = Gam::formula(r#"y ~ s(x, bs="cr")"#)?.fit(&table)?;
//! let fitted = model.predict(&Table::new().with("x", &[0.25])?)?;
//! assert!((fitted[0] - 1.5f64.sin()).abs() < 0.05);
//!
//! // The same model from typed terms.
//! let typed = Gam::new("y").term(Smooth::new(["x"]).basis(SmoothBasis::CubicRegression));
//! assert_eq!(typed.fit(&table)?.coefficients(), model.coefficients());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assemble;
mod design_basis;
pub mod engine;
mod error;
mod fit;
mod gam;
pub mod limits;
mod spec;
mod typed;

pub use design_basis::DesignBasis;
pub use engine::Progress;
pub use error::GamError;
pub use gam::Gam;
pub use knotwork_model::anatomy::Method;
pub use spec::{Constraint, Extrapolate, Shape, SmoothBasis};
pub use typed::{Expansion, Smooth, TypedTerm};
