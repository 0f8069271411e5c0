//! The constant model, which keeps the offset.

use std::sync::Arc;

use knotwork_core::{Curvature, Pass, Request, Start};
use nalgebra::DVector;

use super::pass::DesignPass;
use crate::assemble::{Assembly, Data};
use crate::error::Result;

const MOST_PASSES: usize = 60;

pub(super) struct Constant {
    pub predictors: Vec<f64>,
    pub deviance: f64,
    /// The saturated log-likelihood, if it was asked for.
    pub saturated: Option<f64>,
}

/// Scores from `start`, with the family's parameters held there. With no offset the start is
/// usually the answer, and one pass confirms it.
pub(super) fn fit(data: &Data<'_>, start: &Start, saturated_at: Option<f64>) -> Result<Constant> {
    let design = Arc::new(Assembly::constant().design());
    let pass = DesignPass::new(data, &design);
    let mut best =
        Constant { predictors: start.predictors.clone(), deviance: f64::INFINITY, saturated: None };
    let mut step = DVector::zeros(best.predictors.len());
    for round in 0..MOST_PASSES {
        let coefficients = DVector::from_column_slice(&best.predictors) + &step;
        let sums = pass.sums(&Request {
            coefficients: &coefficients,
            parameters: &start.parameters,
            saturated_at: saturated_at.filter(|_| round == 0),
            curvature: Curvature::Expected,
            probe: None,
            root: false,
            thinning: 1,
        })?;
        best.saturated = best.saturated.or(sums.saturated.map(|saturated| saturated.value));
        if sums.deviance.value <= best.deviance && sums.deviance.value.is_finite() {
            (best.predictors, best.deviance) = (coefficients.data.into(), sums.deviance.value);
            let Ok(root) = knotwork_dense::cholesky(&sums.gram.matrix.dense) else { break };
            step = knotwork_dense::inverse_from_cholesky(&root) * &sums.score;
        } else {
            step /= 2.0;
        }
        let gain = step.dot(&(&sums.gram.matrix.dense * &step));
        if gain <= 1e-11 * best.deviance.abs() || best.deviance.abs() < 1e-9 * start.scale {
            break;
        }
    }
    Ok(best)
}
