//! Why a matrix cannot be factored.

use crate::banded::WIDTH;
use crate::sparse::FILL_LIMIT;

/// Why a matrix cannot be factored, or a saved factor read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BlockError {
    /// The matrix is singular, indefinite or not finite.
    #[error("the data and the penalties do not determine the coefficients")]
    NotPositiveDefinite,
    /// The factor would be too much larger than the matrix.
    #[error(
        "the crossed effects fill in past the limit of {FILL_LIMIT} entries; \
         drop one of them, or merge its levels"
    )]
    FillLimit,
    /// A sparse part said to be banded is not.
    #[error(
        "a banded block links coefficients past the limit of {} places apart; \
         a smoothing spline cannot share the sparse part with a term that overlaps it",
        WIDTH - 1
    )]
    NotBanded,
    /// The arguments, or the parts of a saved factor, do not fit together.
    #[error("inconsistent block matrix: {0}")]
    Inconsistent(&'static str),
}

/// Refuses with `fault` unless `condition` holds.
pub(crate) fn require(condition: bool, fault: &'static str) -> Result<(), BlockError> {
    if condition { Ok(()) } else { Err(BlockError::Inconsistent(fault)) }
}

/// Whether a number can stand on the diagonal of a factor.
pub(crate) fn is_pivot(value: f64) -> bool {
    value > 0.0 && value.is_finite()
}
