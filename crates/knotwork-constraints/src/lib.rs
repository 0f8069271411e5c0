//! Linear constraints on any [`Basis`], solved by null spaces.
//!
//! Constraints Cβ = d on the coefficients leave β = particular + Nγ, where N spans the null space
//! of C. The old functions times N are a basis again.
//!
//! ```
//! use knotwork_constraints::{Basis, Constraints};
//!
//! /// The functions 1, x and x².
//! struct Quadratics;
//!
//! impl Basis for Quadratics {
//!     fn dimension(&self) -> usize {
//!         3
//!     }
//!
//!     fn values(&self, point: &[f64], out: &mut [f64]) {
//!         out.copy_from_slice(&[1.0, point[0], point[0] * point[0]]);
//!     }
//! }
//!
//! let pinned = Constraints::on(&Quadratics).value(0.0, 1.0).slope(1.0, 0.0).apply()?;
//! assert_eq!(pinned.dimension(), 1);
//! assert!((pinned.offset(&[0.0]) - 1.0).abs() < 1e-12);
//!
//! let clash = Constraints::on(&Quadratics).value(0.2, 1.0).value(0.2, 2.0).apply();
//! assert!(clash.is_err_and(|error| error.to_string().contains("value(0.2) == 2")));
//! # Ok::<(), knotwork_constraints::ConstraintError>(())
//! ```

mod condition;
mod constrained;
mod constraints;
mod elimination;
mod error;
mod null_space;
mod row;

pub use constrained::Constrained;
pub use constraints::Constraints;
pub use error::ConstraintError;
pub use knotwork_core::{Basis, Side};
pub use null_space::{NullSpace, null_space};
