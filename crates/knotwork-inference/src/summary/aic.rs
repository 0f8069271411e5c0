//! The AIC of Wood, Pya and Säfken (2016), which allows for the smoothness having been estimated.

use knotwork_core::Scale;
use knotwork_dense::{outer_product, product, symmetric_eigen};
use knotwork_model::Model;
use nalgebra::DMatrix;

use crate::scales::finite;

/// The precision of a weak prior on each log λ. The second-order term needs one: where the criterion
/// is flat, an expansion in log λ would reach far past where it holds.
const PRIOR_PRECISION: f64 = 0.1;

pub(crate) fn aic(model: &Model) -> Option<f64> {
    let (record, has_scale) = (model.record(), model.family().scale() != Scale::Known);
    let log_likelihood = record.statistics.log_likelihood?;
    let others = record.estimate.parameters.len() + usize::from(has_scale);
    let df = model.edf() + correction(model).unwrap_or(0.0) + others as f64;
    finite(2.0 * (df - log_likelihood))
}

/// The inverse of a Hessian plus a prior precision, with directions of no curvature left out.
pub(super) fn covariance_from(hessian: &DMatrix<f64>, prior: f64) -> Option<DMatrix<f64>> {
    let eigen = symmetric_eigen(hessian).ok()?;
    let floor = 1e-12 * eigen.values.amax();
    let mut scaled = eigen.vectors.clone();
    for (mut column, &value) in scaled.column_iter_mut().zip(&eigen.values) {
        column *= if value > floor { 1.0 / (value + prior) } else { 0.0 };
    }
    Some(outer_product(&scaled, &eigen.vectors))
}

/// What the uncertainty of the smoothing parameters adds to tr F, up to a total of tr(2F − F²).
fn correction(model: &Model) -> Option<f64> {
    let uncertainty = model.record().smoothing.uncertainty.as_ref()?;
    let room = model.terms().iter().map(|term| term.test_edf - term.edf).sum::<f64>().max(0.0);
    let covariance = covariance_from(&uncertainty.hessian, 0.0)?;
    let first = finite(covariance.dot(&uncertainty.influence) / model.scale())?.max(0.0);
    if first >= room {
        return Some(room);
    }
    let second = second_order(model, &covariance_from(&uncertainty.hessian, PRIOR_PRECISION)?);
    Some(room.min(first + second.max(0.0)))
}

/// How the root of V = H⁻¹ moves with log λ: ¼ Σ Cₖₗ tr(VAV·Sₖ·V·Sₗ), with A = XᵀWX. This is the
/// term for the root that turns least, which does not depend on the order of the coefficients.
fn second_order(model: &Model, covariance: &DMatrix<f64>) -> f64 {
    let (smoothing, inverse) = (&model.record().smoothing, model.inverse().dense());
    let mut penalized = DMatrix::zeros(inverse.nrows(), inverse.ncols());
    for &(index, value) in smoothing.penalties.iter().flatten() {
        penalized.column_mut(index).axpy(value, &inverse.column(index), 1.0);
    }
    let products = (inverse - product(&penalized, inverse)).component_mul(inverse);
    let mut total = 0.0;
    for (k, left) in smoothing.penalties.iter().enumerate() {
        for (l, right) in smoothing.penalties.iter().enumerate() {
            let row = |&(j, b): &(usize, f64)| {
                b * left.iter().map(|&(i, a)| a * products[(i, j)]).sum::<f64>()
            };
            total += covariance[(k, l)] * right.iter().map(row).sum::<f64>();
        }
    }
    total / 4.0
}
