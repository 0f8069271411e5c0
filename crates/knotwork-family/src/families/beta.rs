//! The beta distribution, by its mean and precision (Ferrari and Cribari-Neto, 2004).
//!
//! With precision φ and r(x) = ln Γ(x) − x ln x + x, minus the log-density is
//! ln y(1 − y) + φ KL(μ, y) + r(φμ) + r(φ(1 − μ)) − r(φ). Its least value over μ has no closed form,
//! so the loss is measured from a bound: r is convex, and its two terms sum to at least 2r(φ/2).

use std::f64::consts::LN_10;

use knotwork_core::{Observations, Parameter, Scale, SecondOrder};

use crate::coordinate::Domain;
use crate::distribution::{Distribution, Loss, Sensitivity, of_parameter, weighted};
use crate::special::elementary::{Chance, divergence, exp, ln, ln_quotient, underflow};
use crate::special::gamma::reduced_log_gamma;
use crate::special::incomplete::beta_below;
use crate::{Linked, Logit};

/// Proportions strictly between 0 and 1. Its parameter is the log of the precision.
pub type Beta = Linked<BetaLaw>;

impl Beta {
    /// With the logit link.
    pub fn logit() -> Self {
        Self::new(Logit)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct BetaLaw {
    precision: f64,
    log_precision: f64,
    /// 2r(φ/2) and its derivatives.
    bound: [f64; 4],
}

fn logit(y: f64) -> f64 {
    ln_quotient(y, 1.0 - y, 2.0 * y - 1.0)
}

impl Distribution for BetaLaw {
    const NAME: &'static str = "beta";
    const DOMAIN: Domain = Domain::Unit;
    const SCALE: Scale = Scale::Known;
    const PARAMETERS: &'static [Parameter] =
        &[Parameter { name: "precision", bounds: (-4.0 * LN_10, 12.0 * LN_10), natural: exp }];

    fn new([log_precision, _]: [f64; 2]) -> Self {
        let precision = exp(log_precision);
        Self {
            precision,
            log_precision,
            bound: reduced_log_gamma(precision / 2.0).map(|x| 2.0 * x),
        }
    }

    fn start(mean: f64, variance: f64) -> [f64; 2] {
        [(mean * (1.0 - mean) / variance - 1.0).max(0.1).ln(), 0.0]
    }

    fn fault(y: f64) -> Option<&'static str> {
        (y <= 0.0 || y >= 1.0).then_some(
            "is not strictly between 0 and 1, as the beta family needs; quasibinomial allows 0 and 1",
        )
    }

    #[inline(always)]
    fn loss(self, y: f64, log_odds: f64, odds: f64) -> Loss {
        let Chance { yes: p, no: q, .. } = Chance::with_odds(log_odds, odds);
        let (phi, spread, skew) = (self.precision, p * q, q - p);
        let (a, b) = (reduced_log_gamma(phi * p), reduced_log_gamma(phi * q));
        let gap = log_odds - logit(y);
        let distance = [
            phi * (divergence(p, y) + divergence(q, 1.0 - y)),
            phi * spread * gap,
            phi * spread * (skew * gap + 1.0),
            phi * spread * ((1.0 - 6.0 * spread) * gap + 2.0 * skew),
        ];
        // The loss and two derivatives in the log-odds, after `k` derivatives in ln φ.
        let jet = |k: usize| {
            [
                distance[0] + a[k] + b[k] - self.bound[k],
                distance[1] + a[k + 1] * q - b[k + 1] * p,
                distance[2] + a[k + 2] * q * q + b[k + 2] * p * p - spread * (a[k + 1] + b[k + 1]),
            ]
        };
        let ([value, first, second], by) = (jet(0), jet(1));
        let third = distance[3] + a[3] * q * q * q - b[3] * p * p * p
            + spread * (3.0 * (b[2] * p - a[2] * q) - skew * (a[1] + b[1]));
        let by_precision = Sensitivity {
            value: by[0],
            first: by[1],
            second: by[2],
            information: by[2] - skew * by[1],
            hessian: [distance[0] + a[2] + b[2] - self.bound[2], 0.0],
        };
        Loss {
            value: value + underflow(self.log_precision - log_odds.abs()),
            first,
            second,
            third,
            // The second derivative in μ itself does not involve y.
            information: second - skew * first,
            information_slope: third - skew * second + 2.0 * spread * first,
            by_parameter: [by_precision, Sensitivity::default()],
        }
    }

    /// The best mean lies between y and ½, and Fisher scoring approaches it from y's side.
    fn least_loss(self, y: f64) -> f64 {
        let reach = self.log_precision.max(0.0) + 10.0;
        let mut log_odds = logit(y).max(-reach).min(reach);
        for _ in 0..100 {
            let loss = self.loss_at(y, log_odds);
            let step = loss.first / loss.information;
            if step * loss.first < 1e-14 {
                return loss.value;
            }
            log_odds -= step;
        }
        self.loss_at(y, log_odds).value
    }

    fn saturated(self, rows: Observations<'_>, _scale: f64) -> SecondOrder {
        let (total, own) = (rows.weights.iter().sum::<f64>(), reduced_log_gamma(self.precision));
        let [value, slope, bend] = [0, 1, 2].map(|k| total * (own[k] - self.bound[k]));
        let logs: f64 = weighted(rows).map(|(y, weight)| weight * ln(y * (1.0 - y))).sum();
        of_parameter([value - logs, slope, bend])
    }

    fn variance(self, mean: f64) -> [f64; 2] {
        [mean * (1.0 - mean), 1.0 - 2.0 * mean].map(|x| x / (1.0 + self.precision))
    }

    fn below(self, y: f64, log_odds: f64, _weight: f64, _scale: f64) -> f64 {
        let chance = Chance::from_log_odds(log_odds);
        beta_below([self.precision * chance.yes, self.precision * chance.no], [y, 1.0 - y])
    }
}
