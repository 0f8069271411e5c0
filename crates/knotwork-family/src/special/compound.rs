//! The sum of a Poisson number of gamma amounts, by the series of Dunn and Smyth (2005).
//!
//! Each term is written as a deviance and reduced log-gammas, so that nothing large cancels. The
//! terms form a smooth bell over the number of amounts. Where it is wide, every hth term times h
//! gives the same sum, so that the cost does not grow with the rate.

use super::HALF_LN_TAU;
use super::elementary::{divergence, exp, ln};
use super::gamma::{reduced_log_gamma, saturated_count, small_count};
use super::incomplete::gamma_below;
use super::normal;
use crate::distribution::add_scaled;

/// Terms whose logarithm is this far below the largest are left out.
const NEGLIGIBLE: f64 = 36.0;
/// From this rate on, the series is at its normal limit, with an error of the order of 1/rate.
const LARGE_RATE: f64 = 1e9;

pub struct Compound {
    /// The gamma shape of one amount.
    shape: f64,
    /// The parts of the first terms that do not depend on the rate, as far as they were needed.
    known: Vec<[f64; 3]>,
}

impl Compound {
    pub fn new(shape: f64) -> Self {
        Self { shape, known: Vec::new() }
    }

    /// With 1.5 steps to a standard deviation, the relative error is exp(−2π² 1.5²) = 5e-20.
    fn stride(&self, rate: f64) -> f64 {
        ((rate / (1.0 + self.shape)).sqrt() / 1.5).floor().max(1.0)
    }

    /// The part of a term's logarithm that is free of the rate, with two derivatives in ln shape.
    fn fixed_part(&mut self, count: f64) -> [f64; 3] {
        let compute = |count: f64| {
            let [value, slope, bend, _] = reduced_log_gamma(count * self.shape);
            [saturated_count(count) - value, -slope, -bend]
        };
        let Some(index) = small_count(count) else { return compute(count) };
        self.known.extend((self.known.len()..=index).map(|count| compute(count as f64)));
        self.known[index]
    }

    /// ln(y f(y)) where y is the mean, then its derivatives in r = ln rate and s = ln shape, in the
    /// order r, s, rr, rs, ss.
    pub fn log_density_at_mean(&mut self, rate: f64) -> [f64; 6] {
        let (shape, size) = (self.shape, 1.0 + self.shape);
        if rate > LARGE_RATE || rate.is_nan() {
            let value = 0.5 * (rate * shape / size).ln() - HALF_LN_TAU;
            return [value, 0.5, 0.5 / size, 0.0, 0.0, -0.5 * shape / (size * size)];
        }
        let (stride, centre) = (self.stride(rate), rate.round().max(1.0));
        // A term's logarithm with its derivatives r, s, rs and ss.
        let mut term = |count: f64| {
            let (fixed, distance) = (self.fixed_part(count), divergence(count, rate));
            let (excess, own) = (count - rate, shape * distance);
            [
                fixed[0] - size * distance,
                size * excess,
                fixed[1] - own,
                shape * excess,
                fixed[2] - own,
            ]
        };
        // Moments are taken about the central term, which keeps the variances from cancelling.
        let central = term(centre);
        let mut sums = [1.0, 0.0, 0.0, 0.0, central[3], central[4]];
        for step in [stride, -stride] {
            let mut count = centre + step;
            while count >= 1.0 {
                let next = term(count);
                let (log, r, s) =
                    (next[0] - central[0], next[1] - central[1], next[2] - central[2]);
                if log < -NEGLIGIBLE || log.is_nan() {
                    break;
                }
                sums = add_scaled(
                    sums,
                    exp(log),
                    [1.0, r, s, r * r, r * s + next[3], s * s + next[4]],
                );
                count += step;
            }
        }
        let [_, r, s, rr, rs, ss] = sums.map(|sum| sum / sums[0]);
        let value = central[0] + ln(sums[0] * stride);
        [value, central[1] + r, central[2] + s, rr - r * r - size * rate, rs - r * s, ss - s * s]
    }

    /// P(Y ≤ y), for amounts of scale 1.
    pub fn below(&self, rate: f64, y: f64) -> f64 {
        if rate > LARGE_RATE || rate.is_nan() {
            let mean = rate * self.shape;
            return normal::below((y / mean - 1.0) * (mean / (1.0 + self.shape)).sqrt());
        }
        let (stride, reach) = (self.stride(rate), 9.0 * rate.sqrt() + 20.0);
        let first = (rate - reach).floor().max(1.0);
        let counts = (0..).map(|index| first + f64::from(index) * stride);
        let terms = counts.take_while(|&count| count < rate + reach).map(|count| {
            exp(saturated_count(count) - divergence(count, rate))
                * gamma_below(count * self.shape, y)
        });
        exp(-rate) + stride * terms.sum::<f64>()
    }
}
