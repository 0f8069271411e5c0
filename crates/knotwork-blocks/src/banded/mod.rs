//! The factor of a smoothing spline's block, G + λDᵀD.
//!
//! D has entries of h^−1.5 for knot spacings h, so DᵀD would swamp G in rounding error. It is
//! never formed: D's rows are rotated into a square root of G.

mod inverse;
mod rotation;

use knotwork_core::{BlockMatrix, TotalPenalty};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::elimination::{scale_column, subtract_column};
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
        for (j, row) in self.0.iter().enumerate() {
            for (later, &multiplier) in (j + 1..self.size()).zip(&row[1..]) {
                subtract_column(panel, later, multiplier, j);
            }
            scale_column(panel, j, row[0].sqrt().recip());
        }
    }

    pub fn backward(&self, panel: &mut DMatrix<f64>) {
        for (j, row) in self.0.iter().enumerate().rev() {
            scale_column(panel, j, row[0].sqrt().recip());
            for (later, &multiplier) in (j + 1..self.size()).zip(&row[1..]).rev() {
                subtract_column(panel, j, multiplier, later);
            }
        }
    }
}
