//! The AIC of Wood, Pya and Säfken (2016), which allows for the smoothness having been estimated.

use knotwork_core::Scale;
use knotwork_dense::{outer_product, product, symmetric_eigen};
use knotwork_model::Model;
use knotwork_model::anatomy::{Smooth, Term};
use nalgebra::DMatrix;

use crate::scales::{finite, weighted_sum};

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
    let second = second_order(model, &uncertainty.hessian)?;
    Some(room.min(first + second.max(0.0)))
}

/// How a root of V = H⁻¹ moves with log λ: a share of Σ Cₖₗ tr(VAV·Sₖ·V·Sₗ), with A = XᵀWX.
fn second_order(model: &Model, hessian: &DMatrix<f64>) -> Option<f64> {
    let covariance = covariance_from(hessian, PRIOR_PRECISION)?;
    let (penalties, inverse) = (&model.record().smoothing.penalties, model.inverse().dense());
    let mut penalized = DMatrix::zeros(inverse.nrows(), inverse.ncols());
    for &(index, value) in penalties.iter().flatten() {
        penalized.column_mut(index).axpy(value, &inverse.column(index), 1.0);
    }
    let products = (inverse - product(&penalized, inverse)).component_mul(inverse);
    let trace = |left: &[(usize, f64)], right: &[(usize, f64)]| -> f64 {
        right.iter().map(|&(j, s)| s * weighted_sum(left, products.column(j).as_slice())).sum()
    };
    let owners: Vec<_> = penalty_owners(model).zip(penalties).collect();
    let mut total = 0.0;
    for (k, &((term, smooth, _), left)) in owners.iter().enumerate() {
        for (l, &((_, other, _), right)) in owners.iter().enumerate() {
            let is_sparse = k == l && left.is_empty();
            let trace =
                if is_sparse { sparse_trace(term, hessian[(k, k)]) } else { trace(left, right) };
            total += covariance[(k, l)] * (root_share(smooth) * root_share(other)).sqrt() * trace;
        }
    }
    Some(total)
}

/// The paper's term is for a Cholesky root, and so depends on the coordinates, of which this is all
/// that matters. A triangle with half the diagonal keeps ¼ of a diagonal matrix's sum of squares and ½
/// of a full one's. The usual thin plate coordinates, being eigenvectors, lie between.
fn root_share(smooth: &Smooth) -> f64 {
    match &smooth.bases[..] {
        _ if smooth.random => 0.25,
        [basis] if basis == "tp" => 1.0 / 3.0,
        _ => 0.5,
    }
}

/// For a sparse term the trace is Σ f(1 − f)² over the eigenvalues of F that the penalty acts on.
/// They are taken to be equal, and the criterion's curvature in log λ is about ½Σf².
fn sparse_trace(term: &Term, curvature: f64) -> f64 {
    let typical = finite(2.0 - term.test_edf / term.edf).unwrap_or(1.0).clamp(f64::EPSILON, 1.0);
    (2.0 * curvature / typical).min(term.edf).max(0.0) * (1.0 - typical).powi(2)
}

/// For each penalty in turn, its term, that one's smooth, and its place among the term's penalties.
pub(super) fn penalty_owners(model: &Model) -> impl Iterator<Item = (&Term, &Smooth, usize)> {
    let smooths = model.terms().iter().filter_map(|term| Some((term, term.smooth()?)));
    smooths.flat_map(|(term, smooth)| {
        (0..smooth.smoothing_parameters.len()).map(move |which| (term, smooth, which))
    })
}
