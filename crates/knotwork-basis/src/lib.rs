//! Splines, polynomials and other function bases, with penalties and design matrices.
//!
//! Quadratic pieces on two knots have 9 dimensions, and continuity leaves 7:
//!
//! ```
//! use knotwork_basis::{Constraints, PiecewisePolynomial, knots, prelude::*};
//!
//! let pieces = PiecewisePolynomial::new(0.0..=3.0, [1.0, 2.0], 2)?;
//! let joined = Constraints::on(&pieces).continuous(0).apply()?;
//! assert_eq!((pieces.dimension(), joined.dimension()), (9, 7));
//!
//! let x = knots::evenly(0.0, 3.0, 50);
//! let y = nalgebra::DVector::from_iterator(50, x.iter().map(|x| x * x));
//! let coefficients = joined.design(&x)?.svd(true, true).solve(&y, 1e-12)?;
//! let curve = joined.curve(&coefficients);
//! assert!((curve.slope(1.5) - 3.0).abs() < 1e-9);
//! assert!((curve.invert(6.25).unwrap() - 2.5).abs() < 1e-9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | For | Use |
//! |---|---|
//! | Your own functions | [`Closures`], or implement [`Basis`] |
//! | Polynomials | [`Constant`], [`Linear`], [`Powers`], [`OrthogonalPolynomials`] |
//! | Splines | [`BSplines`], [`TruncatedPowers`]; natural, periodic, M- and I-splines in [`Splines`] |
//! | Pieces, joined as you choose | [`PiecewisePolynomial`] and [`Constraints`] |
//! | Seasons and factors | [`Fourier`], [`Indicators`] |
//! | Bases with penalties | [`smooths`] |
//! | Bases from bases | [`Joined`], [`TensorProduct`], [`Transformed`], [`span`] |
//! | Design matrices | [`Design`] |
//! | Fitted functions | [`Curve`], [`Function`] |

mod bsplines;
mod closures;
mod combination;
mod compound;
mod curve;
mod design;
mod error;
mod fourier;
mod function;
mod indicators;
mod inverse;
mod kinds;
pub mod knots;
mod linear;
mod memory;
mod orthogonal;
mod piecewise;
mod powers;
pub mod prelude;
mod radial;
pub mod smooths;
pub mod span;
mod splines;
mod table;
mod thin_plate;
mod truncated;

pub use bsplines::BSplines;
pub use closures::Closures;
pub use compound::{Joined, TensorProduct, Transformed};
pub use curve::{Curve, Piece};
pub use error::BasisError;
pub use fourier::Fourier;
pub use function::Function;
pub use indicators::Indicators;
pub use knotwork_constraints::{Constrained, ConstraintError, Constraints};
pub use knotwork_core::{Basis, Side};
pub use linear::{Constant, Linear};
pub use orthogonal::OrthogonalPolynomials;
pub use piecewise::PiecewisePolynomial;
pub use powers::Powers;
pub use prelude::{Design, Piecewise};
pub use smooths::PenalizedBasis;
pub use splines::Splines;
pub use table::Beyond;
pub use thin_plate::ThinPlate;
pub use truncated::TruncatedPowers;
