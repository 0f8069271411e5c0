//! The factor of a penalized block matrix.

use std::sync::Arc;

use knotwork_core::{BlockMatrix, TotalPenalty};
use knotwork_dense::{cross_product, outer_product, product, qr_triangle};
use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use crate::elimination::Elimination;
use crate::error::{BlockError, require};
use crate::triangle::Triangle;
use crate::{Analysis, Covariance};

/// The ε of the central difference in [`BlockFactor::sandwich`]. Its error is ε² plus the
/// inverse's own over ε, and a long band's inverse has about eight digits.
const PENALTY_STEP: f64 = 1.0 / 4096.0;

/// A factorization FFᵀ of H = G + S, with the sparse part eliminated first.
///
/// For H = [[D, B], [Bᵀ, A]], let LLᵀ = A, R = BA⁻¹ and UᵀU = D − RBᵀ. Then F = [[Uᵀ, RL], [0, L]].
///
/// As with nalgebra's own operations, a right-hand side of the wrong height is a panic.
///
/// # Saved form
///
/// `dense_root` is U's triangle, row after row. `sparse`, absent when q = 0, holds L as `root` and
/// R as `regression`. Loading checks every size, index and pivot.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct BlockFactor {
    dense_root: Triangle,
    #[serde(skip_serializing_if = "Option::is_none")]
    sparse: Option<Arc<Elimination>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    dense_root: Triangle,
    sparse: Option<Arc<Elimination>>,
}

impl TryFrom<Unchecked> for BlockFactor {
    type Error = BlockError;

    fn try_from(Unchecked { dense_root, sparse }: Unchecked) -> Result<Self, BlockError> {
        if let Some(sparse) = &sparse {
            let shape = (dense_root.size(), sparse.root.size());
            require(sparse.regression.shape() == shape, "the factor's parts differ in size")?;
        }
        Ok(Self { dense_root, sparse })
    }
}

impl BlockFactor {
    /// Factors `gram` plus `penalty`, given the analysis of `gram`'s sparse pattern.
    ///
    /// # Errors
    ///
    /// [`BlockError::NotPositiveDefinite`] if the sum is not, or if a banded sparse part is
    /// indefinite before its penalty is added.
    pub fn new(
        analysis: &Analysis,
        gram: &BlockMatrix,
        penalty: &TotalPenalty,
    ) -> Result<Self, BlockError> {
        let block_root = analysis.factor_block(gram, penalty)?;
        let mut dense = gram.dense.clone();
        (0..dense.nrows()).for_each(|j| dense[(j, j)] += penalty.diagonal[j]);
        let sparse = block_root.map(|root| Elimination::new(root, &gram.border, &mut dense).into());
        Ok(Self { dense_root: Triangle::cholesky(&dense)?, sparse })
    }

    /// Factors a matrix with no sparse part from a square root of G, without forming G.
    ///
    /// `root` is p × p with rootᵀroot = G, and may be singular.
    pub fn from_root(root: &DMatrix<f64>, penalty: &TotalPenalty) -> Result<Self, BlockError> {
        let p = penalty.diagonal.len();
        require(root.shape() == (p, p), "the root and the penalty differ in size")?;
        require(penalty.banded.is_empty(), "a banded penalty needs a sparse part")?;
        let penalized: Vec<usize> = (0..p).filter(|&j| penalty.diagonal[j] != 0.0).collect();
        let mut stack = root.clone().resize_vertically(p + penalized.len(), 0.0);
        for (row, &j) in (p..).zip(&penalized) {
            stack[(row, j)] = penalty.diagonal[j].sqrt();
            // A reflection keeps the digits of light rows only if it pivots on the heavy one
            // (Powell and Reid 1969).
            if stack[(row, j)] > root[(j, j)].abs() {
                stack.swap_rows(row, j);
            }
        }
        let rounding = stack.nrows() as f64 * f64::EPSILON;
        let floors: Vec<f64> = stack.column_iter().map(|column| rounding * column.amax()).collect();
        let dense_root = Triangle::from_signed(qr_triangle(stack));
        let independent = |j: usize| dense_root.matrix()[(j, j)] > floors[j];
        if !(0..p).all(independent) {
            return Err(BlockError::NotPositiveDefinite);
        }
        Ok(Self { dense_root, sparse: None })
    }

    /// The number of coefficients, p + q.
    pub fn size(&self) -> usize {
        self.dense_size() + self.sparse.as_ref().map_or(0, |sparse| sparse.root.size())
    }

    /// The number of dense coefficients, p.
    pub fn dense_size(&self) -> usize {
        self.dense_root.size()
    }

    /// The upper triangular U for which (UᵀU)⁻¹ is the dense part of H⁻¹.
    pub fn dense_root(&self) -> &DMatrix<f64> {
        self.dense_root.matrix()
    }

    /// log |H|.
    pub fn log_determinant(&self) -> f64 {
        let sparse = self.sparse.as_ref().map_or(0.0, |sparse| sparse.root.log_determinant());
        self.dense_root.log_determinant() + sparse
    }

    /// H⁻¹ `rhs`.
    pub fn solve(&self, rhs: &DMatrix<f64>) -> DMatrix<f64> {
        self.backward(self.forward(rhs.clone()))
    }

    /// H⁻¹ `rhs`.
    pub fn solve_vector(&self, rhs: &DVector<f64>) -> DVector<f64> {
        let column = DMatrix::from_column_slice(rhs.len(), 1, rhs.as_slice());
        DVector::from_vec(self.backward(self.forward(column)).data.into())
    }

    /// F⁻¹ `rhs`, in which the column that came from v has the squared norm vᵀH⁻¹v.
    pub fn whiten(&self, rhs: &DMatrix<f64>) -> DMatrix<f64> {
        self.forward(rhs.clone())
    }

    /// F⁻ᵀ `z`, which turns standard normal columns into draws with covariance H⁻¹.
    pub fn colour(&self, z: &DMatrix<f64>) -> DMatrix<f64> {
        self.backward(z.clone())
    }

    /// H⁻¹, ready to give any of its entries.
    pub fn covariance(&self) -> Covariance {
        Covariance::new(self.dense_root.inverse(), self.sparse.clone())
    }

    /// H⁻¹ on the dense part, the border and the sparse pattern of `pattern`, which is G's.
    pub fn inverse(&self, pattern: &BlockMatrix) -> BlockMatrix {
        self.covariance().restrict(&pattern.sparse)
    }

    /// H⁻¹SH⁻¹ on G's pattern, given what this factor was made from and its [`Self::inverse`].
    ///
    /// With no sparse part it is exact. Otherwise it is minus the derivative of (G + tS)⁻¹ at
    /// t = 1, by a central difference, which costs two more factorizations and inverses. It has about
    /// seven digits, and fewer in a band of tens of thousands of knots.
    pub fn sandwich(
        &self,
        analysis: &Analysis,
        gram: &BlockMatrix,
        penalty: &TotalPenalty,
        inverse: &BlockMatrix,
    ) -> Result<BlockMatrix, BlockError> {
        require(
            penalty.diagonal.len() == self.size() && inverse.size() == self.size(),
            "the factor, the penalty and the inverse differ in size",
        )?;
        if self.sparse.is_none() {
            let roots = penalty.diagonal.map(f64::sqrt);
            let mut half = inverse.dense.clone();
            half.column_iter_mut().for_each(|mut column| column.component_mul_assign(&roots));
            return Ok(cross_product(&half, &half).into());
        }
        let inverse_at = |multiple: f64| {
            let mut penalty = penalty.clone();
            penalty.diagonal *= multiple;
            penalty.banded.iter_mut().for_each(|(lambda, ..)| *lambda *= multiple);
            Self::new(analysis, gram, &penalty).map(|factor| factor.inverse(gram))
        };
        let mut slope = inverse_at(1.0 - PENALTY_STEP)?;
        slope.combine(&inverse_at(1.0 + PENALTY_STEP)?, |a, b| (a - b) / (2.0 * PENALTY_STEP));
        Ok(slope)
    }

    /// The factor after the dense design columns X become X·`change`, and the penalty follows.
    ///
    /// `change` is p × p, upper triangular and invertible.
    pub fn with_dense_basis(&self, change: &DMatrix<f64>) -> Self {
        let sparse = self.sparse.as_ref().map(|sparse| {
            let regression = cross_product(change, &sparse.regression);
            Arc::new(Elimination { root: sparse.root.clone(), regression })
        });
        let dense_root = product(self.dense_root(), change).upper_triangle();
        Self { dense_root: Triangle::from_signed(dense_root), sparse }
    }

    fn forward(&self, mut rhs: DMatrix<f64>) -> DMatrix<f64> {
        let Some(sparse) = &self.sparse else { return self.dense_root.solve_transposed(rhs) };
        let p = self.dense_size();
        let mut panel = rhs.rows_range(p..).transpose();
        let head = rhs.rows_range(..p) - outer_product(&sparse.regression, &panel);
        sparse.root.forward(&mut panel);
        rhs.rows_range_mut(..p).copy_from(&self.dense_root.solve_transposed(head));
        rhs.rows_range_mut(p..).tr_copy_from(&panel);
        rhs
    }

    fn backward(&self, mut rhs: DMatrix<f64>) -> DMatrix<f64> {
        let Some(sparse) = &self.sparse else { return self.dense_root.solve(rhs) };
        let p = self.dense_size();
        let head = self.dense_root.solve(rhs.rows_range(..p).into_owned());
        let mut panel = rhs.rows_range(p..).transpose();
        sparse.root.backward(&mut panel);
        panel -= cross_product(&head, &sparse.regression);
        rhs.rows_range_mut(..p).copy_from(&head);
        rhs.rows_range_mut(p..).tr_copy_from(&panel);
        rhs
    }
}
