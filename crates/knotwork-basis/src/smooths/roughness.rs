//! Banded roots of the integral of a squared derivative.

use knotwork_core::{BandedRows, Basis, gauss_legendre};

use crate::BSplines;
use crate::error::{Result, require};

/// What is known of the derivative at the two ends of clamped B-splines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ends {
    Free,
    Zero,
}

/// A root of ∫(f⁽ᵐ⁾)² over the domain, on B-spline coefficients, with full row rank.
///
/// The derivative is a spline of lower degree, whose coefficients are Dβ for a matrix D of divided
/// differences. The root is RD, where RᵀR is the Gram matrix of the lower B-splines. That is well
/// conditioned after scaling whatever the knots, so its Cholesky factor is safe. A jump at a
/// repeated knot belongs to a lower B-spline of no width, and is not penalized.
pub(super) fn derivative_root(bsplines: &BSplines, order: usize, ends: Ends) -> Result<BandedRows> {
    let (knots, degree) = (bsplines.knots(), bsplines.degree());
    require(order <= degree, || {
        format!("a spline of degree {degree} has no derivative of order {order} to penalize")
    })?;
    let factor = gram_factor(&knots[order..knots.len() - order], degree - order, ends);
    let (mut root, mut row) = (BandedRows::new(degree + 1), vec![0.0; degree + 1]);
    for (first, entries) in factor.chunks(degree - order + 1).enumerate() {
        if entries[0] == 0.0 {
            continue;
        }
        row.fill(0.0);
        row[..entries.len()].copy_from_slice(entries);
        for taken in (1..=order).rev() {
            let lower_order = degree + 1 - taken;
            for j in (0..lower_order.min(bsplines.dimension() - taken - first)).rev() {
                let width = knots[first + j + degree + 1] - knots[first + j + taken];
                let weight = if width > 0.0 { row[j] * lower_order as f64 / width } else { 0.0 };
                row[j + 1] += weight;
                row[j] = -weight;
            }
        }
        root.push(first, &row);
    }
    Ok(root)
}

/// The rows of the Gram matrix's upper Cholesky factor, each `degree + 1` entries from the
/// diagonal. A B-spline that is zero on the domain, or left out by `ends`, has a row of zeros.
pub(super) fn gram_factor(knots: &[f64], degree: usize, ends: Ends) -> Vec<f64> {
    let (order, count) = (degree + 1, knots.len() - degree - 1);
    let kept = if ends == Ends::Zero { 1..count - 1 } else { 0..count };
    let rule = gauss_legendre(order);
    let (mut band, mut values) = (vec![0.0; count * order], vec![0.0; order]);
    for (first, knots) in knots.windows(2 * order).enumerate() {
        let length = knots[order] - knots[degree];
        for &(node, weight) in rule.iter().filter(|_| length > 0.0) {
            values_in_span(knots, node * length, &mut values);
            let own = kept.start.saturating_sub(first)..order.min(kept.end - first);
            for i in own.clone() {
                let sums = band[(first + i) * order..].iter_mut().zip(&values[i..own.end]);
                sums.for_each(|(sum, other)| *sum += weight * length * values[i] * other);
            }
        }
    }
    for index in 0..count {
        let (row, later) = band[index * order..].split_at_mut(order);
        let scale = if row[0] > 0.0 { row[0].sqrt().recip() } else { 0.0 };
        row.iter_mut().for_each(|entry| *entry *= scale);
        for (i, later) in (1..order).zip(later.chunks_mut(order)) {
            later.iter_mut().zip(&row[i..]).for_each(|(entry, other)| *entry -= row[i] * other);
        }
    }
    band
}

/// The B-splines at a distance into the middle span of `knots`. Unlike a table of powers, de Boor's
/// recurrence gives even the smallest to full relative accuracy, which the factorization needs.
fn values_in_span(knots: &[f64], distance: f64, values: &mut [f64]) {
    let order = values.len();
    let origin = knots[order - 1];
    values[0] = 1.0;
    for level in 1..order {
        values[level] = 0.0;
        for function in (0..level).rev() {
            let (low, high) = (knots[order + function - level], knots[order + function]);
            let share = values[function] / (high - low);
            values[function + 1] += (origin - low + distance) * share;
            values[function] = (high - origin - distance) * share;
        }
    }
}
