//! Regression with basis functions, splines and generalized additive models.
//!
//! ```
//! use knotwork::prelude::*;
//!
//! let x: Vec<f64> = (0..300).map(|i| f64::from(i) / 100.0).collect();
//! let y: Vec<f64> = x.iter().map(|x| x * x + 0.01 * (997.0 * x).sin()).collect();
//!
//! // Pick and choose: quadratic pieces, two knots, 9 dimensions; continuity leaves 7.
//! let pieces = PiecewisePolynomial::new(0.0..=3.0, [1.0, 2.0], 2)?;
//! let joined = Constraints::on(&pieces).continuous(0).apply()?;
//! let fit = least_squares(&joined.design(&x)?, &y)?;
//! let curve = joined.curve(fit.coefficients());
//! assert_eq!((pieces.dimension(), joined.dimension()), (9, 7));
//! assert!((curve.slope(1.5) - 3.0).abs() < 0.01);
//!
//! // The whole model, from a formula.
//! let age: Vec<f64> = (0..300).map(|i| f64::from(20 + i % 50)).collect();
//! let famhist: Vec<&str> = (0..300).map(|i| ["absent", "present", "absent"][i % 3]).collect();
//! let chd: Vec<f64> = (0..300).map(|i| f64::from(i * 37 % 61 < i % 50)).collect();
//! let table = Table::new().with("age", age)?.with("famhist", famhist)?.with("chd", chd)?;
//! let model = Gam::formula("chd ~ s(age) + famhist")?.family(Binomial::logit()).fit(&table)?;
//! assert!(Summary::new(&model).smooths[0].test.p_value.is_some_and(|p| p < 0.001));
//! # Ok::<(), knotwork::Error>(())
//! ```
//!
//! Each module is a crate that can also be used alone.
//!
//! | Feature | What it adds |
//! |---|---|
//! | `data` (default) | The module `data`, which reads CSV, Parquet and Arrow |
//! | `plot` (default) | The module `plot`, which draws SVG, PNG and HTML |
//! | `lapack` | Factorizations by the system's OpenBLAS in place of faer |

#[cfg(feature = "data")]
pub mod data;
mod error;
mod options;
pub mod prelude;
pub mod stream;

pub use error::Error;
pub use knotwork_additive as additive;
pub use knotwork_basis as basis;
pub use knotwork_constraints as constraints;
pub use knotwork_core as core;
pub use knotwork_family as family;
pub use knotwork_formula as formula;
pub use knotwork_inference as inference;
pub use knotwork_model as model;
#[cfg(feature = "plot")]
pub use knotwork_plot as plot;
pub use knotwork_solve as solve;
pub use nalgebra;
pub use options::FitOptions;
