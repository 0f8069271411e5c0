//! Eigenvalues and singular values.

use nalgebra::{DMatrix, DVector};

use crate::error::all_finite;
use crate::{DenseError, backend};

/// Eigenvalues of a symmetric matrix, and their vectors.
#[derive(Clone, Debug, PartialEq)]
pub struct Eigen {
    /// The eigenvalues, in descending order.
    pub values: DVector<f64>,
    /// Orthonormal eigenvectors, one column for each value.
    pub vectors: DMatrix<f64>,
}

impl Eigen {
    /// The listed pairs, in that order.
    pub(crate) fn select(&self, pairs: &[usize]) -> Self {
        Self { values: self.values.select_rows(pairs), vectors: self.vectors.select_columns(pairs) }
    }
}

/// A = UΣVᵀ.
#[derive(Clone, Debug, PartialEq)]
pub struct Svd {
    /// U, with min(rows, columns) columns.
    pub left: DMatrix<f64>,
    /// The min(rows, columns) singular values, in descending order.
    pub values: DVector<f64>,
    /// The square V. Its columns past the rank span the null space of A.
    pub right: DMatrix<f64>,
}

/// All eigenpairs of a symmetric matrix, from its lower triangle.
///
/// # Errors
///
/// [`DenseError::NotFinite`] or [`DenseError::NotConverged`].
pub fn symmetric_eigen(a: &DMatrix<f64>) -> Result<Eigen, DenseError> {
    let size = a.nrows();
    let Some((scaled, scale)) = normalized(a)? else {
        return Ok(Eigen { values: DVector::zeros(size), vectors: DMatrix::identity(size, size) });
    };
    let mut ascending = backend::ascending_eigen(scaled).ok_or(DenseError::NotConverged)?;
    ascending.values *= scale;
    Ok(ascending.select(&Vec::from_iter((0..size).rev())))
}

/// The singular value decomposition of a matrix of any shape.
///
/// # Errors
///
/// [`DenseError::NotFinite`] or [`DenseError::NotConverged`].
pub fn svd(a: &DMatrix<f64>) -> Result<Svd, DenseError> {
    let (rows, columns) = a.shape();
    let Some((scaled, scale)) = normalized(a)? else {
        return Ok(Svd {
            left: DMatrix::identity(rows, rows.min(columns)),
            values: DVector::zeros(rows.min(columns)),
            right: DMatrix::identity(columns, columns),
        });
    };
    let mut svd = backend::svd(scaled).ok_or(DenseError::NotConverged)?;
    svd.values *= scale;
    Ok(svd)
}

/// The matrix divided by a power of two near its largest entry, and that power; `None` for zeros.
///
/// The division is exact, and keeps squares of entries within the range of floats.
fn normalized(a: &DMatrix<f64>) -> Result<Option<(DMatrix<f64>, f64)>, DenseError> {
    if !all_finite(a.as_slice()) {
        return Err(DenseError::NotFinite);
    }
    let largest = a.as_slice().iter().fold(0.0, |largest, entry| entry.abs().max(largest));
    let scale = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
    Ok((scale > 0.0).then(|| (a * scale.recip(), scale)))
}
