//! Response distributions and link functions for regression.
//!
//! ```
//! use knotwork_core::{Curvature, Derivatives, Family, Observations};
//! use knotwork_family::{Binomial, Probit, by_name};
//!
//! let rows = Observations {
//!     response: &[1.0, 0.0],
//!     weights: &[1.0, 1.0],
//!     predictors: &[0.0, 0.0],
//!     parameters: &[],
//! };
//! let mut out = Derivatives::default();
//! Binomial::logit().derivatives(rows, Curvature::Observed, None, &mut out);
//! assert_eq!(out.scores, [0.5, -0.5]);
//!
//! let pasted = by_name(r#"binomial(link = "probit")"#, None)?;
//! assert_eq!(pasted.link().name(), Binomial::new(Probit).link().name());
//! # Ok::<(), knotwork_family::FamilyError>(())
//! ```
//!
//! | Family | Default link | Variance | Own parameters | A prior weight |
//! |---|---|---|---|---|
//! | [`Gaussian`] | identity | φ | | divides φ |
//! | [`Binomial`] | logit | μ(1 − μ) | | counts trials |
//! | [`Poisson`] | log | μ | | repeats the row |
//! | [`Gamma`] | log | φμ² | | divides φ |
//! | [`InverseGaussian`] | log | φμ³ | | divides φ |
//! | [`QuasiBinomial`] | logit | φμ(1 − μ) | | divides φ |
//! | [`QuasiPoisson`] | log | φμ | | divides φ |
//! | [`NegativeBinomial`] | log | μ + μ²/θ | `theta` | repeats the row |
//! | [`Tweedie`] | log | φμᵖ | `power` | repeats the row |
//! | [`Beta`] | logit | μ(1 − μ)/(1 + precision) | `precision` | repeats the row |
//! | [`ScaledT`] | identity | σ²ν/(ν − 2) | `nu`, `sigma` | repeats the row |
//! | [`Multinomial`] | logit | | | repeats the row |

mod coordinate;
mod distribution;
mod error;
mod families;
mod kernel;
mod link;
mod linked;
mod registry;
mod special;

pub use error::FamilyError;
pub use families::*;
pub use link::{Cauchit, Cloglog, Identity, Inverse, InverseSquare, Log, Logit, Probit, Sqrt};
pub use linked::Linked;
pub use registry::by_name;
