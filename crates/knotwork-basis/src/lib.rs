//! Splines, polynomials and other function bases.

mod bsplines;
mod combination;
mod curve;
mod design;
mod error;
mod fourier;
mod indicators;
mod inverse;
pub mod knots;
mod orthogonal;
mod powers;
mod radial;
pub mod smooths;
mod splines;
mod table;
mod thin_plate;

pub use bsplines::BSplines;
pub use curve::{Curve, Piece};
pub use error::BasisError;
pub use fourier::Fourier;
pub use indicators::Indicators;
pub use knotwork_constraints::{Constrained, ConstraintError, Constraints};
pub use knotwork_core::{Basis, Side};
pub use orthogonal::OrthogonalPolynomials;
pub use powers::Powers;
pub use smooths::PenalizedBasis;
pub use splines::Splines;
pub use table::Beyond;
pub use thin_plate::ThinPlate;
