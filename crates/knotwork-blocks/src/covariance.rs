//! Entries of the inverse.

use std::sync::Arc;

use knotwork_core::BlockMatrix;
use nalgebra::DMatrix;
use nalgebra_sparse::CscMatrix;

use crate::elimination::Elimination;

/// H⁻¹, in memory proportional to that of H's factor.
///
/// In the notation of [`BlockFactor`](crate::BlockFactor), with V = (UᵀU)⁻¹, it is
/// [[V, −VR], [−RᵀV, A⁻¹ + RᵀVR]].
#[derive(Clone, Debug)]
pub struct Covariance {
    dense: DMatrix<f64>,
    sparse: Option<SparseCovariance>,
}

#[derive(Clone, Debug)]
struct SparseCovariance {
    elimination: Arc<Elimination>,
    /// −VR.
    border: DMatrix<f64>,
    /// A⁻¹ on the pattern of its factor.
    selected: Vec<f64>,
}

impl SparseCovariance {
    fn get(&self, row: usize, column: usize) -> f64 {
        let Elimination { root, regression } = &*self.elimination;
        root.inverse_entry(&self.selected, row, column)
            - regression.column(row).dot(&self.border.column(column))
    }
}

impl Covariance {
    pub(crate) fn new(dense: DMatrix<f64>, elimination: Option<Arc<Elimination>>) -> Self {
        let sparse = elimination.map(|elimination| SparseCovariance {
            border: knotwork_dense::product(&-&dense, &elimination.regression),
            selected: elimination.root.selected_inverse(),
            elimination,
        });
        Self { dense, sparse }
    }

    /// The block of the dense coefficients.
    pub fn dense(&self) -> &DMatrix<f64> {
        &self.dense
    }

    /// The entry for any two coefficients.
    ///
    /// It costs O(p) inside the factor's pattern. Outside, as for two levels that never met in the
    /// data, it costs a sparse triangular solve, and O(q) in a band.
    ///
    /// # Panics
    ///
    /// If there is no such coefficient.
    pub fn get(&self, i: usize, j: usize) -> f64 {
        let (low, high, p) = (i.min(j), i.max(j), self.dense.nrows());
        match &self.sparse {
            Some(sparse) if low >= p => sparse.get(high - p, low - p),
            Some(sparse) if high >= p => sparse.border[(low, high - p)],
            _ => self.dense[(high, low)],
        }
    }

    /// The dense part, the border, and the sparse entries that `pattern` stores.
    pub(crate) fn restrict(self, pattern: &CscMatrix<f64>) -> BlockMatrix {
        let Some(covariance) = self.sparse else { return self.dense.into() };
        let mut sparse = pattern.clone();
        for (row, column, value) in sparse.triplet_iter_mut() {
            *value = covariance.get(row, column);
        }
        BlockMatrix { dense: self.dense, border: covariance.border, sparse }
    }
}
