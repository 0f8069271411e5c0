//! Least squares, penalized likelihood and the choice of smoothness.
//!
//! ```
//! use knotwork_solve::least_squares;
//! use nalgebra::DMatrix;
//!
//! let x = [0.0_f64, 1.0, 2.0, 3.0, 4.0];
//! let design = DMatrix::from_fn(5, 3, |row, power| x[row].powi(power as i32));
//! let fit = least_squares(&design, &x.map(|x| 1.0 + 0.5 * x * x))?;
//! assert_eq!(fit.rank(), 3);
//! assert!((fit.coefficients()[2] - 0.5).abs() < 1e-12);
//! # Ok::<(), knotwork_solve::SolveError>(())
//! ```
//!
//! | You have | Use |
//! |---|---|
//! | A design matrix | [`least_squares()`]; [`LeastSquares`] for weights, penalties and inequalities |
//! | A [`Basis`](knotwork_core::Basis) and its inputs | [`least_squares_on`]; [`BasisLeastSquares`] for weights and a penalty |
//! | Rows that arrive in blocks | [`BlockwiseQr`] |
//! | Rows with a few neighbouring values each | [`BandedQr`] |
//! | A factorized quadratic and inequalities | [`minimise_quadratic`] |

mod banded;
mod basis;
mod blockwise;
mod checks;
mod chunks;
mod error;
mod fit;
mod geometry;
mod inequality;
mod least_squares;
pub mod likelihood;
mod pivoted;

pub use banded::BandedQr;
pub use basis::{BasisLeastSquares, least_squares_on};
pub use blockwise::BlockwiseQr;
pub use error::SolveError;
pub use fit::Fit;
pub use inequality::{ConstrainedSolution, minimise_quadratic};
pub use least_squares::{LeastSquares, least_squares};
