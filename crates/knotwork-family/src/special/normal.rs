//! The standard normal distribution, far into its tails.

use std::f64::consts::FRAC_1_SQRT_2;

use super::HALF_LN_TAU;
use super::elementary::{exp, ln};

pub fn density(z: f64) -> f64 {
    exp(-0.5 * z * z - HALF_LN_TAU)
}

/// Φ(z).
pub fn below(z: f64) -> f64 {
    0.5 * libm::erfc(-z * FRAC_1_SQRT_2)
}

/// ln Φ(z) and its first three derivatives.
pub fn log_below(z: f64) -> [f64; 4] {
    if z < -5.0 {
        // Laplace's continued fraction φ/Φ = x + 1/(x + 2/(x + …)). Its tails give the derivatives
        // without the subtractions below.
        let x = -z;
        let third = (3..=40).rev().fold(0.0, |tail, k| f64::from(k) / (x + tail));
        let second = 2.0 / (x + third);
        let first = 1.0 / (x + second);
        let hazard = x + first;
        let twist = hazard * first * first * second * (third - second);
        return [-0.5 * x * x - HALF_LN_TAU - ln(hazard), hazard, -hazard * first, twist];
    }
    let tail = below(-z.abs());
    let (value, mass) = if z > 0.0 { (libm::log1p(-tail), 1.0 - tail) } else { (ln(tail), tail) };
    let hazard = density(z) / mass;
    let bend = -hazard * (z + hazard);
    [value, hazard, bend, -bend * (z + 2.0 * hazard) - hazard]
}

/// Φ⁻¹(p), by Newton's method on ln Φ, which is concave.
pub fn quantile(p: f64) -> f64 {
    if p > 0.5 {
        return -quantile(1.0 - p);
    }
    let target = p.ln();
    let start = -(-2.0 * target).sqrt();
    let step = |z: f64, _| {
        let [value, slope, ..] = log_below(z);
        z - (value - target) / slope
    };
    if start.is_finite() { (0..8).fold(start, step) } else { start }
}
