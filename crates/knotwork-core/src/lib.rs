//! The traits and types that the knotwork crates share.
//!
//! A [`Basis`] needs a dimension and values; everything else has a default.
//!
//! ```
//! use knotwork_core::{Basis, Side};
//!
//! /// The functions 1, x and sin x.
//! struct Wave;
//!
//! impl Basis for Wave {
//!     fn dimension(&self) -> usize {
//!         3
//!     }
//!
//!     fn values(&self, point: &[f64], out: &mut [f64]) {
//!         out.copy_from_slice(&[1.0, point[0], point[0].sin()]);
//!     }
//! }
//!
//! let mut slopes = [0.0; 3];
//! Wave.derivatives(0.0, 1, Side::Right, &mut slopes);
//! assert!((slopes[2] - 1.0).abs() < 1e-9);
//! ```
//!
//! A [`Family`] and its [`Link`] give the likelihood. A [`Pass`] answers a [`Request`] with
//! [`Sums`] over the rows of a [`Source`], which is all that a solver sees of the data.

mod aligned;
mod basis;
mod calculus;
mod column;
mod family;
mod matrix;
pub mod matrix_format;
mod pass;
mod penalty;
mod rows;
mod source;
mod spelling;
mod table;

pub use aligned::AlignedBuffer;
pub use basis::{Basis, Side};
pub use calculus::gauss_legendre;
pub use column::{Column, Kind, Labels};
pub use family::{
    Curvature, Derivatives, Family, Link, Observations, Parameter, ResponseKind, ResponseMoments,
    Scale, SecondOrder, Start,
};
pub use matrix::{BandedRows, BlockMatrix};
pub use pass::{Gram, ParameterSums, Pass, Request, Sums};
pub use penalty::{Penalty, TotalPenalty};
pub use rows::RowBlock;
pub use source::{Field, Reading, Source, Wanted};
pub use spelling::{find_name, near_miss};
pub use table::{DataError, Origin, Table};
