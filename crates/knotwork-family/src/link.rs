//! The link functions.

use std::f64::consts::PI;

use knotwork_core::Link;

use crate::special::elementary::{Chance, exp};
use crate::special::normal;

/// Defines a link from its name, η as a function of μ, and μ with three derivatives in η.
macro_rules! link {
    ($(#[$doc:meta])* $link:ident, $name:literal, |$mu:ident| $to:expr, |$eta:ident| $from:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $link;

        impl Link for $link {
            fn name(&self) -> &str {
                $name
            }

            fn predictor(&self, $mu: f64) -> f64 {
                $to
            }

            #[inline]
            fn mean_derivatives(&self, $eta: f64) -> [f64; 4] {
                $from
            }
        }
    };
}

link! {
    /// η = μ.
    Identity, "identity", |mean| mean, |eta| [eta, 1.0, 0.0, 0.0]
}

link! {
    /// η = ln μ.
    Log, "log", |mean| mean.ln(), |eta| [exp(eta); 4]
}

link! {
    /// η = ln(μ/(1 − μ)).
    Logit, "logit", |mean| (mean / (1.0 - mean)).ln(), |eta| {
        let Chance { yes, no, .. } = Chance::from_log_odds(eta);
        let slope = yes * no;
        [yes, slope, slope * (no - yes), slope * (1.0 - 6.0 * slope)]
    }
}

link! {
    /// η = Φ⁻¹(μ), the normal quantile.
    Probit, "probit", |mean| normal::quantile(mean), |eta| {
        let slope = normal::density(eta);
        [normal::below(eta), slope, -eta * slope, eta * slope * eta - slope]
    }
}

link! {
    /// η = ln(−ln(1 − μ)).
    Cloglog, "cloglog", |mean| (-(-mean).ln_1p()).ln(), |eta| {
        // The mean is 1 to the last bit long before the cap, which keeps the products finite.
        let rate = exp(eta.clamp(f64::NEG_INFINITY, 100.0));
        let slope = rate * exp(-rate);
        [-libm::expm1(-rate), slope, slope * (1.0 - rate), slope * (1.0 + rate * (rate - 3.0))]
    }
}

link! {
    /// η = tan π(μ − ½), the Cauchy quantile.
    Cauchit, "cauchit", |mean| -1.0 / (PI * mean).tan(), |eta| {
        let bell = 1.0 / (1.0 + eta * eta);
        let slope = bell / PI;
        let mean = libm::atan2(1.0, -eta) / PI;
        [mean, slope, -2.0 * eta * bell * slope, (6.0 - 8.0 * bell) * bell * slope]
    }
}

link! {
    /// η = 1/μ.
    Inverse, "inverse", |mean| 1.0 / mean, |eta| power(1.0 / eta, -1.0, eta)
}

link! {
    /// η = √μ.
    Sqrt, "sqrt", |mean| mean.sqrt(), |eta| [eta * eta, 2.0 * eta, 2.0, 0.0]
}

link! {
    /// η = 1/μ².
    InverseSquare, "inverse-square", |mean| 1.0 / (mean * mean),
    |eta| power(1.0 / eta.sqrt(), -0.5, eta)
}

/// A mean that is a power of η, and its derivatives.
fn power(mean: f64, exponent: f64, eta: f64) -> [f64; 4] {
    let slope = mean * exponent / eta;
    let bend = slope * (exponent - 1.0) / eta;
    [mean, slope, bend, bend * (exponent - 2.0) / eta]
}
