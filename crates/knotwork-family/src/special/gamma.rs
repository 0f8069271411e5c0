//! The log-gamma function and its derivatives, less the parts that cancel in a likelihood.

use std::sync::LazyLock;

use super::HALF_LN_TAU;
use super::elementary::ln;

/// From here on, Stirling's series is accurate to rounding.
const ASYMPTOTIC: f64 = 10.0;

/// Stirling's series: the coefficients of 1/x, 1/x³ and so on.
const STIRLING: [f64; 8] = [
    1.0 / 12.0,
    -1.0 / 360.0,
    1.0 / 1260.0,
    -1.0 / 1680.0,
    1.0 / 1188.0,
    -691.0 / 360_360.0,
    1.0 / 156.0,
    -3617.0 / 122_400.0,
];

/// ln Γ(x) − x ln x + x, and its first three derivatives in ln x.
///
/// These stand in for the log-gamma, digamma, trigamma and tetragamma functions. They are of modest
/// size for every x, so that sums of them lose no digits to huge counts or tiny shapes.
#[inline]
pub fn reduced_log_gamma(x: f64) -> [f64; 4] {
    if x >= ASYMPTOTIC {
        return stirling(x, ln(x));
    }
    // Γ(x) = Γ(z) / x(x + 1)…(z − 1), with the factor x kept apart in case it is tiny.
    let x = x.max(f64::MIN_POSITIVE);
    let (mut z, mut product, mut sums) = (x + 1.0, 1.0, [1.0; 3]);
    while z < ASYMPTOTIC {
        let share = x / z;
        sums = [sums[0] + share, sums[1] + share * share, sums[2] + share * share * share];
        product *= z;
        z += 1.0;
    }
    let (ln_x, ln_z, share) = (ln(x), ln(z), x / z);
    let [value, first, second, third] = stirling(z, ln_z);
    let value = value + z * ln_z - (z - x) - (x + 1.0) * ln_x - ln(product);
    // xᵏ times the kth derivative in x.
    let slope = share * first + x * (ln_z - ln_x) - sums[0];
    let bend = share * share * (second - first + z) + sums[1] - x;
    let twist = share.powi(3) * (third - 3.0 * second + 2.0 * first - z) - 2.0 * sums[2] + x;
    [value, slope, slope + bend, slope + 3.0 * bend + twist]
}

#[inline(always)]
fn stirling(x: f64, ln_x: f64) -> [f64; 4] {
    let inverse = 1.0 / x;
    let series = |order: i32| {
        let terms = STIRLING.iter().enumerate().rev();
        let term = |i: usize, c: f64| c * (-1.0 - 2.0 * i as f64).powi(order);
        inverse * terms.fold(0.0, |sum, (i, &c)| sum * (inverse * inverse) + term(i, c))
    };
    [HALF_LN_TAU - 0.5 * ln_x + series(0), series(1) - 0.5, series(2), series(3)]
}

/// y ln y − y − ln y!, the log-probability of a Poisson count whose mean is itself.
#[inline]
pub fn saturated_count(y: f64) -> f64 {
    fn compute(y: f64) -> f64 {
        if y > 0.0 { -reduced_log_gamma(y)[0] - ln(y) } else { 0.0 }
    }
    static SMALL: LazyLock<[f64; 256]> =
        LazyLock::new(|| std::array::from_fn(|y| compute(y as f64)));
    small_count(y).map_or_else(|| compute(y), |index| SMALL[index])
}

/// A whole number below 256, as an index.
#[inline]
pub fn small_count(y: f64) -> Option<usize> {
    (f64::from(y as u8) == y).then_some(usize::from(y as u8))
}
