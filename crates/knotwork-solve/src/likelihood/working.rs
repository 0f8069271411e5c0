//! The working model: what one pass says about the fit at any nearby settings.
//!
//! The *settings* are the log smoothing parameters ρ followed by the family's parameters θ.

use std::ops::Range;

use knotwork_blocks::{Analysis, BlockError, BlockFactor};
use knotwork_core::{BlockMatrix, Gram, Penalty, Sums, TotalPenalty};
use nalgebra::{DMatrix, DVector};

use super::Problem;
use super::taylor::Taylor;

/// Where a pass is made.
#[derive(Clone, Debug)]
pub(super) struct Position {
    pub coefficients: DVector<f64>,
    pub settings: DVector<f64>,
    pub scale: f64,
}

/// The sums of a pass, and where it was made.
pub(super) struct Working<'a> {
    pub problem: &'a Problem<'a>,
    pub analysis: &'a Analysis,
    pub origin: Position,
    pub sums: Sums,
    /// Sums with expected weights, where GCV counts degrees of freedom with other weights than
    /// the coefficients are fitted with.
    pub expected: Option<Sums>,
}

/// H = XᵀWX + S, factored, with the entries of its inverse that XᵀWX has.
#[derive(Clone)]
pub(super) struct Posterior {
    pub factor: BlockFactor,
    pub inverse: BlockMatrix,
}

/// The working model's coefficients at some settings.
#[derive(Clone)]
pub(super) struct Trial {
    pub smoothing_parameters: Vec<f64>,
    pub posterior: Posterior,
    pub coefficients: DVector<f64>,
    /// The coefficients less the origin's.
    pub step: DVector<f64>,
    /// θ less the origin's.
    pub parameter_step: DVector<f64>,
    pub deviance: f64,
    /// The change of the penalized score with each setting: −λⱼSⱼβ, then Xᵀ∂u/∂θ.
    pub forces: DMatrix<f64>,
    /// ∂β/∂settings = H⁻¹·forces.
    pub sensitivity: DMatrix<f64>,
}

impl Posterior {
    pub fn new(
        analysis: &Analysis,
        gram: &Gram,
        penalty: &TotalPenalty<'_>,
    ) -> Result<Self, BlockError> {
        let factor = match &gram.root {
            Some(root) => BlockFactor::from_root(root, penalty)?,
            None => BlockFactor::new(analysis, &gram.matrix, penalty)?,
        };
        Ok(Self { inverse: factor.inverse(&gram.matrix), factor })
    }

    /// The diagonal of H⁻¹S, which is one less each coefficient's effective degrees of freedom.
    /// Over a banded penalty, only its sum is meant.
    pub fn shrinkage(&self, gram: &BlockMatrix, penalty: &TotalPenalty<'_>) -> DVector<f64> {
        let whole = DVector::repeat(gram.size(), 1.0);
        penalty_product(&self.inverse, &whole, gram, penalty)
    }
}

/// The diagonal of M·S, given that of M·H. A banded S has huge entries that cancel, so there it is
/// found as M·H − M·XᵀWX.
pub(super) fn penalty_product(
    matrix: &BlockMatrix,
    with_posterior: &DVector<f64>,
    gram: &BlockMatrix,
    penalty: &TotalPenalty<'_>,
) -> DVector<f64> {
    let mut product = matrix.diagonal().component_mul(&penalty.diagonal);
    if !penalty.banded.is_empty() {
        let with_gram = matrix.entrywise(gram).times(&DVector::repeat(gram.size(), 1.0));
        for index in penalty.banded.iter().flat_map(|(_, range, _)| range.clone()) {
            product[index] = with_posterior[index] - with_gram[index];
        }
    }
    product
}

/// δᵀ(XᵀWX)δ.
pub(super) fn gram_norm(gram: &Gram, step: &DVector<f64>) -> f64 {
    match &gram.root {
        Some(root) => (root * step).norm_squared(),
        None => step.dot(&gram.matrix.times(step)),
    }
}

impl<'a> Working<'a> {
    /// The positions of the log smoothing parameters among the settings.
    pub fn smoothing(&self) -> Range<usize> {
        0..self.problem.penalties.len()
    }

    pub fn smoothing_parameters(&self, settings: &DVector<f64>) -> Vec<f64> {
        self.smoothing().map(|j| settings[j].exp()).collect()
    }

    pub fn total_penalty(&self, smoothing_parameters: &[f64]) -> TotalPenalty<'a> {
        TotalPenalty::new(self.sums.score.len(), self.problem.penalties, smoothing_parameters)
    }

    /// βᵀSβ.
    pub fn roughness(&self, smoothing_parameters: &[f64], beta: &DVector<f64>) -> f64 {
        let penalties = self.problem.penalties.iter().zip(smoothing_parameters);
        penalties.map(|(penalty, lambda)| lambda * penalty.value(beta)).sum()
    }

    /// The working deviance after a step in the coefficients alone.
    pub fn deviance_after(&self, step: &DVector<f64>) -> f64 {
        let Sums { deviance, score, gram, .. } = &self.sums;
        deviance.value - 2.0 * score.dot(step) + gram_norm(gram, step)
    }

    /// Minimises the working penalized deviance over the coefficients.
    pub fn trial(&self, settings: &DVector<f64>) -> Result<Trial, BlockError> {
        let smoothing_parameters = self.smoothing_parameters(settings);
        let (m, t) = (smoothing_parameters.len(), self.problem.parameters.len());
        let penalty = self.total_penalty(&smoothing_parameters);
        let posterior = Posterior::new(self.analysis, &self.sums.gram, &penalty)?;
        // No coefficient is shrunk by more than its whole unless negative weights bring H near to
        // singular, where the criterion falls without bound and means nothing.
        let shrinkage = posterior
            .inverse
            .dense
            .diagonal()
            .component_mul(&penalty.diagonal.rows(0, posterior.factor.dense_size()));
        if shrinkage.iter().any(|&share| share > 3.0) {
            return Err(BlockError::NotPositiveDefinite);
        }

        let parameter_step = settings.rows(m, t) - self.origin.settings.rows(m, t);
        let score_slopes = &self.sums.parameters.score_slopes;
        let score_change = score_slopes * &parameter_step;
        let mut score = &self.sums.score + &score_change;
        let penalties = || self.problem.penalties.iter().zip(&smoothing_parameters);
        for (penalty, lambda) in penalties() {
            penalty.add_product(-lambda, self.origin.coefficients.as_slice(), score.as_mut_slice());
        }
        let step = posterior.factor.solve_vector(&score);
        let coefficients = &self.origin.coefficients + &step;

        let mut forces = score_slopes.clone().insert_columns(0, m, 0.0);
        for ((penalty, lambda), mut force) in penalties().zip(forces.column_iter_mut()) {
            penalty.add_product(-lambda, coefficients.as_slice(), force.as_mut_slice());
        }
        let in_parameters = Taylor::moved(&self.sums.deviance, &parameter_step).value;
        let deviance = self.deviance_after(&step) - 2.0 * score_change.dot(&step)
            + (in_parameters - self.sums.deviance.value);
        Ok(Trial {
            sensitivity: posterior.factor.solve(&forces),
            smoothing_parameters,
            posterior,
            coefficients,
            step,
            parameter_step,
            deviance,
            forces,
        })
    }

    /// δᵀHδ for a trial's step: its squared length in standard errors, times the scale.
    pub fn step_length(&self, trial: &Trial) -> f64 {
        let roughness = self.roughness(&trial.smoothing_parameters, &trial.step);
        (gram_norm(&self.sums.gram, &trial.step) + roughness).abs()
    }

    /// D + βᵀSβ as a function of the settings.
    pub fn penalized_deviance(&self, trial: &Trial) -> Taylor {
        let m = self.smoothing().len();
        let mut total = Taylor::moved(&self.sums.deviance, &trial.parameter_step).after(m);
        total.value = trial.deviance;
        for (j, penalty) in self.problem.penalties.iter().enumerate() {
            let roughness = trial.smoothing_parameters[j] * penalty.value(&trial.coefficients);
            total.value += roughness;
            total.gradient[j] = roughness;
            total.hessian[(j, j)] = roughness;
        }
        for j in m..total.gradient.len() {
            total.gradient[j] -= 2.0 * trial.forces.column(j).dot(&trial.step);
        }
        total.hessian -= knotwork_dense::cross_product(&trial.forces, &trial.sensitivity) * 2.0;
        total
    }

    /// cᵀ(β − β₀) as a function of the settings, for a fixed vector c.
    pub fn linear(&self, trial: &Trial, c: &DVector<f64>) -> Taylor {
        let gradient = trial.sensitivity.tr_mul(c);
        // ∂²β/∂ρⱼ∂xₖ = [j = k]·∂β/∂ρⱼ − H⁻¹(λⱼSⱼ ∂β/∂xₖ + λₖSₖ ∂β/∂ρⱼ)
        let solved = trial.posterior.factor.solve_vector(c);
        let mut pulls = DMatrix::zeros(c.len(), gradient.len());
        for (j, penalty) in self.problem.penalties.iter().enumerate() {
            let lambda = trial.smoothing_parameters[j];
            penalty.add_product(-lambda, solved.as_slice(), pulls.column_mut(j).as_mut_slice());
        }
        let half = knotwork_dense::cross_product(&pulls, &trial.sensitivity);
        let mut hessian = &half + half.transpose();
        self.smoothing().for_each(|j| hessian[(j, j)] += gradient[j]);
        Taylor { value: c.dot(&trial.step), gradient, hessian }
    }
}

/// The rank of a penalty.
pub(super) fn rank(penalty: &Penalty) -> usize {
    match penalty {
        Penalty::Diagonal(entries) => entries.len(),
        Penalty::Banded { coefficients, .. } => coefficients.len(),
    }
}
