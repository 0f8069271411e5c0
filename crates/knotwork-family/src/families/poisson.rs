//! The Poisson distribution.

use knotwork_core::{Observations, ResponseKind, Scale, SecondOrder};

use crate::coordinate::Domain;
use crate::distribution::{Distribution, Loss, of_scale, weighted, whole};
use crate::special::elementary::{divergence, exp, underflow};
use crate::special::gamma::saturated_count;
use crate::special::incomplete::gamma_below;
use crate::{Linked, Log};

/// Counts whose variance is their mean.
pub type Poisson = Linked<PoissonLaw>;

impl Poisson {
    /// A log-linear model.
    pub fn log() -> Self {
        Self::new(Log)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct PoissonLaw;

impl Distribution for PoissonLaw {
    const NAME: &'static str = "poisson";
    const DOMAIN: Domain = Domain::Positive;
    const SCALE: Scale = Scale::Known;
    const RESPONSE: ResponseKind = ResponseKind::Count;
    const CANONICAL_LINK: Option<&'static str> = Some("log");

    fn new(_: [f64; 2]) -> Self {
        Self
    }

    fn fault(y: f64) -> Option<&'static str> {
        (y < 0.0).then_some("is negative, and a count cannot be")
    }

    #[inline(always)]
    fn loss(self, y: f64, log_mean: f64, mean: f64) -> Loss {
        Loss::power_variance(1.0, divergence(y, mean) + y * underflow(log_mean), mean, y)
    }

    fn saturated(self, rows: Observations<'_>, _scale: f64) -> SecondOrder {
        of_scale([weighted(rows).map(|(y, weight)| weight * saturated_count(y)).sum(), 0.0, 0.0])
    }

    fn variance(self, mean: f64) -> [f64; 2] {
        [mean, 1.0]
    }

    fn below(self, y: f64, log_mean: f64, _weight: f64, _scale: f64) -> f64 {
        1.0 - gamma_below(whole(y) + 1.0, exp(log_mean))
    }
}
