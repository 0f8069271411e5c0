//! REML, ML, GCV and UBRE on a working model, with two derivatives in the settings.

use knotwork_blocks::BlockError;
use knotwork_core::{BlockMatrix, Gram, Penalty, Scale, TotalPenalty};
use nalgebra::{DMatrix, DVector};

use super::Criterion;
use super::taylor::Taylor;
use super::working::{Posterior, Trial, Working, penalty_product, rank};

/// The criterion at some settings, on the scale of a negative log-likelihood.
#[derive(Clone)]
pub(super) struct Evaluation {
    pub trial: Trial,
    pub criterion: Taylor,
    pub scale: f64,
    /// The matrix M for which tr(M·XᵀWX) changes as the criterion's own term does, unless it is H⁻¹.
    probe: Option<BlockMatrix>,
}

impl Evaluation {
    pub fn probe(&self) -> &BlockMatrix {
        self.probe.as_ref().unwrap_or(&self.trial.posterior.inverse)
    }
}

impl Working<'_> {
    pub fn evaluate(&self, settings: &DVector<f64>) -> Result<Evaluation, BlockError> {
        let trial = self.trial(settings)?;
        let evaluation = match self.problem.criterion {
            Criterion::Gcv => self.prediction_error(trial)?,
            Criterion::Reml | Criterion::Ml => self.marginal_likelihood(trial)?,
        };
        if evaluation.criterion.is_finite() {
            Ok(evaluation)
        } else {
            Err(BlockError::NotPositiveDefinite)
        }
    }

    /// The deviance that rounding the linear predictors could cause: Σ wᵢ(16ε·ηᵢ)², column by column.
    pub fn rounding(&self) -> f64 {
        let (diagonal, origin) = (self.sums.gram.matrix.diagonal(), &self.origin.coefficients);
        let squares =
            diagonal.iter().zip(origin).map(|(weight, value)| weight.abs() * value * value);
        (16.0 * f64::EPSILON).powi(2) * squares.sum::<f64>()
    }

    /// A deviance found by subtraction, kept above its own rounding error and the pass's, which
    /// would otherwise be fitted as if it were signal.
    fn above_rounding(&self, deviance: f64) -> f64 {
        deviance.max(0.0) + 1e-14 * self.sums.deviance.value.abs() + self.rounding() + 1e-200
    }

    /// (D + βᵀSβ)/2φ − ℓₛ − (M/2) log φ + ½ log|H| − ½ log|S|₊, minimised over φ.
    fn marginal_likelihood(&self, trial: Trial) -> Result<Evaluation, BlockError> {
        let penalty = self.total_penalty(&trial.smoothing_parameters);
        let restricted = match self.problem.criterion {
            Criterion::Ml => Some(self.without_unpenalized(&penalty)?),
            _ => None,
        };
        let posterior = restricted.as_ref().unwrap_or(&trial.posterior);
        let mut determinants = self.traces(&trial, posterior, &self.sums.gram.matrix, &penalty);
        determinants.value = posterior.factor.log_determinant();
        determinants = determinants + self.penalty_determinant(&trial, &penalty) * -1.0;
        if !self.problem.family.is_least_squares() {
            let tilts = &self.sums.parameters.tilts;
            let mut in_parameters = Taylor::constant(tilts.dot(&trial.parameter_step), tilts.len());
            in_parameters.gradient.copy_from(tilts);
            let in_parameters = in_parameters.after(self.smoothing().len());
            determinants = determinants + in_parameters + self.linear(&trial, &self.sums.tilt);
        }

        let unpenalized = self.problem.penalized().into_iter().filter(|&is| !is).count();
        let integrated = if restricted.is_some() { 0 } else { unpenalized };
        let (fit, scale) = self.likelihood_at_best_scale(&trial, integrated as f64);
        let probe = restricted.map(|posterior| posterior.inverse);
        Ok(Evaluation { trial, criterion: fit + determinants * 0.5, scale, probe })
    }

    /// H on the penalized coefficients alone. The others keep their places, with a unit diagonal
    /// in the factor and zeros in the inverse.
    fn without_unpenalized(&self, penalty: &TotalPenalty<'_>) -> Result<Posterior, BlockError> {
        let (mut gram, mut penalty) = (self.sums.gram.clone(), penalty.clone());
        let penalized = self.problem.penalized();
        let free: Vec<usize> = (0..gram.matrix.dense_size()).filter(|&i| !penalized[i]).collect();
        for &index in &free {
            let Gram { matrix, root } = &mut gram;
            matrix.dense.fill_row(index, 0.0);
            matrix.dense.fill_column(index, 0.0);
            matrix.border.fill_row(index, 0.0);
            root.iter_mut().for_each(|root| root.fill_column(index, 0.0));
            penalty.diagonal[index] = 1.0;
        }
        let mut posterior = Posterior::new(self.analysis, &gram, &penalty)?;
        free.iter().for_each(|&index| posterior.inverse.dense[(index, index)] = 0.0);
        Ok(posterior)
    }

    /// (D + βᵀSβ)/2φ − ℓₛ − (M/2) log φ at its minimum over φ, and that φ.
    fn likelihood_at_best_scale(&self, trial: &Trial, integrated: f64) -> (Taylor, f64) {
        let m = self.smoothing().len();
        let mut deviance = self.penalized_deviance(trial);
        let saturated_at = |log_scale: f64| {
            let step =
                trial.parameter_step.clone().insert_row(0, log_scale - self.origin.scale.ln());
            match &self.sums.saturated {
                Some(saturated) => Taylor::moved(saturated, &step),
                None => Taylor::constant(0.0, step.len()),
            }
        };
        let in_settings = |saturated: &Taylor| {
            let gradient = saturated.gradient.clone().remove_row(0);
            let hessian = saturated.hessian.clone().remove_row(0).remove_column(0);
            Taylor { value: saturated.value, gradient, hessian }.after(m)
        };
        if self.problem.family.scale() == Scale::Known {
            return (deviance * 0.5 + in_settings(&saturated_at(0.0)) * -1.0, 1.0);
        }

        deviance.value = self.above_rounding(deviance.value);
        let freedom = (self.sums.rows as f64 - integrated).max(1.0);
        let mut log_scale = (deviance.value / freedom).ln();
        let (mut saturated, mut curvature) = (saturated_at(log_scale), 1.0);
        for _ in 0..20 {
            let fit = deviance.value / (2.0 * log_scale.exp());
            // With no residual freedom the slope would be negative everywhere.
            let slope = (-saturated.gradient[0] - integrated / 2.0).max(0.05) - fit;
            curvature = fit + (-saturated.hessian[(0, 0)]).max(0.0);
            if (slope / curvature).abs() < 1e-12 {
                break;
            }
            log_scale -= (slope / curvature).clamp(-1.0, 1.0);
            saturated = saturated_at(log_scale);
        }
        let fit = deviance * (0.5 / log_scale.exp());
        let with_saturated = saturated.hessian.column(0).remove_row(0).insert_rows(0, m, 0.0);
        let with_scale = &fit.gradient + with_saturated;
        let mut total = fit + in_settings(&saturated) * -1.0;
        total.value -= integrated / 2.0 * log_scale;
        total.hessian -= &with_scale * with_scale.transpose() / curvature;
        (total, log_scale.exp())
    }

    /// The derivatives of log|H| at fixed weights: the gradient is tr(H⁻¹λⱼSⱼ).
    pub fn traces(
        &self,
        trial: &Trial,
        posterior: &Posterior,
        gram: &BlockMatrix,
        penalty: &TotalPenalty<'_>,
    ) -> Taylor {
        let shrinkage = posterior.shrinkage(gram, penalty);
        let gradient = self.shares(trial, &shrinkage, penalty);
        let mut hessian = -self.paired(trial, &posterior.inverse, &posterior.inverse);
        for (j, penalty) in self.problem.penalties.iter().enumerate() {
            hessian[(j, j)] += match penalty {
                Penalty::Diagonal(_) => gradient[j],
                // Σ f(1 − f) over the smoother's eigenvalues f, which for a cubic spline tends to
                // a quarter of their sum. It only guides the steps.
                Penalty::Banded { .. } => {
                    let edf = (rank(penalty) as f64 - gradient[j]).max(0.0);
                    (edf * (1.0 + edf / 4.0) / (1.0 + edf)).min(gradient[j])
                }
            };
        }
        Taylor { value: 0.0, gradient, hessian }
    }

    /// Splits the diagonal of M·S among the penalties, giving tr(M·λⱼSⱼ) for each setting.
    fn shares(
        &self,
        trial: &Trial,
        product: &DVector<f64>,
        total: &TotalPenalty<'_>,
    ) -> DVector<f64> {
        DVector::from_fn(trial.forces.ncols(), |j, _| match self.problem.penalties.get(j) {
            Some(Penalty::Diagonal(entries)) => {
                let lambda = trial.smoothing_parameters[j];
                entries.iter().map(|&(i, d)| product[i] * (lambda * d / total.diagonal[i])).sum()
            }
            Some(Penalty::Banded { coefficients, .. }) => {
                coefficients.clone().map(|i| product[i]).sum()
            }
            None => 0.0,
        })
    }

    /// The diagonals of the λⱼSⱼ, a column per setting; zero for a banded penalty.
    fn diagonals(&self, trial: &Trial) -> DMatrix<f64> {
        let mut diagonals = DMatrix::zeros(trial.forces.nrows(), trial.forces.ncols());
        for (j, penalty) in self.problem.penalties.iter().enumerate() {
            if let Penalty::Diagonal(entries) = penalty {
                let lambda = trial.smoothing_parameters[j];
                entries.iter().for_each(|&(i, d)| diagonals[(i, j)] = lambda * d);
            }
        }
        diagonals
    }

    /// tr(λⱼSⱼ·A·λₖSₖ·B) for diagonal penalties. Entries outside the sparse pattern are left out:
    /// they are small, and the result only guides the steps.
    fn paired(&self, trial: &Trial, a: &BlockMatrix, b: &BlockMatrix) -> DMatrix<f64> {
        let diagonals = self.diagonals(trial);
        let product = a.entrywise(b);
        let (p, q) = product.border.shape();
        let head = diagonals.rows(0, p).into_owned();
        let with_head = knotwork_dense::product(&product.dense, &head);
        let mut paired = knotwork_dense::cross_product(&head, &with_head);
        for j in self.smoothing().filter(|&j| diagonals.view((p, j), (q, 1)).sum() > 0.0) {
            let mut tail = diagonals.column(j).into_owned();
            tail.rows_mut(0, p).fill(0.0);
            let applied = product.times(&tail);
            let across = head.tr_mul(&applied.rows(0, p));
            let within = diagonals.rows(p, q).tr_mul(&applied.rows(p, q));
            for k in self.smoothing() {
                paired[(k, j)] += across[k] + within[k];
                paired[(j, k)] += across[k];
            }
        }
        paired
    }

    /// log|S|₊, up to a constant for each banded penalty.
    fn penalty_determinant(&self, trial: &Trial, total: &TotalPenalty<'_>) -> Taylor {
        let mut shares = self.diagonals(trial);
        for mut column in shares.column_iter_mut() {
            column.zip_apply(&total.diagonal, |d, sum| *d = if sum > 0.0 { *d / sum } else { 0.0 });
        }
        let mut gradient = shares.row_sum_tr();
        let hessian =
            DMatrix::from_diagonal(&gradient) - knotwork_dense::cross_product(&shares, &shares);
        let mut value: f64 = total.diagonal.iter().filter(|&&d| d > 0.0).map(|d| d.ln()).sum();
        for (j, penalty) in self.problem.penalties.iter().enumerate() {
            if let Penalty::Banded { coefficients, .. } = penalty {
                gradient[j] = coefficients.len() as f64;
                value += gradient[j] * trial.smoothing_parameters[j].ln();
            }
        }
        Taylor { value, gradient, hessian }
    }

    /// (n/2) log of the GCV score nD/(n − edf)², or for a known scale D/2 + edf.
    fn prediction_error(&self, trial: Trial) -> Result<Evaluation, BlockError> {
        let (edf, sandwich) = self.degrees_of_freedom(&trial)?;
        // The deviance's gradient in β is −2Sβ, at the minimum of the penalized deviance.
        let mut deviance = self.linear(&trial, &(trial.forces.column_sum() * 2.0));
        deviance.value = self.above_rounding(trial.deviance);
        for (j, slope) in trial.sensitivity.column_iter().enumerate() {
            let bent = self.sums.gram.matrix.times(&slope.into_owned());
            deviance.hessian.column_mut(j).gemv_tr(2.0, &trial.sensitivity, &bent, 1.0);
        }

        let rows = self.sums.rows as f64;
        let (criterion, scale) = if self.problem.family.scale() == Scale::Known {
            (deviance * 0.5 + edf, 1.0)
        } else {
            let mut residual = edf * -1.0;
            residual.value += rows + 1e-9;
            let scale = deviance.value / residual.value;
            (deviance.ln() * (rows / 2.0) + residual.ln() * -rows, scale)
        };
        Ok(Evaluation { trial, criterion, scale, probe: Some(sandwich) })
    }

    /// tr(H⁻¹XᵀWX) with expected weights, and H⁻¹SH⁻¹, by which it changes with the weights.
    fn degrees_of_freedom(&self, trial: &Trial) -> Result<(Taylor, BlockMatrix), BlockError> {
        let penalty = self.total_penalty(&trial.smoothing_parameters);
        let own = self.expected.as_ref().map(|e| Posterior::new(self.analysis, &e.gram, &penalty));
        let own = own.transpose()?;
        let posterior = own.as_ref().unwrap_or(&trial.posterior);
        let sums = self.expected.as_ref().unwrap_or(&self.sums);
        let (gram, inverse) = (&sums.gram.matrix, &posterior.inverse);

        let sandwich = posterior.factor.sandwich(self.analysis, gram, &penalty, inverse)?;
        let shrinkage = posterior.shrinkage(gram, &penalty);
        let twice = penalty_product(&sandwich, &shrinkage, gram, &penalty);
        let gradient = self.shares(trial, &(twice - &shrinkage), &penalty);
        let mut hessian =
            (self.paired(trial, inverse, inverse) - self.paired(trial, inverse, &sandwich)) * 2.0;
        for (j, penalty) in self.problem.penalties.iter().enumerate() {
            hessian[(j, j)] += match penalty {
                Penalty::Diagonal(_) => gradient[j],
                // A cubic spline's degrees of freedom go as λ^(−1/4).
                Penalty::Banded { .. } => -gradient[j] / 4.0,
            };
        }
        let edf = Taylor { value: gram.size() as f64 - shrinkage.sum(), gradient, hessian };
        Ok((edf + self.linear(trial, &sums.tilt), sandwich))
    }
}
