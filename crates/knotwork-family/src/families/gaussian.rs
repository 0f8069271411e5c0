//! The normal distribution.

use knotwork_core::{Observations, Scale, SecondOrder};

use crate::coordinate::Domain;
use crate::distribution::{Distribution, Loss, of_scale};
use crate::special::elementary::ln;
use crate::special::{HALF_LN_TAU, normal};
use crate::{Identity, Linked};

/// Measurements with a constant variance.
pub type Gaussian = Linked<GaussianLaw>;

impl Gaussian {
    /// Least squares.
    pub fn identity() -> Self {
        Self::new(Identity)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct GaussianLaw;

impl Distribution for GaussianLaw {
    const NAME: &'static str = "gaussian";
    const DOMAIN: Domain = Domain::Real;
    const SCALE: Scale = Scale::Pearson;
    const CANONICAL_LINK: Option<&'static str> = Some("identity");
    const IS_QUADRATIC: bool = true;

    fn new(_: [f64; 2]) -> Self {
        Self
    }

    #[inline(always)]
    fn loss(self, y: f64, mean: f64, _: f64) -> Loss {
        let first = mean - y;
        Loss { value: 0.5 * first * first, first, second: 1.0, information: 1.0, ..Loss::default() }
    }

    fn saturated(self, rows: Observations<'_>, scale: f64) -> SecondOrder {
        let half = 0.5 * rows.response.len() as f64;
        let weights: f64 = rows.weights.iter().filter(|&&w| w != 1.0).map(|&w| ln(w)).sum();
        of_scale([0.5 * weights - half * (scale.ln() + 2.0 * HALF_LN_TAU), -half, 0.0])
    }

    fn variance(self, _mean: f64) -> [f64; 2] {
        [1.0, 0.0]
    }

    fn below(self, y: f64, mean: f64, weight: f64, scale: f64) -> f64 {
        normal::below((y - mean) * (weight / scale).sqrt())
    }
}
