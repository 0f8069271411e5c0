//! The inverse Gaussian distribution.

use knotwork_core::{Observations, Scale, SecondOrder};

use super::gamma::GammaLaw;
use super::gaussian::GaussianLaw;
use crate::coordinate::Domain;
use crate::distribution::{Distribution, Loss};
use crate::special::elementary::{exp, ln};
use crate::special::normal;
use crate::{Linked, Log};

/// Positive measurements whose variance grows as the cube of their mean.
pub type InverseGaussian = Linked<InverseGaussianLaw>;

impl InverseGaussian {
    /// With the log link.
    pub fn log() -> Self {
        Self::new(Log)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct InverseGaussianLaw;

impl Distribution for InverseGaussianLaw {
    const NAME: &'static str = "inverse-gaussian";
    const DOMAIN: Domain = Domain::Positive;
    const SCALE: Scale = Scale::Pearson;
    const CANONICAL_LINK: Option<&'static str> = Some("inverse-square");

    fn new(_: [f64; 2]) -> Self {
        Self
    }

    fn fault(y: f64) -> Option<&'static str> {
        GammaLaw::fault(y)
    }

    #[inline(always)]
    fn loss(self, y: f64, _log_mean: f64, mean: f64) -> Loss {
        let inverse = 1.0 / mean;
        let excess = y * inverse - 1.0;
        Loss::power_variance(3.0, 0.5 * excess * excess / y, inverse, y * inverse * inverse)
    }

    fn saturated(self, rows: Observations<'_>, scale: f64) -> SecondOrder {
        let mut saturated = GaussianLaw.saturated(rows, scale);
        saturated.value -= 1.5 * rows.response.iter().map(|&y| ln(y)).sum::<f64>();
        saturated
    }

    fn variance(self, mean: f64) -> [f64; 2] {
        [mean * mean * mean, 3.0 * mean * mean]
    }

    /// Φ(a) + exp(2λ/μ) Φ(−b), with the second term as φ(a) Φ(−b)/φ(b), which cannot overflow.
    fn below(self, y: f64, log_mean: f64, weight: f64, scale: f64) -> f64 {
        if y == 0.0 {
            return 0.0;
        }
        let (root, ratio) = ((weight / (scale * y)).sqrt(), y * exp(-log_mean));
        let (a, b) = (root * (ratio - 1.0), root * (ratio + 1.0));
        normal::below(a) + normal::density(a) / normal::log_below(-b)[1]
    }
}
