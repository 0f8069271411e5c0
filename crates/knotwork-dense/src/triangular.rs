//! The Cholesky factorization, and solving with upper triangles.

use faer::linalg::matmul::triangular::{self, BlockStructure::*};
use faer::linalg::triangular_inverse::invert_upper_triangular;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Accum, Par};
use nalgebra::DMatrix;

use crate::error::all_finite;
use crate::view::{whole, whole_mut};
use crate::{DenseError, backend, outer_product};

/// Below this size, skipping the zeros of a triangle costs more than multiplying them.
const LEAST_TRIANGULAR_PRODUCT: usize = 80;

/// The upper triangle U with UᵀU = A, from the lower triangle of a symmetric A.
///
/// # Errors
///
/// [`DenseError::NotPositiveDefinite`], also where an entry is not finite.
pub fn cholesky(a: &DMatrix<f64>) -> Result<DMatrix<f64>, DenseError> {
    if a.is_empty() {
        return Ok(a.clone());
    }
    let lower = backend::lower_cholesky(a.clone()).ok_or(DenseError::NotPositiveDefinite)?;
    let mut upper = DMatrix::zeros(a.nrows(), a.nrows());
    whole_mut(&mut upper).copy_from_triangular_upper(whole(&lower).transpose());
    all_finite(upper.as_slice()).then_some(upper).ok_or(DenseError::NotPositiveDefinite)
}

/// Replaces `rhs` by U⁻¹ `rhs`. Only the upper triangle of `u` is read.
pub fn solve_upper(u: &DMatrix<f64>, rhs: &mut DMatrix<f64>) {
    solve_upper_triangular_in_place(whole(u), whole_mut(rhs), Par::Seq);
}

/// Replaces `rhs` by U⁻ᵀ `rhs`. Only the upper triangle of `u` is read.
pub fn solve_upper_transposed(u: &DMatrix<f64>, rhs: &mut DMatrix<f64>) {
    solve_lower_triangular_in_place(whole(u).transpose(), whole_mut(rhs), Par::Seq);
}

/// U⁻¹, with zeros below the diagonal. Only the upper triangle of `u` is read.
pub fn invert_upper(u: &DMatrix<f64>) -> DMatrix<f64> {
    let mut inverse = DMatrix::zeros(u.nrows(), u.ncols());
    invert_upper_triangular(whole_mut(&mut inverse), whole(u), Par::Seq);
    inverse
}

/// (UᵀU)⁻¹, with both triangles, which are exactly equal.
pub fn inverse_from_cholesky(u: &DMatrix<f64>) -> DMatrix<f64> {
    let root = invert_upper(u);
    let mut inverse = match u.nrows() {
        ..LEAST_TRIANGULAR_PRODUCT => outer_product(&root, &root),
        size => {
            let (mut lower, root) = (DMatrix::zeros(size, size), whole(&root));
            triangular::matmul(
                whole_mut(&mut lower),
                TriangularLower,
                Accum::Replace,
                root,
                TriangularUpper,
                root.transpose(),
                TriangularLower,
                1.0,
                Par::Seq,
            );
            lower
        }
    };
    inverse.fill_upper_triangle_with_lower_triangle();
    inverse
}
