//! Dense upper triangular factors, and their packed form.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::error::{BlockError, is_pivot, require};

/// An upper triangular U with a positive diagonal. It is saved row after row, without its zeros.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Vec<f64>", try_from = "Vec<f64>")]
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

/// The rows and columns of a lower triangle's entries, column after column.
pub(crate) fn packed_entries(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(move |column| (column..size).map(move |row| (row, column)))
}

/// The number of entries in a triangle.
pub(crate) fn packed_length(size: usize) -> usize {
    size * (size + 1) / 2
}

impl From<Triangle> for Vec<f64> {
    fn from(triangle: Triangle) -> Self {
        packed_entries(triangle.size()).map(|(i, j)| triangle.0[(j, i)]).collect()
    }
}

impl TryFrom<Vec<f64>> for Triangle {
    type Error = BlockError;

    fn try_from(packed: Vec<f64>) -> Result<Self, BlockError> {
        let size = (2 * packed.len()).isqrt();
        require(packed_length(size) == packed.len(), "a triangle has the wrong number of values")?;
        let mut root = DMatrix::zeros(size, size);
        for ((i, j), value) in packed_entries(size).zip(packed) {
            require(i != j || is_pivot(value), "a triangle's diagonal is not positive")?;
            root[(j, i)] = value;
        }
        Ok(Self(root))
    }
}
