//! Matrix products.

use faer::linalg::matmul::triangular::BlockStructure::{Rectangular, TriangularLower};
use faer::linalg::matmul::{matmul, triangular};
use faer::{Accum, MatRef, Par};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use crate::view::{part, part_mut, whole, whole_mut};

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
