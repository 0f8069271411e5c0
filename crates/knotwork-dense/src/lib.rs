//! Products and factorizations of nalgebra matrices, on faer or LAPACK.
//!
//! ```
//! use knotwork_dense::{cholesky, cross_product, inverse_from_cholesky, product};
//! use nalgebra::DMatrix;
//!
//! let design = DMatrix::from_row_slice(3, 2, &[1.0, 0.0, 1.0, 1.0, 1.0, 2.0]);
//! let gram = cross_product(&design, &design);
//! let inverse = inverse_from_cholesky(&cholesky(&gram)?);
//! assert!(product(&gram, &inverse).is_identity(1e-14));
//! # Ok::<(), knotwork_dense::DenseError>(())
//! ```
//!
//! Everything runs on the calling thread, on faer. With the feature `lapack`, the factorizations
//! run on the system's OpenBLAS, which has its own setting for threads.
//!
//! Matrices may be empty. An entry that is not finite gives an error, or NaN where a function
//! returns no error. Shapes that do not fit each other are a mistake in the calling code and
//! panic, as they do in nalgebra.

mod backend;
mod error;
mod lanczos;
mod products;
mod qr;
mod spectral;
mod triangular;
mod view;

pub use error::DenseError;
pub use lanczos::leading_eigenpairs;
pub use products::{
    add_lower_outer_product, add_product, cross_product, outer_product, product, set_lower_product,
};
pub use qr::{PivotedQr, qr_triangle};
pub use spectral::{Eigen, Svd, svd, symmetric_eigen};
pub use triangular::{
    cholesky, inverse_from_cholesky, invert_upper, solve_upper, solve_upper_transposed,
};

type Matrix = nalgebra::DMatrix<f64>;
