//! The factorizations that differ between faer and LAPACK. None is given an empty matrix.

#[cfg(not(feature = "lapack"))]
mod faer;
#[cfg(feature = "lapack")]
mod lapack;

#[cfg(not(feature = "lapack"))]
pub(crate) use self::faer::*;
#[cfg(feature = "lapack")]
pub(crate) use self::lapack::*;
