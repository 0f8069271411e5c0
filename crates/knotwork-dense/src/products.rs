//! Matrix products.

use faer::linalg::matmul::triangular::BlockStructure::{
    Rectangular, TriangularLower, TriangularUpper,
};
use faer::linalg::matmul::{matmul, triangular};
use faer::{Accum, MatRef, Par};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use crate::view::{part, part_mut, whole, whole_mut};

/// Below this size, skipping the zeros of a triangle costs more than multiplying them.
const LEAST_TRIANGLE: usize = 80;

/// AB.
pub fn product(a: &DMatrix<f64>, b: &DMatrix<f64>) -> DMatrix<f64> {
    multiply(whole(a), whole(b))
}

/// AᵀB.
pub fn cross_product(a: &DMatrix<f64>, b: &DMatrix<f64>) -> DMatrix<f64> {
    multiply(whole(a).transpose(), whole(b))
}

/// ABᵀ.
pub fn outer_product(a: &DMatrix<f64>, b: &DMatrix<f64>) -> DMatrix<f64> {
    multiply(whole(a), whole(b).transpose())
}

/// Adds AB to `out`.
pub fn add_product(out: DMatrixViewMut<f64>, a: DMatrixView<f64>, b: DMatrixView<f64>) {
    matmul(part_mut(out), Accum::Add, part(a), part(b), 1.0, Par::Seq);
}

/// Overwrites `out` with LB, where L is the lower triangle of `lower`, which has zeros above it.
pub fn set_lower_product(out: DMatrixViewMut<f64>, lower: DMatrixView<f64>, b: DMatrixView<f64>) {
    let shape = if lower.nrows() < LEAST_TRIANGLE { Rectangular } else { TriangularLower };
    let (out, lower, b) = (part_mut(out), part(lower), part(b));
    triangular::matmul(
        out,
        Rectangular,
        Accum::Replace,
        lower,
        shape,
        b,
        Rectangular,
        1.0,
        Par::Seq,
    );
}

/// The lower triangle of UUᵀ, for a square U with zeros below its diagonal.
pub(crate) fn lower_square_of_upper(u: &DMatrix<f64>) -> DMatrix<f64> {
    if u.nrows() < LEAST_TRIANGLE {
        return outer_product(u, u);
    }
    let (mut square, u) = (DMatrix::zeros(u.nrows(), u.nrows()), whole(u));
    let (out, shape) = (whole_mut(&mut square), TriangularLower);
    triangular::matmul(
        out,
        shape,
        Accum::Replace,
        u,
        TriangularUpper,
        u.transpose(),
        shape,
        1.0,
        Par::Seq,
    );
    square
}

/// Adds the lower triangle of ABᵀ to that of `out`, and leaves the rest as it is.
pub fn add_lower_outer_product(out: DMatrixViewMut<f64>, a: DMatrixView<f64>, b: DMatrixView<f64>) {
    triangular::matmul(
        part_mut(out),
        TriangularLower,
        Accum::Add,
        part(a),
        Rectangular,
        part(b).transpose(),
        Rectangular,
        1.0,
        Par::Seq,
    );
}

pub(crate) fn multiply(a: MatRef<f64>, b: MatRef<f64>) -> DMatrix<f64> {
    let mut out = DMatrix::zeros(a.nrows(), b.ncols());
    matmul(whole_mut(&mut out), Accum::Replace, a, b, 1.0, Par::Seq);
    out
}
