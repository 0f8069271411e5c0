//! Dense upper triangular factors, and their packed form.

use knotwork_core::matrix_format::symmetric;
use nalgebra::DMatrix;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::{BlockError, is_pivot};

/// An upper triangular U with a positive diagonal. It is saved row after row, without its zeros.
#[derive(Clone, Debug)]
pub(crate) struct Triangle(DMatrix<f64>);

impl Triangle {
    /// The U with UᵀU = `matrix`, of which only the lower triangle is read.
    pub fn cholesky(matrix: &DMatrix<f64>) -> Result<Self, BlockError> {
        knotwork_dense::cholesky(matrix).map(Self).map_err(|_| BlockError::NotPositiveDefinite)
    }

    /// Turns the rows whose diagonal entry is negative, which leaves UᵀU as it is.
    pub fn from_signed(mut root: DMatrix<f64>) -> Self {
        for j in 0..root.nrows() {
            if root[(j, j)] < 0.0 {
                root.row_mut(j).columns_range_mut(j..).neg_mut();
            }
        }
        Self(root)
    }

    pub fn matrix(&self) -> &DMatrix<f64> {
        &self.0
    }

    pub fn size(&self) -> usize {
        self.0.nrows()
    }

    /// log |UᵀU|.
    pub fn log_determinant(&self) -> f64 {
        2.0 * (0..self.size()).map(|j| self.0[(j, j)].ln()).sum::<f64>()
    }

    /// U⁻¹ `rhs`.
    pub fn solve(&self, mut rhs: DMatrix<f64>) -> DMatrix<f64> {
        knotwork_dense::solve_upper(&self.0, &mut rhs);
        rhs
    }

    /// U⁻ᵀ `rhs`.
    pub fn solve_transposed(&self, mut rhs: DMatrix<f64>) -> DMatrix<f64> {
        knotwork_dense::solve_upper_transposed(&self.0, &mut rhs);
        rhs
    }

    /// (UᵀU)⁻¹.
    pub fn inverse(&self) -> DMatrix<f64> {
        knotwork_dense::inverse_from_cholesky(&self.0)
    }
}

/// The number of entries in a triangle.
pub(crate) fn packed_length(size: usize) -> usize {
    size * (size + 1) / 2
}

impl Serialize for Triangle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        symmetric::serialize(&self.0.transpose(), serializer)
    }
}

impl<'de> Deserialize<'de> for Triangle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let root = symmetric::deserialize(deserializer)?.upper_triangle();
        if !root.diagonal().iter().all(|&pivot| is_pivot(pivot)) {
            return Err(D::Error::custom("a triangle's diagonal is not positive"));
        }
        Ok(Self(root))
    }
}
