//! Derivatives and integrals of a basis that gives only its values.

use std::f64::consts::PI;

use crate::{Basis, Side};

/// The nodes and weights of the Gauss-Legendre rule on [0, 1], exact up to degree 2·points − 1.
pub fn gauss_legendre(points: usize) -> Vec<(f64, f64)> {
    let n = points as f64;
    let value_and_slope = |x: f64| {
        let (mut below, mut value) = (1.0, x);
        for k in (2..=points).map(|k| k as f64) {
            (below, value) = (value, ((2.0 * k - 1.0) * x * value - (k - 1.0) * below) / k);
        }
        (value, n * (x * value - below) / (x * x - 1.0))
    };
    let node = |index: usize| {
        let mut x = (PI * (index as f64 + 0.75) / (n + 0.5)).cos();
        for _ in 0..6 {
            let (value, slope) = value_and_slope(x);
            x -= value / slope;
        }
        let slope = value_and_slope(x).1;
        ((1.0 - x) / 2.0, 1.0 / ((1.0 - x * x) * slope * slope))
    };
    (0..points).map(node).collect()
}

pub(crate) fn differentiate<B: Basis + ?Sized>(
    basis: &B,
    x: f64,
    order: usize,
    side: Side,
    out: &mut [f64],
) {
    let breaks = basis.breaks();
    if order == 0 {
        let from_below = side == Side::Left && breaks.contains(&x);
        return basis.values(&[if from_below { x.next_down() } else { x }], out);
    }
    let (low, high) = smooth_neighbourhood(basis, &breaks, x, side);
    let count = order + 8;
    let chebyshev = |i: usize| (1.0 - (PI * (i as f64 + 0.5) / count as f64).cos()) / 2.0;
    let nodes: Vec<f64> = (0..count).map(|i| low + (high - low) * chebyshev(i)).collect();

    // The weights sum to zero, so subtracting one node's values only removes rounding error.
    let (mut first, mut values) = (vec![0.0; out.len()], vec![0.0; out.len()]);
    basis.values(&nodes[..1], &mut first);
    out.fill(0.0);
    for (index, &node) in nodes.iter().enumerate().skip(1) {
        let weight = lagrange_derivative(&nodes, index, x, order);
        basis.values(&[node], &mut values);
        for ((out, value), first) in out.iter_mut().zip(&values).zip(&first) {
            *out += weight * (value - first);
        }
    }
}

/// A short interval that holds `x` and no break, inside the domain if `x` is.
fn smooth_neighbourhood<B: Basis + ?Sized>(
    basis: &B,
    breaks: &[f64],
    x: f64,
    side: Side,
) -> (f64, f64) {
    let domain = basis.domain();
    let reach = 0.02 * domain.as_ref().map_or(x.abs().max(1.0), |d| d.end() - d.start());
    let above = breaks.partition_point(|&b| b < x || (b == x && side == Side::Right));
    let mut low = breaks[..above].last().map_or(x - reach, |b| b.max(x - reach));
    let mut high = breaks.get(above).map_or(x + reach, |b| b.min(x + reach));
    if let Some(domain) = domain.filter(|domain| domain.contains(&x)) {
        (low, high) = (low.max(*domain.start()), high.min(*domain.end()));
    }
    (low, high)
}

/// A derivative at `x` of the polynomial that is 1 at one node and 0 at the others.
fn lagrange_derivative(nodes: &[f64], index: usize, x: f64, order: usize) -> f64 {
    let mut derivatives = vec![0.0; order + 1];
    derivatives[0] = 1.0;
    for (_, node) in nodes.iter().enumerate().filter(|&(other, _)| other != index) {
        for k in (0..=order).rev() {
            let lower = if k == 0 { 0.0 } else { k as f64 * derivatives[k - 1] };
            derivatives[k] = (derivatives[k] * (x - node) + lower) / (nodes[index] - node);
        }
    }
    derivatives[order]
}

pub(crate) fn integrate<B: Basis + ?Sized>(basis: &B, from: f64, to: f64, out: &mut [f64]) {
    /// Bounds the work on functions that are nowhere smooth.
    const MOST_SPLITS: usize = 2000;
    let rule = gauss_legendre(12);
    let mut values = vec![0.0; out.len()];
    let mut panel = |low: f64, high: f64| {
        let mut sums = vec![0.0; values.len()];
        for (node, weight) in &rule {
            basis.values(&[low + node * (high - low)], &mut values);
            sums.iter_mut().zip(&values).for_each(|(sum, v)| *sum += weight * (high - low) * v);
        }
        sums
    };

    let (low, high) = (from.min(to), from.max(to));
    let inner = basis.breaks().into_iter().filter(|&b| low < b && b < high);
    let edges: Vec<f64> = [low].into_iter().chain(inner).chain([high]).collect();
    let sign = if from <= to { 1.0 } else { -1.0 };
    out.fill(0.0);
    for ends in edges.windows(2) {
        let whole = panel(ends[0], ends[1]);
        let tolerance = 1e-14 * whole.iter().fold(0.0, |most: f64, v| most.max(v.abs()));
        let mut pending = std::collections::VecDeque::from([(ends[0], ends[1], whole)]);
        let mut splits = 0;
        while let Some((low, high, whole)) = pending.pop_front() {
            let middle = low.midpoint(high);
            let (left, right) = (panel(low, middle), panel(middle, high));
            let halves = || left.iter().zip(&right).map(|(a, b)| a + b);
            if splits < MOST_SPLITS && halves().zip(&whole).any(|(a, b)| (a - b).abs() > tolerance)
            {
                splits += 1;
                pending.extend([(low, middle, left), (middle, high, right)]);
            } else {
                out.iter_mut().zip(halves()).for_each(|(out, part)| *out += sign * part);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// sin x, and a hinge at 1 that the basis declares, and one at 0.3 that it does not.
    struct Hinges;

    impl Basis for Hinges {
        fn dimension(&self) -> usize {
            3
        }
        fn values(&self, point: &[f64], out: &mut [f64]) {
            let x = point[0];
            out.copy_from_slice(&[x.sin(), (x - 1.0).max(0.0), (x - 0.3).max(0.0)]);
        }
        fn breaks(&self) -> Vec<f64> {
            vec![1.0]
        }
    }

    #[test]
    fn slopes_are_one_sided_at_a_break() {
        let mut out = [0.0; 3];
        for (side, hinge) in [(Side::Left, 0.0), (Side::Right, 1.0)] {
            Hinges.derivatives(1.0, 1, side, &mut out);
            assert!((out[0] - 1f64.cos()).abs() < 1e-10 && (out[1] - hinge).abs() < 1e-10);
        }
        Hinges.derivatives(2.0, 2, Side::Right, &mut out);
        assert!((out[0] + 2f64.sin()).abs() < 1e-8);
    }

    #[test]
    fn integrals_find_an_undeclared_kink() {
        let mut out = [0.0; 3];
        Hinges.integrals(2.0, 0.0, &mut out);
        for (got, want) in out.iter().zip([1.0 - 2f64.cos(), 0.5, 1.7 * 1.7 / 2.0]) {
            assert!((got + want).abs() < 1e-11, "{got} against {want}");
        }
    }
}
