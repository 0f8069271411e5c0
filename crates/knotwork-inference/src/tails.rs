//! Tail probabilities of weighted sums of χ² variables, which include the normal, t and F tails.
//!
//! With K the cumulant generating function of Q, P(Q > t) = (1/2πi) ∫ exp(K(s) − ts) ds/s. Along a
//! hyperbola through the integrand's saddle point nothing cancels, so the trapezoid rule keeps its
//! relative accuracy however small the result is (Rice 1980; Weideman and Trefethen 2007).

use std::f64::consts::{FRAC_PI_8, PI};

/// The trapezoid rule's steps. Its relative error is about exp(−2π·(π/8)/step), so the first is
/// enough unless weights of both signs and of very different sizes make the integrand oscillate.
const STEPS: [f64; 4] = [1.0 / 8.0, 1.0 / 32.0, 1.0 / 256.0, 1.0 / 4096.0];
/// The most that twice the step may change the integral by. The error is about the square of this.
const AGREEMENT: f64 = 2e-4;
const NEGLIGIBLE: f64 = 1e-10;
const FARTHEST: f64 = 60.0;

/// A χ² variable times a weight.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ChiSquare {
    pub weight: f64,
    pub df: f64,
}

/// How well the scale that divides a statistic is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Divisor {
    Known,
    /// It is an estimate on so many degrees of freedom.
    Estimated(f64),
}

impl Divisor {
    /// P(χ² > `statistic`), or the tail of F at `statistic / df`.
    pub fn tail(self, df: f64, statistic: f64) -> Option<f64> {
        self.weighted_tail(vec![ChiSquare { weight: 1.0, df }], statistic)
    }

    /// The chance that a sum of χ² variables, over this divisor, exceeds `statistic`.
    pub fn weighted_tail(self, mut terms: Vec<ChiSquare>, statistic: f64) -> Option<f64> {
        terms.retain(|term| term.weight > 0.0 && term.df > 0.0);
        let largest = terms.iter().map(|term| term.weight).reduce(f64::max)?;
        terms.iter_mut().for_each(|term| term.weight /= largest);
        let statistic = Some(statistic / largest).filter(|value| value.is_finite())?;
        if statistic < 1e-100 {
            return Some(1.0);
        }
        let threshold = match self {
            Self::Known => statistic,
            Self::Estimated(df) if df > 0.0 => {
                terms.push(ChiSquare { weight: -statistic / df, df });
                0.0
            }
            Self::Estimated(_) => return None,
        };
        Excess { terms, threshold }.probability()
    }

    /// The multiple of a standard error that gives a two-sided interval its `level`.
    pub fn critical_value(self, level: f64) -> f64 {
        if self.tail(1.0, 1.0).is_none() {
            return f64::NAN;
        }
        let is_short = |log: f64| self.tail(1.0, (2.0 * log).exp()) > Some(1.0 - level);
        bisect(-40.0, 40.0, is_short).exp()
    }
}

/// The point between two ends at which a condition stops holding.
fn bisect(mut low: f64, mut high: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..50 {
        let middle = low.midpoint(high);
        *(if holds(middle) { &mut low } else { &mut high }) = middle;
    }
    low.midpoint(high)
}

/// A sum of χ² variables whose largest weight is 1, less a threshold.
struct Excess {
    terms: Vec<ChiSquare>,
    threshold: f64,
}

impl Excess {
    /// The real and imaginary parts of the cumulant generating function at x + iy.
    fn cumulant(&self, x: f64, y: f64) -> (f64, f64) {
        self.terms.iter().fold((-self.threshold * x, -self.threshold * y), |(re, im), term| {
            let (a, b) = (2.0 * term.weight * x, 2.0 * term.weight * y);
            let squared = (1.0 - a) * (1.0 - a) + b * b;
            let log = if squared < 0.5 { squared.ln() } else { (a * (a - 2.0) + b * b).ln_1p() };
            (re - term.df / 4.0 * log, im + term.df / 2.0 * b.atan2(1.0 - a))
        })
    }

    /// Its first three derivatives on the real axis.
    fn slopes(&self, s: f64) -> [f64; 3] {
        self.terms.iter().fold([-self.threshold, 0.0, 0.0], |[a, b, c], term| {
            let ratio = term.weight / (1.0 - 2.0 * term.weight * s);
            let first = term.df * ratio;
            [a + first, b + 2.0 * first * ratio, c + 8.0 * first * ratio * ratio]
        })
    }

    /// The chance that it is positive. The integral gives whichever tail lies away from the mean.
    fn probability(&self) -> Option<f64> {
        let is_upper = self.slopes(0.0)[0] < 0.0;
        let (low, high) = match self.terms.iter().find(|term| term.weight < 0.0) {
            _ if is_upper => (0.0, 0.5),
            Some(negative) => (0.5 / negative.weight, 0.0),
            None => (-(self.terms.iter().map(|t| t.df).sum::<f64>() + 2.0) / self.threshold, 0.0),
        };
        let saddle = bisect(low, high, |s| self.slopes(s)[0] < 1.0 / s);
        // The path of steepest descent bends to the side of the third derivative's sign.
        let bend = FRAC_PI_8.copysign(self.slopes(saddle)[2]);
        let mut paths = STEPS.into_iter().flat_map(|step| [bend, -bend, 0.0].map(|b| (b, step)));
        let tail = paths.find_map(|(bend, step)| self.integrate(saddle, bend, step))?;
        Some(if is_upper { tail } else { 1.0 + tail }.clamp(0.0, 1.0))
    }

    /// The integral along s = saddle + size·(sin(bend + iu) − sin(bend)), unless it is in doubt.
    fn integrate(&self, saddle: f64, bend: f64, step: f64) -> Option<f64> {
        let peak = self.cumulant(saddle, 0.0).0;
        if peak.exp() == 0.0 {
            return Some(0.0);
        }
        let size = 2.0 / (self.slopes(saddle)[1] + saddle.powi(-2)).sqrt();
        let (across, along) = (size * bend.sin(), size * bend.cos());
        let first = along / saddle;
        // The sums over the even nodes and over the odd ones.
        let mut sums = [first / 2.0, 0.0];
        for node in 1..(FARTHEST / step) as usize {
            let growth = (node as f64 * step).exp();
            let (sinh, cosh) = ((growth - 1.0 / growth) / 2.0, growth.midpoint(1.0 / growth));
            let (x, y) = (saddle + across * (cosh - 1.0), along * sinh);
            let (dx, dy) = (across * sinh, along * cosh);
            let (log_height, phase) = self.cumulant(x, y);
            let (height, (sin, cos)) = ((log_height - peak).exp(), phase.sin_cos());
            // The imaginary part of exp(K)·ds/s.
            sums[node % 2] +=
                height * (sin * (dx * x + dy * y) + cos * (dy * x - dx * y)) / (x * x + y * y);
            if height < NEGLIGIBLE * first.abs() {
                let (sum, gap) = (sums[0] + sums[1], sums[0] - sums[1]);
                return (gap.abs() <= AGREEMENT * sum.abs()).then(|| peak.exp() * sum * step / PI);
            }
            if height > 100.0 {
                break;
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor};

    use super::*;

    fn assert_close(got: Option<f64>, want: f64, case: impl std::fmt::Debug) {
        let close = got.is_some_and(|got| (got - want).abs() <= 1e-6 * want + 1e-290);
        assert!(close, "{case:?}: {got:?} against {want}");
    }

    #[test]
    fn equal_weights_give_the_chi_square_and_f_tails() {
        for df in [1.0, 2.0, 3.7, 9.0, 80.0, 2000.0] {
            for ratio in [1e-8, 0.01, 0.5, 0.95, 1.0, 1.05, 1.3, 4.0, 30.0, 500.0, 1e9] {
                let want = ChiSquared::new(df).unwrap().sf(df * ratio);
                assert_close(Divisor::Known.tail(df, df * ratio), want, (df, ratio));
                for residual in [1.0, 2.5, 30.0, 3000.0] {
                    let want = FisherSnedecor::new(residual, df).unwrap().cdf(1.0 / ratio);
                    let got = Divisor::Estimated(residual).tail(df, df * ratio);
                    assert_close(got, want, (df, residual, ratio));
                }
            }
        }
    }

    #[test]
    fn unequal_weights_give_the_tail_of_a_sum_of_exponentials() {
        let weights = [3.0, 1.0, 0.01];
        for statistic in [0.01, 2.0, 8.0, 60.0, 3000.0] {
            let share = |&w: &f64| {
                let others = weights.iter().filter(|&&other| other != w);
                others.map(|other| w / (w - other)).product::<f64>() * (-statistic / 2.0 / w).exp()
            };
            let terms = weights.map(|weight| ChiSquare { weight, df: 2.0 }).to_vec();
            let got = Divisor::Known.weighted_tail(terms, statistic);
            assert_close(got, weights.iter().map(share).sum(), statistic);
        }
    }

    #[test]
    fn a_nearly_constant_summand_shifts_the_statistic() {
        // Over a χ² on 2 degrees of freedom, the tail is 1 less the sum's Laplace transform.
        let terms = [(1.0, 1.0), (1e-5, 1e5)].map(|(weight, df)| ChiSquare { weight, df });
        for statistic in [0.3, 1.0, 2.0, 5.0, 100.0] {
            let factor =
                |term: &ChiSquare| f64::powf(1.0 + 2.0 * term.weight / statistic, -term.df / 2.0);
            let got = Divisor::Estimated(2.0).weighted_tail(terms.to_vec(), statistic);
            assert_close(got, 1.0 - terms.iter().map(factor).product::<f64>(), statistic);
        }
    }

    #[test]
    fn critical_values_are_those_of_the_tables() {
        assert_close(Some(Divisor::Known.critical_value(0.95)), 1.959963984540054, "normal");
        assert_close(Some(Divisor::Estimated(3.0).critical_value(0.99)), 5.84090930973, "t");
        assert_close(Some(Divisor::Estimated(1e9).critical_value(0.5)), 0.67448975, "large");
    }
}
