//! Elimination of the sparse block A from [[D, B], [Bᵀ, A]].
//!
//! Solves with A's factor act on *panels*: k × q matrices with a right-hand side in each row, so
//! that one coefficient's values lie together, as they do in the border B.

use std::sync::Arc;

use knotwork_core::matrix_format;
use knotwork_dense::add_lower_outer_product;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::banded::BandedFactor;
use crate::sparse::SparseFactor;

/// A square root L of the sparse block, LLᵀ = A, which is triangular in some order.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BlockRoot {
    Sparse(SparseFactor),
    Banded(BandedFactor),
}

impl BlockRoot {
    pub fn size(&self) -> usize {
        match self {
            Self::Sparse(root) => root.size(),
            Self::Banded(root) => root.size(),
        }
    }

    /// log |A|.
    pub fn log_determinant(&self) -> f64 {
        match self {
            Self::Sparse(root) => root.log_determinant(),
            Self::Banded(root) => root.log_determinant(),
        }
    }

    /// Applies L⁻¹ to each row of a panel.
    pub fn forward(&self, panel: &mut DMatrix<f64>) {
        match self {
            _ if panel.is_empty() => {}
            Self::Sparse(root) => root.forward(panel),
            Self::Banded(root) => root.forward(panel),
        }
    }

    /// Applies L⁻ᵀ to each row of a panel.
    pub fn backward(&self, panel: &mut DMatrix<f64>) {
        match self {
            _ if panel.is_empty() => {}
            Self::Sparse(root) => root.backward(panel),
            Self::Banded(root) => root.backward(panel),
        }
    }

    /// A⁻¹ on the pattern of L, laid out for [`Self::inverse_entry`].
    pub fn selected_inverse(&self) -> Vec<f64> {
        match self {
            Self::Sparse(root) => root.selected_inverse(),
            Self::Banded(root) => root.selected_inverse(),
        }
    }

    /// Any entry of A⁻¹.
    pub fn inverse_entry(&self, selected: &[f64], i: usize, j: usize) -> f64 {
        match self {
            Self::Sparse(root) => root.inverse_entry(selected, i, j),
            Self::Banded(root) => root.inverse_entry(selected, i, j),
        }
    }
}

/// The sparse block's share of a factor.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Elimination {
    pub root: Arc<BlockRoot>,
    /// R = BA⁻¹, p × q: the regression of each dense column of the design on the sparse ones.
    #[serde(with = "matrix_format")]
    pub regression: DMatrix<f64>,
}

impl Elimination {
    /// Eliminates the block with this root, and makes `dense`'s lower triangle D − BA⁻¹Bᵀ.
    pub fn new(root: BlockRoot, border: &DMatrix<f64>, dense: &mut DMatrix<f64>) -> Self {
        let mut panel = border.clone();
        root.forward(&mut panel);
        let mut explained = DMatrix::zeros(dense.nrows(), dense.ncols());
        add_lower_outer_product(explained.as_view_mut(), panel.as_view(), panel.as_view());
        *dense -= explained;
        root.backward(&mut panel);
        Self { root: Arc::new(root), regression: panel }
    }
}
