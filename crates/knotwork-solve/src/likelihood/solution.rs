//! What a fit returns.

use knotwork_blocks::BlockFactor;
use knotwork_core::{BlockMatrix, Curvature, Pass, Sums};
use nalgebra::{DMatrix, DVector};

use super::passes::{Search, State};
use super::working::{Posterior, gram_norm, penalty_product};
use super::{Criterion, FitError, Smoothness};

/// Why the search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The coefficients and the criterion's gradient met their tolerances.
    Converged,
    /// No step improved the fit, though the gradient is not zero.
    Stalled,
    /// The limit on passes was reached.
    OutOfPasses,
}

/// How uncertain the estimated log smoothing parameters and family parameters are, and how much
/// that matters. Both matrices have a row per penalty and then per parameter, of zeros for a
/// smoothing parameter that was not estimated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Uncertainty {
    /// The Hessian of the marginal likelihood criterion.
    pub hessian: DMatrix<f64>,
    /// Jᵀ(XᵀWX)J, where J holds the coefficients' derivatives in them.
    pub influence: DMatrix<f64>,
}

/// A fitted penalized likelihood.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// β.
    pub coefficients: DVector<f64>,
    /// One λ per penalty.
    pub smoothing_parameters: Vec<f64>,
    /// The family's own parameters θ.
    pub parameters: Vec<f64>,
    /// The scale φ at the criterion's minimum.
    pub scale: f64,
    /// The deviance, which is zero where it would be only rounding error.
    pub deviance: f64,
    /// The criterion, as a negative log-likelihood, less terms that the data alone decide.
    pub criterion: f64,
    /// XᵀWX with expected weights.
    pub information: BlockMatrix,
    /// XᵀWX + S, factored. Its inverse times the scale is the coefficients' covariance.
    pub factor: BlockFactor,
    /// The diagonal of F = (XᵀWX + S)⁻¹XᵀWX, whose sum over a term is its degrees of freedom.
    pub degrees_of_freedom: DVector<f64>,
    /// The diagonal of 2F − F², whose sum over a term is the rank for its test.
    pub test_degrees_of_freedom: DVector<f64>,
    /// For REML and ML.
    pub uncertainty: Option<Uncertainty>,
    /// Under separation, each coefficient's part in the direction in which the fit still runs off.
    pub divergence: Option<DVector<f64>>,
    /// Why the search ended.
    pub stop: Stop,
    /// The number of passes made.
    pub passes: usize,
}

impl<'a, P: Pass> Search<'a, P> {
    /// Finishes a fit. `first` holds the sums at the starting values.
    pub fn conclude(
        &self,
        state: State<'a>,
        stop: Stop,
        first: &Sums,
    ) -> Result<Solution, FitError<P::Error>> {
        let problem = self.problem;
        let (criterion, scale) =
            (state.point.evaluation.criterion.clone(), state.point.evaluation.scale);
        let (state, stop) = match problem.inequalities {
            Some(inequalities) => self.hold_to(inequalities, state, stop)?,
            None => (state, stop),
        };
        let position = state.destination();
        let State { mut working, point } = state;
        let trial = point.evaluation.trial;
        let penalty = working.total_penalty(&trial.smoothing_parameters);

        let (mut posterior, mut deviance) = (trial.posterior, trial.deviance.max(0.0));
        let mut coefficients = trial.coefficients;
        if !problem.family.is_canonical() || stop != Stop::Converged {
            let sums = self.sums_at(&position, Curvature::Expected, None)?;
            match Posterior::new(working.analysis, &sums.gram, &penalty) {
                Ok(expected) if sums.deviance.value.is_finite() => {
                    (posterior, deviance, working.sums) = (expected, sums.deviance.value, sums);
                }
                // The last step left the possible means, so the fit stays where it was.
                _ => {
                    coefficients = working.origin.coefficients.clone();
                    deviance = working.sums.deviance.value;
                }
            }
        }

        if deviance.abs() <= working.rounding() {
            deviance = 0.0;
        }

        let information = working.sums.gram.matrix;
        let shrinkage = posterior.shrinkage(&information, &penalty);
        let sandwich = posterior.factor.sandwich(
            working.analysis,
            &information,
            &penalty,
            &posterior.inverse,
        )?;
        let twice = penalty_product(&sandwich, &shrinkage, &information, &penalty);
        let uncertainty = (problem.criterion != Criterion::Gcv)
            .then(|| self.uncertainty(criterion.hessian, &trial.sensitivity, &information));
        Ok(Solution {
            coefficients,
            parameters: position.settings.as_slice()[problem.penalties.len()..].to_vec(),
            smoothing_parameters: trial.smoothing_parameters,
            scale,
            deviance,
            criterion: criterion.value,
            information,
            factor: posterior.factor,
            degrees_of_freedom: shrinkage.map(|share| 1.0 - share),
            test_degrees_of_freedom: twice.map(|share| 1.0 - share),
            uncertainty,
            divergence: self.divergence(&trial.step, first).filter(|_| stop == Stop::Converged),
            stop,
            passes: self.passes.get(),
        })
    }

    fn uncertainty(
        &self,
        mut hessian: DMatrix<f64>,
        sensitivity: &DMatrix<f64>,
        information: &BlockMatrix,
    ) -> Uncertainty {
        let mut influence = DMatrix::zeros(hessian.nrows(), hessian.ncols());
        for (j, slope) in sensitivity.column_iter().enumerate() {
            influence.set_column(j, &sensitivity.tr_mul(&information.times(&slope.into_owned())));
        }
        for (j, rule) in self.problem.smoothness.iter().enumerate() {
            if *rule != Smoothness::Estimated {
                for matrix in [&mut hessian, &mut influence] {
                    matrix.fill_row(j, 0.0);
                    matrix.fill_column(j, 0.0);
                }
            }
        }
        Uncertainty { hessian, influence }
    }

    /// A last step that gains nothing, yet moves the linear predictor a long way, is heading for a
    /// mean of exactly 0 or 1. Its size is measured with the even weights of the start.
    fn divergence(&self, step: &DVector<f64>, first: &Sums) -> Option<DVector<f64>> {
        let typical_weight = first.weight / first.rows as f64;
        let reaches_zero = (0.0..0.01).contains(&self.problem.family.link().mean(-40.0));
        (reaches_zero && gram_norm(&first.gram, step) > 0.01 * typical_weight)
            .then(|| first.gram.matrix.diagonal().map(f64::sqrt).component_mul(&step.abs()))
    }
}
