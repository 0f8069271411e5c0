//! Splines without a penalty.

use std::ops::RangeInclusive;

use knotwork_constraints::{Constraints, null_space};
use knotwork_core::Basis;
use nalgebra::DMatrix;

use super::{PenalizedBasis, local_basis};
use crate::bsplines::check_degree;
use crate::error::{Result, at_least, exactly, require};
use crate::{BSplines, Beyond, Splines, knots};

fn clamped(
    domain: RangeInclusive<f64>,
    inner: &[f64],
    degree: usize,
    beyond: Beyond,
) -> Result<Splines> {
    local_basis(BSplines::clamped(domain, inner, degree)?, beyond)
}

fn unpenalized(
    local: Splines,
    transform: DMatrix<f64>,
    inner: &[f64],
) -> Result<PenalizedBasis<Splines>> {
    let root = DMatrix::zeros(0, transform.ncols());
    PenalizedBasis::new(local, transform, root, inner)
}

/// The columns of R's `bs`: B-splines without the first, which an intercept stands in for.
pub fn regression_splines(
    domain: RangeInclusive<f64>,
    inner: &[f64],
    degree: usize,
) -> Result<PenalizedBasis<Splines>> {
    let local = clamped(domain, inner, degree, Beyond::Polynomial)?;
    let size = local.dimension();
    at_least("B-splines", size, 2)?;
    unpenalized(local, DMatrix::identity(size, size).remove_column(0), inner)
}

/// The columns of R's `ns`: natural cubic splines that are zero at the left boundary.
pub fn natural_splines(
    domain: RangeInclusive<f64>,
    inner: &[f64],
) -> Result<PenalizedBasis<Splines>> {
    let local = clamped(domain, inner, 3, Beyond::Linear)?;
    let (mut rows, right) = Constraints::on(&local).natural().matrix();
    // Only three B-splines curve at the right end. Rounding in a fourth could flip a reflection.
    rows.view_mut((1, 0), (1, local.dimension() - 3)).fill(0.0);
    let free = null_space(&rows.remove_column(0), &right)?.basis;
    unpenalized(local, free.insert_row(0, 0.0), inner)
}

/// All piecewise polynomials, the constant included, that have `continuity[i]` continuous
/// derivatives at knot i. A continuity of 0 allows a kink, and −1 a jump.
pub fn piecewise(
    domain: RangeInclusive<f64>,
    inner: &[f64],
    degree: usize,
    continuity: &[i32],
) -> Result<PenalizedBasis<Splines>> {
    check_degree(degree)?;
    knots::check(&knots::enclosed(&domain, inner)?, 2, f64::lt)?;
    exactly("continuities, one for each knot", continuity.len(), inner.len())?;
    let mut repeated = Vec::new();
    for (&knot, &order) in inner.iter().zip(continuity) {
        require((-1..=degree as i32).contains(&order), || {
            format!("the continuity at {knot} is {order}, but must be from -1 to {degree}")
        })?;
        repeated.extend(std::iter::repeat_n(knot, (degree as i32 - order) as usize));
    }
    let local = clamped(domain, &repeated, degree, Beyond::Polynomial)?;
    let size = local.dimension();
    unpenalized(local, DMatrix::identity(size, size), inner)
}
