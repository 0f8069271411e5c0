//! Student's t distribution, shifted and scaled.

use std::f64::consts::LN_10;

use knotwork_core::{Observations, Parameter, Scale, SecondOrder};

use crate::coordinate::Domain;
use crate::distribution::{Distribution, Loss, Sensitivity};
use crate::special::HALF_LN_TAU;
use crate::special::elementary::{exp, ln_quotient};
use crate::special::gamma::reduced_log_gamma;
use crate::special::incomplete::beta_below;
use crate::{Identity, Linked};

const LEAST_FREEDOM: f64 = 3.0;

/// Measurements with heavy tails: (y − μ)/σ has a t distribution with ν degrees of freedom.
/// Its parameters are ln(ν − 3) and ln σ.
pub type ScaledT = Linked<ScaledTLaw>;

impl ScaledT {
    /// With the identity link.
    pub fn identity() -> Self {
        Self::new(Identity)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ScaledTLaw {
    /// ν − 3, which is also the derivative of ν in its parameter.
    spare: f64,
    nu: f64,
    sigma: f64,
}

impl Distribution for ScaledTLaw {
    const NAME: &'static str = "scaled-t";
    const DOMAIN: Domain = Domain::Real;
    const SCALE: Scale = Scale::Known;
    const PARAMETERS: &'static [Parameter] = &[
        Parameter {
            name: "nu",
            bounds: (-6.0 * LN_10, 7.0 * LN_10),
            natural: |x| LEAST_FREEDOM + exp(x),
        },
        Parameter { name: "sigma", bounds: (-80.0 * LN_10, 80.0 * LN_10), natural: exp },
    ];

    fn new([log_spare, log_sigma]: [f64; 2]) -> Self {
        let spare = exp(log_spare);
        Self { spare, nu: LEAST_FREEDOM + spare, sigma: exp(log_sigma) }
    }

    fn start(_mean: f64, variance: f64) -> [f64; 2] {
        [1.5, if variance > 0.0 { (0.8 * variance.sqrt()).ln() } else { 0.0 }]
    }

    /// ½(ν + 1) ln(1 + r²/s), for the residual r and s = νσ².
    #[inline(always)]
    fn loss(self, y: f64, mean: f64, _: f64) -> Loss {
        let Self { spare, nu, sigma } = self;
        let (size, width, residual) = (nu + 1.0, nu * sigma * sigma, y - mean);
        let square = residual * residual;
        let inverse = 1.0 / (width + square);
        let (near, far) = (width * inverse, square * inverse);
        let value = 0.5 * size * ln_quotient(width + square, width, square);
        let (first, second) = (-size * residual * inverse, size * (near - far) * inverse);
        let information = size / ((nu + 3.0) * sigma * sigma);

        // The derivatives in ln s; then those of ln(ν + 1) and ln s in the first parameter.
        let (slope, bend) = (-0.5 * size * far, 0.5 * size * far * near);
        let (first_slope, second_slope) =
            (-first * near, size * near * (3.0 * far - near) * inverse);
        let (growth, widening) = (spare / size, spare / nu);
        let cross = growth * slope + widening * bend;
        let own_bend = growth * value + widening * (cross + (growth + 1.0 - widening) * slope);
        let by_nu = Sensitivity {
            value: growth * value + widening * slope,
            first: growth * first + widening * first_slope,
            second: growth * second + widening * second_slope,
            information: information * 2.0 * growth / (nu + 3.0),
            hessian: [own_bend, 2.0 * cross],
        };
        let by_sigma = Sensitivity {
            value: 2.0 * slope,
            first: 2.0 * first_slope,
            second: 2.0 * second_slope,
            information: -2.0 * information,
            hessian: [2.0 * cross, 4.0 * bend],
        };
        Loss {
            value: if square < f64::INFINITY { value } else { square },
            first,
            second,
            third: -2.0 * first * (3.0 * near - far) * inverse,
            information,
            information_slope: 0.0,
            by_parameter: [by_nu, by_sigma],
        }
    }

    fn saturated(self, rows: Observations<'_>, _scale: f64) -> SecondOrder {
        let Self { spare, nu, sigma } = self;
        let (upper, lower) = (reduced_log_gamma((nu + 1.0) / 2.0), reduced_log_gamma(nu / 2.0));
        let logarithm = ln_quotient(nu + 1.0, nu, 1.0);
        let value = upper[0] - lower[0] + 0.5 * ((nu + 1.0) * logarithm - 1.0) - HALF_LN_TAU;
        // Two derivatives in ν.
        let slope = upper[1] / (nu + 1.0) - lower[1] / nu + 0.5 * (logarithm - 1.0 / nu);
        let bend = (upper[2] - upper[1]) / (nu + 1.0).powi(2) - (lower[2] - lower[1]) / (nu * nu)
            + 0.5 / (nu * nu * (nu + 1.0));

        let total: f64 = rows.weights.iter().sum();
        let mut saturated = SecondOrder::zeros(3);
        saturated.value = total * (value - sigma.ln());
        saturated.gradient = vec![0.0, total * spare * slope, -total];
        saturated.hessian[4] = total * spare * (slope + spare * bend);
        saturated
    }

    fn variance(self, _mean: f64) -> [f64; 2] {
        [self.sigma * self.sigma * self.nu / (self.nu - 2.0), 0.0]
    }

    fn below(self, y: f64, mean: f64, _weight: f64, _scale: f64) -> f64 {
        let ratio = ((y - mean) / self.sigma).powi(2) / self.nu;
        let shares = [1.0 / (1.0 + ratio), 1.0 / (1.0 + 1.0 / ratio)];
        let tail = 0.5 * beta_below([self.nu / 2.0, 0.5], shares);
        if y < mean { tail } else { 1.0 - tail }
    }
}
