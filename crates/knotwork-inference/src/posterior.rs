//! The coefficients' names, covariance and posterior draws.

use knotwork_dense::{cross_product, qr_triangle};
use knotwork_model::Model;
use nalgebra::DMatrix;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Distribution, StandardNormal};

use crate::error::{Result, require};
use crate::scales::Outcome;

/// The most numbers that a matrix of results may hold.
const MAX_MATRIX_ENTRIES: usize = 1 << 28;

pub(crate) fn check_size(what: &str, rows: usize, columns: usize) -> Result<()> {
    let message = format!(
        "{what} would hold {rows} by {columns} numbers, past the limit of {MAX_MATRIX_ENTRIES}"
    );
    require(rows.saturating_mul(columns) <= MAX_MATRIX_ENTRIES, message)
}

/// Every coefficient's name and estimate. The names are R's, and `s(x).1` and so on for a smooth. In
/// a multinomial model they are `class:name`, for log odds against the first class.
pub fn coefficients(model: &Model) -> Vec<(String, f64)> {
    let names = model.record().design.coefficient_names();
    let mut all = Vec::new();
    for outcome in Outcome::against_first(model) {
        let qualified = names.iter().map(|name| outcome.qualify(name));
        all.extend(qualified.zip(outcome.combine(model.coefficients())));
    }
    all
}

/// The Bayesian covariance of the [`coefficients`].
pub fn vcov(model: &Model) -> Result<DMatrix<f64>> {
    let size = model.coefficients().len();
    check_size("the covariance", size, size)?;
    let (outcomes, columns) = (Outcome::against_first(model), size / model.family().predictors());
    let each = || outcomes.iter().flat_map(|outcome| (0..columns).map(move |i| (outcome, i)));
    let whitened = whiten(model, each().map(|(outcome, i)| outcome.spread(model, &[(i, 1.0)])));
    Ok(cross_product(&whitened, &whitened) * model.scale())
}

/// Draws from the coefficients' approximate posterior, N(β, V): a column per draw, and a row for each
/// coefficient of [`vcov`]. The design matrix times a draw is a draw of the linear predictor.
pub fn posterior_draws(model: &Model, draws: usize, seed: u64) -> Result<DMatrix<f64>> {
    let size = model.coefficients().len();
    check_size("the draws", size, draws)?;
    let noise = normal_matrix(size, draws, &mut generator(seed));
    let mut all = model.record().estimate.factor.colour(&noise) * model.scale().sqrt();
    let outcomes = Outcome::against_first(model);
    for mut draw in all.column_iter_mut() {
        let own: Vec<f64> = draw.iter().zip(model.coefficients()).map(|(a, b)| a + b).collect();
        draw.copy_from_slice(&outcomes.iter().flat_map(|o| o.combine(&own)).collect::<Vec<_>>());
    }
    Ok(all)
}

/// A generator whose stream is the same on every machine.
pub(crate) fn generator(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

pub(crate) fn normal_matrix(
    rows: usize,
    columns: usize,
    from: &mut Xoshiro256PlusPlus,
) -> DMatrix<f64> {
    DMatrix::from_fn(rows, columns, |_, _| StandardNormal.sample(from))
}

/// A column for each weighted sum of coefficients, such that inner products are covariances over φ.
fn whiten(model: &Model, sums: impl Iterator<Item = Vec<(usize, f64)>>) -> DMatrix<f64> {
    let (size, mut values) = (model.coefficients().len(), Vec::new());
    for sum in sums {
        let start = values.len();
        values.resize(start + size, 0.0);
        sum.iter().for_each(|&(row, weight)| values[start + row] += weight);
    }
    let weights = DMatrix::from_vec(size, values.len() / size.max(1), values);
    model.record().estimate.factor.whiten(&weights)
}

/// The triangle U for which φUᵀU is the covariance of some weighted sums of coefficients.
pub(crate) fn root_of(
    model: &Model,
    sums: impl Iterator<Item = Vec<(usize, f64)>>,
) -> DMatrix<f64> {
    qr_triangle(whiten(model, sums))
}
