//! The bases of regression models with their penalties, each a local basis times a small matrix.
//!
//! Spaces, penalties and the meaning of the coefficients are those of R's mgcv and splines.

mod clusters;
mod cubic;
mod eigenbasis;
mod line;
mod regression;
mod roughness;
mod spaced;
mod surface;

use knotwork_constraints::{Constraints, null_space};
use knotwork_core::{Basis, matrix_format};
use knotwork_dense::{product, qr_triangle};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::error::{BasisError, Result, at_most, exactly, finite};
use crate::{BSplines, Beyond, Splines};
pub use cubic::{cubic_regression, cyclic_cubic, smoothing_spline};
pub use line::thin_plate_line;
pub use regression::{natural_splines, piecewise, regression_splines};
pub use spaced::{cyclic_p_splines, p_splines, penalized_b_splines};
pub use surface::thin_plate;

/// The k functions `local · transform`, with the penalty ‖root · β‖² on their coefficients.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved<B>", bound(deserialize = "B: Basis + Deserialize<'de>"))]
pub struct PenalizedBasis<B> {
    /// The basis that meets the data.
    pub local: B,
    /// A row for each local function, and k columns.
    #[serde(with = "matrix_format")]
    pub transform: DMatrix<f64>,
    /// A root of the penalty, of full row rank. It has no rows if there is no penalty.
    #[serde(with = "matrix_format")]
    pub root: DMatrix<f64>,
    /// The knots that the constructor was given. Empty for a surface.
    pub knots: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved<B> {
    local: B,
    #[serde(with = "matrix_format")]
    transform: DMatrix<f64>,
    #[serde(with = "matrix_format")]
    root: DMatrix<f64>,
    knots: Vec<f64>,
}

impl<B: Basis> TryFrom<Saved<B>> for PenalizedBasis<B> {
    type Error = BasisError;

    fn try_from(Saved { local, transform, root, knots }: Saved<B>) -> Result<Self> {
        Self::new(local, transform, root, &knots)
    }
}

impl<B: Basis> PenalizedBasis<B> {
    fn new(local: B, transform: DMatrix<f64>, root: DMatrix<f64>, knots: &[f64]) -> Result<Self> {
        exactly("rows, one for each local function", transform.nrows(), local.dimension())?;
        exactly("columns in the penalty's root", root.ncols(), transform.ncols())?;
        finite("entries of the basis", transform.as_slice())?;
        finite("entries of the penalty", root.as_slice())?;
        Ok(Self { local, transform, root, knots: knots.to_vec() })
    }

    fn untransformed(local: B, root: DMatrix<f64>, knots: &[f64]) -> Result<Self> {
        let identity = DMatrix::identity(local.dimension(), local.dimension());
        Self::new(local, identity, root, knots)
    }
}

/// The B-splines, unless they are too many for the dense matrices that go with them.
pub(crate) fn local_basis(bsplines: BSplines, beyond: Beyond) -> Result<Splines> {
    at_most("size of the basis", bsplines.dimension(), 10_000)?;
    Ok(Splines::new(bsplines, beyond))
}

/// The functions that meet some constraints, in the basis whose coefficients are the given linear
/// `measurements` of a function.
fn constrained_in_coordinates(
    constraints: &Constraints<&Splines>,
    measurements: &DMatrix<f64>,
) -> Result<DMatrix<f64>> {
    let (rows, right) = constraints.matrix();
    let free = null_space(&rows, &right)?.basis;
    let measured = product(measurements, &free);
    let inverse = measured.is_square().then(|| measured.try_inverse()).flatten();
    let crowded = || BasisError::Invalid("some knots are too close together; merge them".into());
    Ok(product(&free, &inverse.ok_or_else(crowded)?))
}

/// A root of full row rank for a cyclic penalty, which leaves just the constant free.
fn cyclic_root(root: DMatrix<f64>) -> DMatrix<f64> {
    let last = root.ncols() - 1;
    qr_triangle(root).remove_row(last)
}
