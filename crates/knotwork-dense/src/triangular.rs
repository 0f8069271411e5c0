//! The Cholesky factorization, and solving with upper triangles.

use faer::Par;
use faer::linalg::triangular_inverse::invert_upper_triangular;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use nalgebra::DMatrix;

use crate::error::all_finite;
use crate::products::lower_square_of_upper;
use crate::view::{whole, whole_mut};
use crate::{DenseError, backend};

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
    let (size, mut upper) = (a.nrows(), DMatrix::zeros(a.nrows(), a.nrows()));
    for (j, column) in upper.as_mut_slice().chunks_exact_mut(size).enumerate() {
        let row = lower.as_slice().chunks_exact(size).map(|column| column[j]);
        column[..=j].iter_mut().zip(row).for_each(|(to, from)| *to = from);
    }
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
    let mut inverse = lower_square_of_upper(&invert_upper(u));
    inverse.fill_upper_triangle_with_lower_triangle();
    inverse
}
