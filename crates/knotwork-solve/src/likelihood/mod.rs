//! Penalized likelihood for any family, with the smoothness chosen from the data.
//!
//! [`fit`] sees the data only as the [`Sums`](knotwork_core::Sums) of a [`Pass`]. Each pass gives a
//! *working model*: the criterion with the deviance replaced by its quadratic picture, and the
//! change of the weights by its first-order effect. The working model is minimised on p × p
//! matrices, and the next pass is made at its minimum. Where it stops moving, the gradient of the
//! exact Laplace-approximate criterion of Wood (2011) is zero.
//!
//! ```
//! use knotwork_family::Poisson;
//! use knotwork_solve::likelihood::maximum_likelihood;
//! use nalgebra::DMatrix;
//!
//! // Two groups, whose mean counts are 2 and 6.
//! let design = DMatrix::from_row_slice(4, 2, &[1.0, 0.0, 1.0, 0.0, 1.0, 1.0, 1.0, 1.0]);
//! let fit = maximum_likelihood(&design, &[1.0, 3.0, 5.0, 7.0], &Poisson::log())?;
//! assert!((fit.coefficients[1].exp() - 3.0).abs() < 1e-9);
//! # Ok::<(), knotwork_solve::likelihood::FitError<knotwork_solve::SolveError>>(())
//! ```

mod criteria;
mod design_pass;
mod inequalities;
mod newton;
mod passes;
mod range;
mod redundancy;
mod search;
mod solution;
mod taylor;
#[cfg(test)]
mod tests;
mod valleys;
mod working;

use knotwork_blocks::BlockError;
use knotwork_core::{Family, Pass, Penalty};
use nalgebra::{DMatrix, DVector};

use crate::SolveError;
pub use design_pass::{DesignPass, maximum_likelihood};
pub use solution::{Solution, Stop, Uncertainty};

/// What the smoothing parameters minimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Criterion {
    /// Restricted marginal likelihood.
    #[default]
    Reml,
    /// Marginal likelihood, with the unpenalized coefficients held at their estimates.
    Ml,
    /// Generalized cross-validation, or UBRE where the scale is known.
    Gcv,
}

/// How a penalty gets its smoothing parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Smoothness {
    /// From the criterion.
    Estimated,
    /// It is given, and positive.
    Fixed(f64),
    /// So that the directions that it penalizes keep this many effective degrees of freedom.
    Degrees(f64),
}

/// Linear inequalities `rows`·β ≥ `bounds` on the dense coefficients.
#[derive(Clone, Debug)]
pub struct Inequalities {
    /// One row per inequality.
    pub rows: DMatrix<f64>,
    /// Their lower bounds.
    pub bounds: DVector<f64>,
}

/// A penalized likelihood to maximise.
#[derive(Clone, Debug)]
pub struct Problem<'a> {
    /// The likelihood.
    pub family: &'a dyn Family,
    /// The penalties.
    pub penalties: &'a [Penalty],
    /// One entry per penalty.
    pub smoothness: &'a [Smoothness],
    /// What estimated smoothing parameters minimise.
    pub criterion: Criterion,
    /// Inequalities that the coefficients must meet. Where none binds, they change nothing.
    pub inequalities: Option<&'a Inequalities>,
    /// Starting coefficients, at which the deviance is finite.
    pub coefficients: DVector<f64>,
    /// Starting values of the estimated smoothing parameters, one per penalty, or none for the usual
    /// ones.
    pub smoothing_parameters: Vec<f64>,
    /// Starting values of the family's own parameters.
    pub parameters: Vec<f64>,
    /// A starting scale.
    pub scale: f64,
    /// Start from a fit to one row in this many. 1 starts on all the rows.
    pub thinning: usize,
}

/// Why a fit failed. `E` is the error of the [`Pass`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FitError<E> {
    /// A pass failed.
    #[error(transparent)]
    Pass(E),
    /// These unpenalized columns are combinations of the ones before them. Drop them and refit.
    #[error("columns {0:?} are combinations of the columns before them")]
    Redundant(Vec<usize>),
    /// The lengths of the problem's parts disagree, or a penalty names a coefficient that is not there.
    #[error("the penalties, smoothness, inequalities and coefficients do not match in size")]
    Mismatch,
    /// The penalty with this index was given a λ that is not positive, or a number that is not finite.
    #[error("the smoothness of penalty {0} must be a finite number, and a fixed λ positive")]
    ImpossibleSmoothness(usize),
    /// The deviance is infinite at the start.
    #[error(
        "the starting values give impossible means; check that an offset is on the scale of the \
         link, as in offset(log(exposure)), or try a link that keeps the mean in range"
    )]
    ImpossibleStart,
    /// The penalized information could not be factored.
    #[error(transparent)]
    Factorization(#[from] BlockError),
    /// The inequalities could not be met.
    #[error(transparent)]
    Inequalities(SolveError),
}

/// Fits the coefficients, the smoothing parameters and the family's own parameters.
///
/// A fit that runs out of passes is returned, and says so in [`Solution::stop`].
pub fn fit<P: Pass>(pass: &P, problem: &Problem<'_>) -> Result<Solution, FitError<P::Error>> {
    let size = problem.coefficients.len();
    let in_range = |penalty: &Penalty| match penalty {
        Penalty::Diagonal(entries) => entries.iter().all(|&(index, _)| index < size),
        Penalty::Banded { coefficients, .. } => coefficients.end <= size,
    };
    let is_misshapen = |given: &Inequalities| {
        given.rows.ncols() > size || given.rows.nrows() != given.bounds.len()
    };
    let is_possible = |rule: &Smoothness| match *rule {
        Smoothness::Estimated => true,
        Smoothness::Fixed(lambda) => lambda > 0.0 && lambda.is_finite(),
        Smoothness::Degrees(degrees) => degrees.is_finite(),
    };
    if let Some(index) = problem.smoothness.iter().position(|rule| !is_possible(rule)) {
        return Err(FitError::ImpossibleSmoothness(index));
    }
    if problem.penalties.len() != problem.smoothness.len()
        || problem.inequalities.is_some_and(is_misshapen)
        || problem.parameters.len() != problem.family.parameters().len()
        || !problem.penalties.iter().all(in_range)
    {
        return Err(FitError::Mismatch);
    }
    search::run(pass, problem)
}

impl Problem<'_> {
    /// Whether anything besides the coefficients is estimated by the criterion.
    fn has_free_settings(&self) -> bool {
        !self.parameters.is_empty() || self.smoothness.contains(&Smoothness::Estimated)
    }

    /// For each coefficient, whether some penalty touches it.
    fn penalized(&self) -> Vec<bool> {
        Penalty::coverage(self.penalties, self.coefficients.len())
    }
}
