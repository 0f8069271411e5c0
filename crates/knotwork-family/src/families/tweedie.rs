//! The Tweedie distribution with a power between 1 and 2: a Poisson number of gamma amounts.

use knotwork_core::{Observations, Parameter, Scale, SecondOrder};

use crate::coordinate::Domain;
use crate::distribution::{Distribution, Loss, Sensitivity, add_scaled, weighted};
use crate::special::compound::Compound;
use crate::special::elementary::{Chance, exp, ln, nonzero};
use crate::{Linked, Log};

const LEAST_POWER: f64 = 1.01;
const POWER_RANGE: f64 = 0.98;

/// Amounts that may be exactly zero, with variance φμᵖ.
/// Its parameter is the log-odds of p's place between 1.01 and 1.99.
pub type Tweedie = Linked<TweedieLaw>;

impl Tweedie {
    /// With the log link.
    pub fn log() -> Self {
        Self::new(Log)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TweedieLaw {
    power: f64,
    /// The power's first and second derivatives in the parameter.
    slope: f64,
    bend: f64,
}

impl TweedieLaw {
    /// 2 − p and p − 1.
    #[inline(always)]
    fn exponents(self) -> (f64, f64) {
        (2.0 - self.power, self.power - 1.0)
    }
}

impl Distribution for TweedieLaw {
    const NAME: &'static str = "tweedie";
    const DOMAIN: Domain = Domain::Positive;
    const SCALE: Scale = Scale::Likelihood;
    const PARAMETERS: &'static [Parameter] = &[Parameter {
        name: "power",
        bounds: (-15.0, 15.0),
        natural: |x| Self::new([x, 0.0]).power,
    }];

    fn new([log_odds, _]: [f64; 2]) -> Self {
        let Chance { yes, no, .. } = Chance::from_log_odds(log_odds);
        let slope = POWER_RANGE * yes * no;
        Self { power: LEAST_POWER + POWER_RANGE * yes, slope, bend: slope * (no - yes) }
    }

    fn fault(y: f64) -> Option<&'static str> {
        (y < 0.0).then_some("is negative, and a Tweedie amount cannot be")
    }

    /// μ²⁻ᵖ/(2 − p) + yμ¹⁻ᵖ/(p − 1) − y²⁻ᵖ/(2 − p)(p − 1).
    #[inline(always)]
    fn loss(self, y: f64, log_mean: f64, _mean: f64) -> Loss {
        let ((up, down), log_y) = (self.exponents(), ln(nonzero(y)));
        let (per_up, per_down) = (1.0 / up, 1.0 / down);
        let (fitted, observed, own) =
            (exp(up * log_mean), y * exp(-down * log_mean), exp(up * log_y));
        let (observed, own) = if y > 0.0 { (observed, own) } else { (0.0, 0.0) };
        // Each term with two derivatives in p, from two of its logarithm.
        let term = |value: f64, slope: f64, bend: f64| {
            [value, value * slope, value * (slope * slope + bend)]
        };
        let (up_bend, down_bend) = (per_up * per_up, per_down * per_down);
        let a = term(fitted * per_up, per_up - log_mean, up_bend);
        let b = term(observed * per_down, -per_down - log_mean, down_bend);
        let c = term(own * per_up * per_down, per_up - per_down - log_y, up_bend + down_bend);
        let (value, slope, bend) = (a[0] + b[0] - c[0], a[1] + b[1] - c[1], a[2] + b[2] - c[2]);

        // The terms cancel where μ is near y, so there a series in their log-ratio takes over.
        let gap = log_mean - log_y;
        let (mut series, mut rising, mut falling) = (0.0, gap, gap);
        for k in 2..10 {
            rising *= up * gap * (1.0 / f64::from(k));
            falling *= -down * gap * (1.0 / f64::from(k));
            series += rising - falling;
        }
        let value = if (gap.abs() < 0.05) & (y > 0.0) { own * series } else { value };

        let mut loss = Loss::power_variance(self.power, value, fitted, observed);
        loss.by_parameter[0] = Sensitivity {
            value: self.slope * slope,
            first: -self.slope * log_mean * loss.first,
            second: -self.slope * (log_mean * loss.second + loss.first),
            information: -self.slope * log_mean * fitted,
            hessian: [self.slope * self.slope * bend + self.bend * slope, 0.0],
        };
        loss
    }

    /// A zero adds nothing: it is certain when its mean is zero.
    fn saturated(self, rows: Observations<'_>, scale: f64) -> SecondOrder {
        let (up, down) = self.exponents();
        let (mut compound, offset) = (Compound::new(up / down), (scale * up).ln());
        // The derivatives in p of the log of the shape; below, those of the log of the rate.
        let (shape_slope, shape_bend) = (-1.0 / up - 1.0 / down, down.powi(-2) - up.powi(-2));
        let amounts = weighted(rows).filter(|&(y, _)| y > 0.0);
        let sums = amounts.fold([0.0; 6], |sums, (y, weight)| {
            let log_y = ln(y);
            let [value, r, s, rr, rs, ss] = compound.log_density_at_mean(exp(up * log_y - offset));
            let (rate_slope, rate_bend) = (1.0 / up - log_y, 1.0 / (up * up));
            let slope = r * rate_slope + s * shape_slope;
            let cross = rr * rate_slope + rs * shape_slope;
            let bend = cross * rate_slope
                + (rs * rate_slope + ss * shape_slope) * shape_slope
                + (r * rate_bend + s * shape_bend);
            add_scaled(sums, weight, [value - log_y, -r, slope, rr, -cross, bend])
        });
        let [value, by_scale, by_power, scale_bend, cross, power_bend] = sums;
        let bend = self.slope * self.slope * power_bend + self.bend * by_power;
        SecondOrder {
            value,
            gradient: vec![by_scale, self.slope * by_power],
            hessian: vec![scale_bend, self.slope * cross, self.slope * cross, bend],
        }
    }

    fn variance(self, mean: f64) -> [f64; 2] {
        let slope = mean.powf(self.power - 1.0);
        [mean * slope, self.power * slope]
    }

    fn below(self, y: f64, log_mean: f64, _weight: f64, scale: f64) -> f64 {
        let (up, down) = self.exponents();
        let rate = exp(up * log_mean) / (scale * up);
        Compound::new(up / down).below(rate, y * exp(-down * log_mean) / (scale * down))
    }
}
