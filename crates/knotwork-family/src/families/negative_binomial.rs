//! The negative binomial distribution.

use std::f64::consts::LN_10;

use knotwork_core::{Observations, Parameter, ResponseKind, Scale, SecondOrder};

use super::poisson::PoissonLaw;
use crate::coordinate::Domain;
use crate::distribution::{
    Distribution, Loss, Sensitivity, add_scaled, of_parameter, weighted, whole,
};
use crate::special::elementary::{Chance, exp, ln_quotient, nonzero, underflow};
use crate::special::gamma::{reduced_log_gamma, saturated_count, small_count};
use crate::special::incomplete::beta_below;
use crate::{Linked, Log};

/// Counts with variance μ + μ²/θ. Its parameter is ln θ, for θ from 10⁻⁶ to 10⁸.
pub type NegativeBinomial = Linked<NegativeBinomialLaw>;

impl NegativeBinomial {
    /// With the log link.
    pub fn log() -> Self {
        Self::new(Log)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct NegativeBinomialLaw {
    theta: f64,
    log_theta: f64,
}

impl Distribution for NegativeBinomialLaw {
    const NAME: &'static str = "nb";
    const DOMAIN: Domain = Domain::Positive;
    const SCALE: Scale = Scale::Known;
    const RESPONSE: ResponseKind = ResponseKind::Count;
    const PARAMETERS: &'static [Parameter] =
        &[Parameter { name: "theta", bounds: (-6.0 * LN_10, 8.0 * LN_10), natural: exp }];

    fn new([log_theta, _]: [f64; 2]) -> Self {
        Self { theta: exp(log_theta), log_theta }
    }

    /// The moment estimate, kept away from the flat ends of the likelihood.
    fn start(mean: f64, variance: f64) -> [f64; 2] {
        [(mean * mean / (variance - mean).max(0.0)).clamp(0.05, 20.0).ln(), 0.0]
    }

    fn fault(y: f64) -> Option<&'static str> {
        PoissonLaw::fault(y)
    }

    #[inline(always)]
    fn loss(self, y: f64, log_mean: f64, mean: f64) -> Loss {
        let theta = self.theta;
        let (per_fitted, per_observed) = (1.0 / (mean + theta), 1.0 / (y + theta));
        let (p, q) = (mean * per_fitted, theta * per_fitted);
        let first = (mean - y) * q;
        let second = (y + theta) * p * q;
        // y ln(y/μ) − (y + θ) ln((y + θ)/(μ + θ)), regrouped so that huge counts do not cancel.
        let shares = ln_quotient(nonzero(y * per_observed), p, -first * per_observed)
            + underflow(log_mean - self.log_theta);
        let totals = ln_quotient(y + theta, mean + theta, y - mean);
        let (value, slope) = (y * shares - theta * totals, -first - theta * totals);
        let by_theta = Sensitivity {
            value: slope,
            first: first * p,
            second: theta * p * q + second * (p - q),
            information: theta * p * p,
            hessian: [slope - first * per_observed * first, 0.0],
        };
        Loss {
            value: if mean < f64::INFINITY { value } else { mean },
            first,
            second,
            third: second * (q - p),
            information: theta * p,
            information_slope: theta * p * q,
            by_parameter: [by_theta, Sensitivity::default()],
        }
    }

    fn saturated(self, rows: Observations<'_>, _scale: f64) -> SecondOrder {
        let own = reduced_log_gamma(self.theta);
        let add = |sum, (y, weight): (f64, f64)| {
            let [value, slope, bend, _] = reduced_log_gamma(y + self.theta);
            let share = self.theta / (y + self.theta);
            let value = value - own[0] + saturated_count(y);
            let bend = share * (bend * share + slope * (1.0 - share)) - own[2];
            add_scaled(sum, weight, [value, slope * share - own[1], bend])
        };
        // Small counts repeat, so each is worked out once with its total weight.
        let (mut sum, mut tally) = ([0.0; 3], [0.0; 256]);
        for (y, weight) in weighted(rows) {
            match small_count(y) {
                Some(index) => tally[index] += weight,
                None => sum = add(sum, (y, weight)),
            }
        }
        let tallied = (0..).map(f64::from).zip(tally).filter(|&(_, weight)| weight > 0.0);
        of_parameter(tallied.fold(sum, add))
    }

    fn variance(self, mean: f64) -> [f64; 2] {
        [mean + mean * mean / self.theta, 1.0 + 2.0 * mean / self.theta]
    }

    fn below(self, y: f64, log_mean: f64, _weight: f64, _scale: f64) -> f64 {
        let chance = Chance::from_log_odds(log_mean - self.log_theta);
        beta_below([self.theta, whole(y) + 1.0], [chance.no, chance.yes])
    }
}
