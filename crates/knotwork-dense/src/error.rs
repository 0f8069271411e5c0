//! Why a factorization failed.

/// Why a factorization failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DenseError {
    /// A pivot of the Cholesky factorization was not a positive number.
    #[error("the matrix is not positive definite")]
    NotPositiveDefinite,
    /// An entry was NaN or infinite.
    #[error("the matrix holds a value that is not finite")]
    NotFinite,
    /// The iteration for eigenvalues or singular values did not settle.
    #[error("the decomposition did not converge")]
    NotConverged,
}

/// Whether there is no NaN or infinity. Without an early exit, the loop becomes vector code.
pub(crate) fn all_finite(values: &[f64]) -> bool {
    values.iter().fold(true, |finite, value| finite & value.is_finite())
}
