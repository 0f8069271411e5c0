//! The work that depends on a matrix's pattern alone.

use std::sync::Arc;

use knotwork_core::{BlockMatrix, TotalPenalty};
use nalgebra_sparse::pattern::SparsityPattern;

use crate::banded::{BandedFactor, WIDTH};
use crate::elimination::BlockRoot;
use crate::error::{BlockError, require};
use crate::sparse::{SparseFactor, Structure};

/// How to factor every matrix that has one sparse pattern, whatever its dense part.
#[derive(Clone, Debug)]
pub struct Analysis {
    pattern: SparsityPattern,
    method: Method,
}

#[derive(Clone, Debug)]
enum Method {
    Dense,
    Banded,
    Sparse {
        structure: Arc<Structure>,
        /// Where each of the matrix's entries goes among the factor's.
        positions: Vec<usize>,
    },
}

impl Analysis {
    /// Orders the sparse part and finds the pattern of its factor.
    ///
    /// `banded` says that the penalty has banded roots. The sparse part then keeps its order, and
    /// may link coefficients at most three places apart.
    ///
    /// # Errors
    ///
    /// Fill-in is limited to 50,000,000 entries, which two fully crossed effects reach when the
    /// smaller has 10,000 levels.
    pub fn new(gram: &BlockMatrix, banded: bool) -> Result<Self, BlockError> {
        let pattern = gram.sparse.pattern();
        let q = pattern.major_dim();
        let starts_on_diagonal = (0..q).all(|j| pattern.lane(j).first() == Some(&j));
        require(
            pattern.minor_dim() == q && starts_on_diagonal,
            "the sparse part is not a lower triangle with its whole diagonal",
        )?;
        let method = if q == 0 {
            Method::Dense
        } else if !banded {
            let structure = Structure::new(pattern)?;
            Method::Sparse { positions: structure.positions(pattern), structure: structure.into() }
        } else if pattern.entries().all(|(column, row)| row - column < WIDTH) {
            Method::Banded
        } else {
            return Err(BlockError::NotBanded);
        };
        Ok(Self { pattern: pattern.clone(), method })
    }

    /// Factors the sparse block of G + S, if there is one.
    pub(crate) fn factor_block(
        &self,
        gram: &BlockMatrix,
        penalty: &TotalPenalty,
    ) -> Result<Option<BlockRoot>, BlockError> {
        let (p, q) = (gram.dense_size(), self.pattern.major_dim());
        require(gram.sparse.pattern() == &self.pattern, "the pattern is not the one analysed")?;
        require(
            gram.dense.is_square() && gram.border.shape() == (p, q),
            "the blocks differ in size",
        )?;
        require(penalty.diagonal.len() == p + q, "the penalty has the wrong size")?;
        require(
            penalty.banded.is_empty() || matches!(self.method, Method::Banded),
            "a banded penalty needs a banded analysis",
        )?;
        Ok(match &self.method {
            Method::Dense => None,
            Method::Banded => Some(BlockRoot::Banded(BandedFactor::new(gram, penalty)?)),
            Method::Sparse { structure, positions } => {
                let entries = positions.iter().copied().zip(gram.sparse.values().iter().copied());
                let ridge = &penalty.diagonal.as_slice()[p..];
                Some(BlockRoot::Sparse(SparseFactor::new(structure, entries, ridge)?))
            }
        })
    }
}
