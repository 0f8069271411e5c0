//! Factorizations of symmetric matrices with a dense part and a large sparse or banded part.
//!
//! A [`BlockFactor`] factors H = G + S, for a Gram matrix G and a penalty S. Here an intercept is
//! dense and a random effect with three levels is sparse:
//!
//! ```
//! use knotwork_blocks::{Analysis, BlockFactor};
//! use knotwork_core::{BlockMatrix, Penalty, TotalPenalty};
//! use nalgebra::{DMatrix, DVector};
//! use nalgebra_sparse::CscMatrix;
//!
//! // Four rows in each level.
//! let gram = BlockMatrix {
//!     dense: DMatrix::from_element(1, 1, 12.0),
//!     border: DMatrix::from_element(1, 3, 4.0),
//!     sparse: CscMatrix::identity(3) * 4.0,
//! };
//! let ridge = [Penalty::Diagonal(vec![(1, 1.0), (2, 1.0), (3, 1.0)])];
//! let analysis = Analysis::new(&gram, false)?;
//! let factor = BlockFactor::new(&analysis, &gram, &TotalPenalty::new(4, &ridge, &[4.0]))?;
//!
//! // The levels' means are 1, 2 and 3, and the penalty shrinks them halfway to 2.
//! let beta = factor.solve_vector(&DVector::from_vec(vec![24.0, 4.0, 8.0, 12.0]));
//! assert!((beta - DVector::from_vec(vec![2.0, -0.5, 0.0, 0.5])).amax() < 1e-12);
//! assert!((factor.covariance().get(0, 0) - 1.0 / 6.0).abs() < 1e-12);
//! # Ok::<(), knotwork_blocks::BlockError>(())
//! ```
//!
//! With p dense and q sparse coefficients, a factorization or a selected inverse costs
//! O(p³ + qp²), and for the sparse block itself:
//!
//! | Sparse block | Method | Cost |
//! |---|---|---|
//! | diagonal, block diagonal, nested | Cholesky without fill-in | O(q) |
//! | crossed | an order with little fill-in; the t columns that fill in are dense | O(entries + t³) |
//! | banded | Givens rotations on the penalty's root | O(q) |

mod analysis;
mod banded;
mod covariance;
mod elimination;
mod error;
mod factor;
mod sparse;
mod triangle;

pub use analysis::Analysis;
pub use covariance::Covariance;
pub use error::BlockError;
pub use factor::BlockFactor;
