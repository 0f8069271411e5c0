//! Places for knots.

use std::ops::RangeInclusive;

use crate::error::{BasisError, Result, at_least, finite, require};

/// `count` equally spaced points, the first and last exactly at `from` and `to`.
pub fn evenly(from: f64, to: f64, count: usize) -> Vec<f64> {
    quantiles(&[from, to], count)
}

/// `count` equally spaced quantiles of sorted values, ends included, by linear interpolation.
pub fn quantiles(sorted: &[f64], count: usize) -> Vec<f64> {
    let Some(last) = sorted.len().checked_sub(1) else { return Vec::new() };
    let steps = count.max(2) - 1;
    let quantile = |index: usize| match (index * last / steps, index * last % steps) {
        (below, 0) => sorted[below],
        (below, part) => {
            sorted[below] + (sorted[below + 1] - sorted[below]) * part as f64 / steps as f64
        }
    };
    (0..count).map(quantile).collect()
}

/// Checks that there are enough knots, finite and with every neighbouring pair `ordered`.
pub(crate) fn check(knots: &[f64], needed: usize, ordered: fn(&f64, &f64) -> bool) -> Result<()> {
    at_least("knots", knots.len(), needed)?;
    finite("knots", knots)?;
    if let Some(pair) = knots.windows(2).find(|pair| !ordered(&pair[0], &pair[1])) {
        return Err(BasisError::Unordered(pair[0], pair[1]));
    }
    let is_measurable = |pair: &[f64]| pair[0] == pair[1] || (pair[1] - pair[0]).is_normal();
    let width = knots.last().map_or(0.0, |last| last - knots[0]);
    require(width.is_finite() && knots.windows(2).all(is_measurable), || {
        "the distances between the knots are too large or too small; rescale the input".into()
    })
}

/// The ends of a domain with knots between them, which must lie strictly inside.
pub(crate) fn enclosed(domain: &RangeInclusive<f64>, inner: &[f64]) -> Result<Vec<f64>> {
    let (low, high) = (*domain.start(), *domain.end());
    check(&[low, high], 2, f64::lt)?;
    finite("knots", inner)?;
    if let Some(knot) = inner.iter().find(|&&knot| knot <= low || knot >= high) {
        let reason = format!("the knot {knot} is not strictly inside the range {low} to {high}");
        return Err(BasisError::Invalid(reason));
    }
    Ok([&[low], inner, &[high]].concat())
}

/// The distinct values, in increasing order.
pub(crate) fn distinct(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}
