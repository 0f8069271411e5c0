//! Quasi-likelihoods: a distribution's deviance, with the scale set free.

use knotwork_core::{Observations, ResponseKind, Scale, SecondOrder};

use super::binomial::BinomialLaw;
use super::poisson::PoissonLaw;
use crate::coordinate::Domain;
use crate::distribution::{Distribution, Loss, of_scale};
use crate::{Linked, Log, Logit};

/// Proportions whose variance is a multiple of the binomial's.
pub type QuasiBinomial = Linked<Quasi<BinomialLaw>>;

/// Counts whose variance is a multiple of their mean.
pub type QuasiPoisson = Linked<Quasi<PoissonLaw>>;

impl QuasiBinomial {
    /// With the logit link.
    pub fn logit() -> Self {
        Self::new(Logit)
    }
}

impl QuasiPoisson {
    /// With the log link.
    pub fn log() -> Self {
        Self::new(Log)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Quasi<D>(D);

/// A distribution that has a quasi form.
pub trait Dispersible: Distribution {
    const QUASI_NAME: &'static str;
}

impl Dispersible for BinomialLaw {
    const QUASI_NAME: &'static str = "quasibinomial";
}

impl Dispersible for PoissonLaw {
    const QUASI_NAME: &'static str = "quasipoisson";
}

impl<D: Dispersible> Distribution for Quasi<D> {
    const NAME: &'static str = D::QUASI_NAME;
    const DOMAIN: Domain = D::DOMAIN;
    const SCALE: Scale = Scale::Pearson;
    const RESPONSE: ResponseKind = D::RESPONSE;
    const CANONICAL_LINK: Option<&'static str> = D::CANONICAL_LINK;
    const HAS_LIKELIHOOD: bool = false;

    fn new(parameters: [f64; 2]) -> Self {
        Self(D::new(parameters))
    }

    fn fault(y: f64) -> Option<&'static str> {
        D::fault(y)
    }

    #[inline(always)]
    fn loss(self, y: f64, at: f64, exponential: f64) -> Loss {
        self.0.loss(y, at, exponential)
    }

    #[inline(always)]
    fn binary_loss(self, y: f64, at: f64, exponential: f64) -> Loss {
        self.0.binary_loss(y, at, exponential)
    }

    fn saturated(self, rows: Observations<'_>, scale: f64) -> SecondOrder {
        let half = 0.5 * rows.response.len() as f64;
        of_scale([-half * scale.ln(), -half, 0.0])
    }

    fn variance(self, mean: f64) -> [f64; 2] {
        self.0.variance(mean)
    }

    fn below(self, _y: f64, _at: f64, _weight: f64, _scale: f64) -> f64 {
        f64::NAN
    }
}
