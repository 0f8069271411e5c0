//! Exponentials and logarithms with no branches or calls, so that loops over them vectorise.

use std::f64::consts::{LN_2, LOG2_E};

/// The logarithm of the smallest normal number.
const LOWEST: f64 = -708.396_418_532_264;
/// Above this, 2ᵏ has no exponent.
const HIGHEST: f64 = 709.4;
/// Adding this leaves a small number's nearest integer in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// `f64::max`, but keeping a NaN in `x`, which is one instruction.
#[inline(always)]
fn at_least(x: f64, floor: f64) -> f64 {
    if x < floor { floor } else { x }
}

/// Σ cᵢxⁱ by Estrin's scheme, whose chain of dependent operations is short.
#[inline(always)]
fn polynomial(x: f64, c: &[f64; 12]) -> f64 {
    let square = x * x;
    let fourth = square * square;
    let four = |i: usize| (c[i] + c[i + 1] * x) + (c[i + 2] + c[i + 3] * x) * square;
    four(0) + (four(4) + four(8) * fourth) * fourth
}

/// eˣ, with zero in place of subnormal numbers.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    /// ln 2 in two parts, the first so short that its multiples are exact (Cody and Waite, 1980).
    const LN_2_HIGH: f64 = f64::from_bits(0x3fe6_2e42_fee0_0000);
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    /// 1/2!, 1/3! and so on.
    const TAYLOR: [f64; 12] = {
        let (mut terms, mut factorial, mut i) = ([0.0; 12], 1.0, 0);
        while i < terms.len() {
            factorial *= (i + 2) as f64;
            terms[i] = 1.0 / factorial;
            i += 1;
        }
        terms
    };
    let shifted = x * LOG2_E + (ROUNDER + 1023.0);
    let k = shifted - (ROUNDER + 1023.0);
    let r = (x - k * LN_2_HIGH) - k * LN_2_LOW;
    let value =
        (1.0 + (r + r * r * polynomial(r, &TAYLOR))) * f64::from_bits(shifted.to_bits() << 52);
    let value = if x < LOWEST { 0.0 } else { value };
    if x > HIGHEST { f64::INFINITY } else { value }
}

/// ln((1 + s)/(1 − s)) − 2s, for |s| up to about 0.2.
#[inline(always)]
fn series_tail(s: f64) -> f64 {
    /// 2/3, 2/5 and so on.
    const TAYLOR: [f64; 12] = {
        let (mut terms, mut i) = ([0.0; 12], 0);
        while i < terms.len() {
            terms[i] = 2.0 / (2 * i + 3) as f64;
            i += 1;
        }
        terms
    };
    let square = s * s;
    s * square * polynomial(square, &TAYLOR)
}

/// ln(a/b) for finite a and b, given a − b, which keeps the relative accuracy where they are close.
/// Zero counts as the smallest normal number.
#[inline(always)]
pub fn ln_quotient(a: f64, b: f64, difference: f64) -> f64 {
    let (k, s) = reduced_quotient(a, b, difference);
    k * LN_2 + (s + s + series_tail(s))
}

/// The whole k and small s for which a/b = 2ᵏ(1 + s)/(1 − s).
#[inline(always)]
fn reduced_quotient(a: f64, b: f64, difference: f64) -> (f64, f64) {
    let (a, b) = (at_least(a, f64::MIN_POSITIVE), at_least(b, f64::MIN_POSITIVE));
    // The bits of a number are nearly its logarithm: this is the k that brings 2ᵏb nearest to a.
    let shift = a.to_bits().wrapping_sub(b.to_bits()).wrapping_add(1 << 51) & (0xfff << 52);
    let near = f64::from_bits(b.to_bits().wrapping_add(shift));
    let k = f64::from_bits(ROUNDER.to_bits() | ((shift >> 52) ^ 2048)) - (ROUNDER + 2048.0);
    let gap = if shift == 0 { difference } else { a - near };
    (k, gap / (a + near))
}

/// ln x, for a finite positive x.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    ln_quotient(x, 1.0, x - 1.0)
}

/// How far a logarithm lies below the least that [`ln_quotient`] can see.
#[inline(always)]
pub fn underflow(logarithm: f64) -> f64 {
    at_least(LOWEST - logarithm, 0.0)
}

/// y ln(y/μ) − (y − μ), half the Poisson deviance, with full relative accuracy where y is near μ.
#[inline(always)]
pub fn divergence(y: f64, mean: f64) -> f64 {
    let (k, s) = reduced_quotient(nonzero(y), mean, y - mean);
    // Where k is 0, 2sy − (y − μ) is s(y − μ) (Loader, 2000).
    let (near, far) = (s * (y - mean), y * (k * LN_2 + (s + s)) - (y - mean));
    y * series_tail(s) + if (k == 0.0) & (y > 0.0) { near } else { far }
}

/// A stand-in for a zero whose logarithm is not used. Its own would need slow subnormal arithmetic.
#[inline(always)]
pub fn nonzero(y: f64) -> f64 {
    if y > 0.0 { y } else { 1.0 }
}

/// A probability and its complement, each with full relative accuracy.
#[derive(Clone, Copy)]
pub struct Chance {
    pub yes: f64,
    pub no: f64,
    /// The lesser of the two over the greater.
    odds: f64,
}

impl Chance {
    #[inline(always)]
    pub fn from_log_odds(log_odds: f64) -> Self {
        Self::with_odds(log_odds, exp(-log_odds.abs()))
    }

    /// The same, given exp(−|log-odds|).
    #[inline(always)]
    pub fn with_odds(log_odds: f64, odds: f64) -> Self {
        let greater = 1.0 / (1.0 + odds);
        let lesser = odds * greater;
        let (yes, no) = if log_odds < 0.0 { (lesser, greater) } else { (greater, lesser) };
        Self { yes, no, odds }
    }

    /// Minus the logarithm of the greater of the two.
    #[inline(always)]
    pub fn least_surprise(self) -> f64 {
        let (gap, sum, whole) = if self.odds > 0.414 { (-1.0, 3.0, LN_2) } else { (0.0, 2.0, 0.0) };
        let s = (self.odds + gap) / (self.odds + sum);
        whole + (s + s + series_tail(s))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_within_two_ulps(got: f64, expected: f64) {
        assert!(got.to_bits().abs_diff(expected.to_bits()) <= 2, "{got:e} for {expected:e}");
    }

    #[test]
    fn they_agree_with_the_standard_library() {
        for step in -20_000..=20_000 {
            for x in [0.035_41, 1.1e-4, 1e-13].map(|size| f64::from(step) * size) {
                assert_within_two_ulps(exp(x), x.exp());
                assert_within_two_ulps(ln(x.exp()), x.exp().ln());
                let chance = Chance::from_log_odds(x);
                assert_within_two_ulps(chance.least_surprise(), chance.odds.ln_1p());
            }
        }
        assert_eq!([-1e300, -800.0, 800.0].map(exp), [0.0, 0.0, f64::INFINITY]);
        assert!(exp(f64::NAN).is_nan());
    }
}
