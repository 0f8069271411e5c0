//! Householder QR, with and without pivoting.

use nalgebra::DMatrix;

use crate::backend::{self, Reflections};
use crate::error::all_finite;

/// The square triangle R of A = QR, without pivoting and with no negative entry on its diagonal.
///
/// RᵀR = AᵀA. If A has fewer rows than columns, the last rows of R are zero.
pub fn qr_triangle(a: DMatrix<f64>) -> DMatrix<f64> {
    let size = a.ncols();
    if a.is_empty() {
        return DMatrix::zeros(size, size);
    }
    if !all_finite(a.as_slice()) {
        return DMatrix::from_element(size, size, f64::NAN);
    }
    let packed = backend::triangularize(a);
    DMatrix::from_fn(size, size, |row, column| {
        if row > column || row >= packed.nrows() {
            0.0
        } else {
            packed[(row, column)] * packed[(row, row)].signum()
        }
    })
}

/// AP = QR, where each step takes the column with the largest remaining norm.
#[derive(Debug)]
pub struct PivotedQr {
    rows: usize,
    triangle: DMatrix<f64>,
    permutation: Vec<usize>,
    q: Orthogonal,
}

#[derive(Debug)]
enum Orthogonal {
    Reflections(Reflections),
    /// The identity for a matrix of zeros; NaN times it for one that is not finite.
    Scalar(f64),
}

impl PivotedQr {
    /// Factorizes a matrix of any shape.
    pub fn new(a: DMatrix<f64>) -> Self {
        let (rows, columns) = a.shape();
        let scalar = if all_finite(a.as_slice()) { 1.0 } else { f64::NAN };
        let has_pivot = !scalar.is_nan() && a.iter().any(|&entry| entry != 0.0);
        match has_pivot.then(|| backend::pivoted_qr(a)) {
            Some((reflections, triangle, permutation)) => {
                Self { rows, triangle, permutation, q: Orthogonal::Reflections(reflections) }
            }
            None => Self {
                rows,
                triangle: DMatrix::from_element(rows.min(columns), columns, 0.0 * scalar),
                permutation: (0..columns).collect(),
                q: Orthogonal::Scalar(scalar),
            },
        }
    }

    /// The number of leading pivots larger than `tolerance` times the first.
    pub fn rank(&self, tolerance: f64) -> usize {
        let pivot = |i| self.triangle[(i, i)].abs();
        (0..self.triangle.nrows()).take_while(|&i| pivot(i) > tolerance * pivot(0)).count()
    }

    /// For each column of R, the column of A that it stands for.
    pub fn permutation(&self) -> &[usize] {
        &self.permutation
    }

    /// R, with min(rows, columns) rows. Its diagonal may have either sign.
    pub fn r(&self) -> DMatrix<f64> {
        self.triangle.clone()
    }

    /// The square Q. Its columns past the rank span the null space of Aᵀ.
    pub fn full_q(&self) -> DMatrix<f64> {
        let mut q = DMatrix::identity(self.rows, self.rows);
        match &self.q {
            Orthogonal::Reflections(reflections) => reflections.apply(&mut q),
            Orthogonal::Scalar(scalar) => q *= *scalar,
        }
        q
    }

    /// Replaces `rhs` by Qᵀ `rhs`, with the square Q.
    pub fn apply_q_transposed(&self, rhs: &mut DMatrix<f64>) {
        match &self.q {
            Orthogonal::Reflections(_) if rhs.is_empty() => {}
            Orthogonal::Reflections(reflections) => reflections.apply_transposed(rhs),
            Orthogonal::Scalar(scalar) => *rhs *= *scalar,
        }
    }
}
