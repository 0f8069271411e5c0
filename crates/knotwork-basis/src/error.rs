//! Why a basis could not be made or used.

use knotwork_constraints::ConstraintError;
use knotwork_dense::DenseError;

/// Why a basis could not be made or used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BasisError {
    /// A number was NaN or infinite.
    #[error("the {0} must be finite numbers")]
    NotFinite(&'static str),
    /// Two neighbouring knots are out of order, or equal where they must differ.
    #[error("knots must increase, but {0} is followed by {1}")]
    Unordered(f64, f64),
    /// There are too few knots or points.
    #[error("the basis needs at least {needed} {what}, but has {given}")]
    TooFew {
        /// What is counted.
        what: &'static str,
        /// The least that will do.
        needed: usize,
        /// How many there are.
        given: usize,
    },
    /// A count is not the one that the other arguments imply.
    #[error("expected {expected} {what}, but got {given}")]
    Mismatch {
        /// What is counted.
        what: &'static str,
        /// The count that would fit.
        expected: usize,
        /// The count that was given.
        given: usize,
    },
    /// A size is past its limit.
    #[error("the {what} is {given}, past the limit of {limit}")]
    Limit {
        /// What is limited.
        what: &'static str,
        /// The most that is allowed.
        limit: usize,
        /// What was asked for.
        given: usize,
    },
    /// An argument makes no sense, for the reason given.
    #[error("{0}")]
    Invalid(String),
    /// The constraints that define the basis could not be applied.
    #[error(transparent)]
    Constraint(#[from] ConstraintError),
    /// A factorization failed.
    #[error("the basis cannot be computed on these points: {0}")]
    Numerical(#[from] DenseError),
}

pub(crate) type Result<T, E = BasisError> = std::result::Result<T, E>;

pub(crate) fn require(holds: bool, reason: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(BasisError::Invalid(reason())) }
}

pub(crate) fn finite(what: &'static str, numbers: &[f64]) -> Result<()> {
    // Without an early exit, the loop vectorises.
    let all_finite = numbers.iter().fold(true, |all, x| all & x.is_finite());
    if all_finite { Ok(()) } else { Err(BasisError::NotFinite(what)) }
}

pub(crate) fn at_least(what: &'static str, given: usize, needed: usize) -> Result<()> {
    if given >= needed { Ok(()) } else { Err(BasisError::TooFew { what, needed, given }) }
}

pub(crate) fn at_most(what: &'static str, given: usize, limit: usize) -> Result<()> {
    if given <= limit { Ok(()) } else { Err(BasisError::Limit { what, limit, given }) }
}

pub(crate) fn exactly(what: &'static str, given: usize, expected: usize) -> Result<()> {
    if given == expected { Ok(()) } else { Err(BasisError::Mismatch { what, expected, given }) }
}
