//! The gamma distribution.

use knotwork_core::{Observations, Scale, SecondOrder};

use crate::coordinate::Domain;
use crate::distribution::{Distribution, Loss, add_scaled, of_scale};
use crate::special::elementary::{exp, ln, ln_quotient};
use crate::special::gamma::reduced_log_gamma;
use crate::special::incomplete::gamma_below;
use crate::{Linked, Log};

/// Positive measurements whose standard deviation is in proportion to their mean.
pub type Gamma = Linked<GammaLaw>;

impl Gamma {
    /// With the log link.
    pub fn log() -> Self {
        Self::new(Log)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct GammaLaw;

impl Distribution for GammaLaw {
    const NAME: &'static str = "gamma";
    const DOMAIN: Domain = Domain::Positive;
    const SCALE: Scale = Scale::Pearson;
    const CANONICAL_LINK: Option<&'static str> = Some("inverse");

    fn new(_: [f64; 2]) -> Self {
        Self
    }

    fn fault(y: f64) -> Option<&'static str> {
        if y < 0.0 {
            return Some("is negative, and this family needs positive values");
        }
        (y == 0.0).then_some("is zero, and this family needs positive values; tweedie allows zeros")
    }

    #[inline(always)]
    fn loss(self, y: f64, _log_mean: f64, mean: f64) -> Loss {
        let inverse = 1.0 / mean;
        let value = (y - mean) * inverse - ln_quotient(y, mean, y - mean);
        Loss::power_variance(2.0, value, 1.0, y * inverse)
    }

    /// A row's shape is its weight over the scale.
    fn saturated(self, rows: Observations<'_>, scale: f64) -> SecondOrder {
        let logs: f64 = rows.response.iter().map(|&y| ln(y)).sum();
        of_scale(rows.weights.chunk_by(|a, b| a == b).fold([-logs, 0.0, 0.0], |sum, run| {
            let [value, slope, bend, _] = reduced_log_gamma(run[0] / scale);
            add_scaled(sum, run.len() as f64, [-value, slope, -bend])
        }))
    }

    fn variance(self, mean: f64) -> [f64; 2] {
        [mean * mean, 2.0 * mean]
    }

    fn below(self, y: f64, log_mean: f64, weight: f64, scale: f64) -> f64 {
        let shape = weight / scale;
        gamma_below(shape, shape * y * exp(-log_mean))
    }
}
