//! The radial function of thin plate splines.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, PI};

use multiversion::multiversion;

use crate::powers::falling_factorial;

/// η(r) = c·r²ᵐ⁻ᵈ for an odd number d of inputs, and c·r²ᵐ⁻ᵈ log r for an even one (Wood 2003).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Radial {
    exponent: usize,
    /// c, halved where it multiplies log r².
    pub constant: f64,
}

impl Radial {
    /// For a penalty of order m, with 2m > d.
    pub fn new(inputs: usize, order: usize) -> Self {
        let (exponent, factorial) = (2 * order - inputs, |n| falling_factorial(n, n));
        let common = 4f64.powi(order as i32) * PI.powi(inputs as i32 / 2) * factorial(order - 1);
        let numerator = if exponent.is_multiple_of(2) {
            (-1f64).powi(1 + exponent as i32 / 2) / factorial(exponent / 2)
        } else {
            // Γ(d/2 − m) / Γ(1/2)
            (0..=exponent / 2).map(|j| -1.0 / (j as f64 + 0.5)).product()
        };
        Self { exponent, constant: numerator / common }
    }
}

/// η of the distances from a point to the first `out.len()` knots, given as one list per input.
#[multiversion(targets("x86_64+avx2+fma"))]
pub(crate) fn evaluate(radial: Radial, knots: &[Vec<f64>], point: &[f64], out: &mut [f64]) {
    const FUSED: bool = multiversion::target::target_cfg_f!(target_feature = "fma");
    out.fill(0.0);
    for (knots, x) in knots.iter().zip(point) {
        for (square, knot) in out.iter_mut().zip(knots) {
            *square += (x - knot) * (x - knot);
        }
    }
    let Radial { exponent, constant } = radial;
    match exponent {
        2 => replace(out, |square| constant * square * logarithm::<FUSED>(square)),
        3 => replace(out, |square| constant * square * square.sqrt()),
        _ => replace(out, |square| {
            let factor =
                if exponent.is_multiple_of(2) { logarithm::<FUSED>(square) } else { square.sqrt() };
            (0..exponent / 2).fold(constant * factor, |product, _| product * square)
        }),
    }
}

/// c + ab, in one instruction where the machine has one. Elsewhere `mul_add` is a slow call.
#[inline(always)]
pub(crate) fn plus_product<const FUSED: bool>(c: f64, a: f64, b: f64) -> f64 {
    if FUSED { a.mul_add(b, c) } else { a * b + c }
}

#[inline(always)]
fn replace(values: &mut [f64], function: impl Fn(f64) -> f64) {
    for value in values {
        *value = function(*value);
    }
}

/// The natural logarithm of a normal positive number, without branches so that it vectorises. The
/// result is finite for every input, which makes 0·log 0 zero.
///
/// With x = 2ᵉm and m within √2 of 1, log m = 2 atanh s for s = (m − 1)/(m + 1), and |s| < 0.172.
#[inline(always)]
fn logarithm<const FUSED: bool>(x: f64) -> f64 {
    const SHIFT: f64 = (1u64 << 52) as f64;
    let lowest = FRAC_1_SQRT_2.to_bits();
    let bits = x.to_bits().wrapping_add(1f64.to_bits() - lowest);
    let exponent = f64::from_bits(SHIFT.to_bits() | (bits >> 52)) - (SHIFT + 1023.0);
    let mantissa = f64::from_bits((bits & ((1 << 52) - 1)) + lowest);
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    // Estrin's scheme, whose steps need not wait for each other as Horner's do.
    let (second, fourth) = (s * s, (s * s) * (s * s));
    let pair = |odd: f64| plus_product::<FUSED>(2.0 / odd, 2.0 / (odd + 2.0), second);
    let [low, high] =
        [1.0, 9.0].map(|odd| plus_product::<FUSED>(pair(odd), pair(odd + 4.0), fourth));
    let series = plus_product::<FUSED>(
        low,
        plus_product::<FUSED>(high, pair(17.0), fourth * fourth),
        fourth * fourth,
    );
    plus_product::<FUSED>(s * series, exponent, LN_2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logarithm_matches_the_standard_one() {
        for x in (-3000..3000).map(|step| 1.0137f64.powi(step)).chain([1e-300, 1e300]) {
            for found in [logarithm::<false>(x), logarithm::<true>(x)] {
                assert!((found - x.ln()).abs() <= 4.0 * f64::EPSILON * x.ln().abs(), "{x}");
            }
        }
    }

    #[test]
    fn the_constants_are_the_textbook_ones() {
        let cases = [(1, 2, 1.0 / 12.0), (2, 2, 1.0 / (16.0 * PI)), (3, 2, -1.0 / (8.0 * PI))];
        for (inputs, order, constant) in cases {
            assert!((Radial::new(inputs, order).constant - constant).abs() < 1e-16);
        }
    }
}
