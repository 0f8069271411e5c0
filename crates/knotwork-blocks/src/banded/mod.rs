//! The factor of a smoothing spline's block, G + λDᵀD.
//!
//! D has entries of h^−1.5 for knot spacings h, so DᵀD would swamp G in rounding error. It is
//! never formed: D's rows are rotated into a square root of G.

mod inverse;
mod rotation;

use knotwork_core::{BlockMatrix, TotalPenalty};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::error::{BlockError, is_pivot, require};

/// The entries in a row of the factor: the diagonal and three more, as for cubic splines.
pub(crate) const WIDTH: usize = 4;

/// The row √w·(1, u₁, u₂, u₃) of an upper triangular band, from its diagonal on, as [w, u₁, u₂, u₃].
type Row = [f64; WIDTH];

/// The rows of Lᵀ.
#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "Vec<Row>")]
pub(crate) struct BandedFactor(Vec<Row>);

impl TryFrom<Vec<Row>> for BandedFactor {
    type Error = BlockError;

    fn try_from(rows: Vec<Row>) -> Result<Self, BlockError> {
        require(rows.iter().all(|row| is_pivot(row[0])), "a banded pivot is not positive")?;
        Ok(Self(rows))
    }
}

impl BandedFactor {
    /// Factors the sparse block of `gram` plus `penalty`.
    pub fn new(gram: &BlockMatrix, penalty: &TotalPenalty) -> Result<Self, BlockError> {
        let rows = rotation::penalized_root(gram, penalty)?;
        Self::try_from(rows).map_err(|_| BlockError::NotPositiveDefinite)
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn log_determinant(&self) -> f64 {
        self.0.iter().map(|row| row[0].ln()).sum()
    }

    pub fn forward(&self, panel: &mut DMatrix<f64>) {
        let zeros = vec![0.0; panel.nrows()];
        let mut known = [(&zeros[..], &[0.0; WIDTH]); WIDTH - 1];
        for (column, row) in panel.as_mut_slice().chunks_exact_mut(zeros.len()).zip(&self.0) {
            let [(a, first), (b, second), (c, third)] = known;
            subtract(column, [a, b, c], [first[1], second[2], third[3]]);
            known = [(column, row), (a, first), (b, second)];
        }
        self.divide_by_pivots(panel);
    }

    pub fn backward(&self, panel: &mut DMatrix<f64>) {
        self.divide_by_pivots(panel);
        let zeros = vec![0.0; panel.nrows()];
        let mut known = [&zeros[..]; WIDTH - 1];
        for (column, row) in panel.as_mut_slice().chunks_exact_mut(zeros.len()).zip(&self.0).rev() {
            subtract(column, known, [row[1], row[2], row[3]]);
            known = [column, known[0], known[1]];
        }
    }

    fn divide_by_pivots(&self, panel: &mut DMatrix<f64>) {
        let height = panel.nrows();
        for (column, row) in panel.as_mut_slice().chunks_exact_mut(height).zip(&self.0) {
            let scale = row[0].sqrt().recip();
            column.iter_mut().for_each(|value| *value *= scale);
        }
    }
}

/// Subtracts multiples of the three nearest columns, the farthest first.
#[inline(always)]
fn subtract(column: &mut [f64], [a, b, c]: [&[f64]; 3], [u1, u2, u3]: [f64; 3]) {
    for (((value, a), b), c) in column.iter_mut().zip(a).zip(b).zip(c) {
        *value = *value - u3 * c - u2 * b - u1 * a;
    }
}
