//! The distribution functions of the gamma and beta distributions, for shapes of any size.

use super::elementary::{divergence, exp};
use super::gamma::reduced_log_gamma;
use super::normal;

/// From this shape on, the saddle-point formula is used, as sums would need thousands of terms.
const LARGE_SHAPE: f64 = 1e6;
const MOST_TERMS: u32 = 100_000;

/// P(X ≤ x) for a gamma variable of scale 1.
pub fn gamma_below(shape: f64, x: f64) -> f64 {
    if x <= 0.0 || x == f64::INFINITY {
        return f64::from(x > 0.0);
    }
    let distance = divergence(shape, x);
    if shape > LARGE_SHAPE {
        return saddle_point(distance, (x - shape) / shape.sqrt(), 2.0 / shape.sqrt());
    }
    let front = exp(-distance - reduced_log_gamma(shape)[0]);
    if x < shape + 1.0 {
        // DLMF 8.7.1.
        let terms = (1..MOST_TERMS).scan(1.0, |term, k| {
            *term *= x / (shape + f64::from(k));
            (*term > 1e-18).then_some(*term)
        });
        return front / shape * (1.0 + terms.sum::<f64>());
    }
    // Legendre's continued fraction.
    1.0 - front
        / continued_fraction(x + 1.0 - shape, |k| (k * (shape - k), x + 2.0 * k + 1.0 - shape))
}

/// P(X ≤ x) for a beta variable with shapes a and b, given x and 1 − x.
pub fn beta_below([a, b]: [f64; 2], [x, rest]: [f64; 2]) -> f64 {
    if x <= 0.0 || rest <= 0.0 {
        return f64::from(x > 0.0);
    }
    let total = a + b;
    let distance = divergence(a, total * x) + divergence(b, total * rest);
    if a.min(b) > LARGE_SHAPE {
        let spread = (a * b / total).sqrt();
        return saddle_point(distance, (x * b - rest * a) / spread, 2.0 * (b - a) / total / spread);
    }
    let reduced = |shape| reduced_log_gamma(shape)[0];
    let front = exp(reduced(total) - reduced(a) - reduced(b) - distance);
    // DLMF 8.17.22, on whichever side it converges quickly.
    let tail = |a: f64, b: f64, x: f64| {
        let term = |k: f64| {
            let m = (k / 2.0).floor();
            let top = if k == 2.0 * m { m * (b - m) } else { -(a + m) * (total + m) };
            (top * x / ((a + k - 1.0) * (a + k)), 1.0)
        };
        front / a / continued_fraction(1.0, term)
    };
    if x * (b + 1.0) < rest * (a + 1.0) { tail(a, b, x) } else { 1.0 - tail(b, a, rest) }
}

/// The formula of Lugannani and Rice (1980), from half the deviance and the standardised value.
fn saddle_point(distance: f64, standardised: f64, skewness: f64) -> f64 {
    let root = (2.0 * distance.max(0.0)).sqrt().copysign(standardised);
    let shift = if root.abs() < 0.01 { skewness / 6.0 } else { 1.0 / root - 1.0 / standardised };
    (normal::below(root) + normal::density(root) * shift).clamp(0.0, 1.0)
}

/// b₀ + a₁/(b₁ + a₂/(b₂ + …)) by Lentz's method, where `term` gives (aₖ, bₖ).
fn continued_fraction(first: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    let nonzero = |x: f64| if x == 0.0 { 1e-300 } else { x };
    let (mut value, mut upper, mut lower, mut settled) = (first, first, 0.0, 0);
    for k in 1..MOST_TERMS {
        let (a, b) = term(f64::from(k));
        upper = nonzero(b + a / upper);
        lower = 1.0 / nonzero(b + a * lower);
        value *= upper * lower;
        // Odd and even terms can differ greatly in size, so both must have stopped mattering.
        settled = if (upper * lower - 1.0).abs() > 1e-15 { 0 } else { settled + 1 };
        if settled == 2 {
            break;
        }
    }
    value
}
