//! What a distribution with one linear predictor must say about itself.

use std::fmt::Debug;

use knotwork_core::{Observations, Parameter, ResponseKind, Scale, SecondOrder};

use crate::coordinate::Domain;

/// The most parameters of its own that a distribution may have.
pub const MOST_PARAMETERS: usize = 2;

/// Half the deviance of one row of weight 1, with derivatives in the coordinate of the mean.
#[derive(Clone, Copy, Default)]
pub struct Loss {
    pub value: f64,
    pub first: f64,
    pub second: f64,
    pub third: f64,
    /// The expectation of `second`.
    pub information: f64,
    pub information_slope: f64,
    pub by_parameter: [Sensitivity; MOST_PARAMETERS],
}

/// The derivatives of a [`Loss`]'s fields in one of the distribution's own parameters.
#[derive(Clone, Copy, Default)]
pub struct Sensitivity {
    pub value: f64,
    pub first: f64,
    pub second: f64,
    pub information: f64,
    /// The derivatives of this `value` in each parameter.
    pub hessian: [f64; MOST_PARAMETERS],
}

impl Loss {
    /// The loss for a variance μᵖ, whose slope in ln μ is `fitted` − `observed` = μ²⁻ᵖ − yμ¹⁻ᵖ.
    #[inline(always)]
    pub fn power_variance(power: f64, value: f64, fitted: f64, observed: f64) -> Self {
        let (up, down) = (2.0 - power, power - 1.0);
        Self {
            value,
            first: fitted - observed,
            second: up * fitted + down * observed,
            third: up * up * fitted - down * down * observed,
            information: fitted,
            information_slope: up * fitted,
            ..Self::default()
        }
    }
}

/// A distribution at given values of its own parameters.
///
/// Its methods take the mean as `at`, in the coordinate that its [`Domain`] names.
pub trait Distribution: Copy + Debug + Send + Sync + 'static {
    const NAME: &'static str;
    const DOMAIN: Domain;
    const SCALE: Scale;
    const RESPONSE: ResponseKind = ResponseKind::Measurement;
    const PARAMETERS: &'static [Parameter] = &[];
    /// The link with which observed and expected weights agree.
    const CANONICAL_LINK: Option<&'static str> = None;
    const HAS_LIKELIHOOD: bool = true;
    const IS_QUADRATIC: bool = false;

    fn new(parameters: [f64; MOST_PARAMETERS]) -> Self;

    /// Starting values of the parameters, from the response's mean and variance.
    fn start(_mean: f64, _variance: f64) -> [f64; MOST_PARAMETERS] {
        [0.0; MOST_PARAMETERS]
    }

    /// What is wrong with a response.
    fn fault(_y: f64) -> Option<&'static str> {
        None
    }

    /// Should be inlined and free of branches, so that the loop over rows vectorises.
    ///
    /// It is given [`Domain::exponential`] of `at`. Taking that in a loop of its own keeps the
    /// chains of dependent operations short enough for the processor to overlap rows.
    fn loss(self, y: f64, at: f64, exponential: f64) -> Loss;

    /// The loss of a row on its own.
    fn loss_at(self, y: f64, at: f64) -> Loss {
        self.loss(y, at, Self::DOMAIN.exponential(at))
    }

    /// The loss of a proportion that is 0 or 1, which may be cheaper.
    #[inline(always)]
    fn binary_loss(self, y: f64, at: f64, exponential: f64) -> Loss {
        self.loss(y, at, exponential)
    }

    /// The least loss that any mean gives.
    fn least_loss(self, _y: f64) -> f64 {
        0.0
    }

    /// The saturated log-likelihood, as a function of log φ and then the parameters.
    fn saturated(self, rows: Observations<'_>, scale: f64) -> SecondOrder;

    /// The variance function and its derivative.
    fn variance(self, mean: f64) -> [f64; 2];

    /// P(Y ≤ y), for a y that is not negative unless the domain is real.
    fn below(self, y: f64, at: f64, weight: f64, scale: f64) -> f64;
}

/// The response and weight of each row.
pub fn weighted<'a>(rows: Observations<'a>) -> impl Iterator<Item = (f64, f64)> + 'a {
    rows.response.iter().copied().zip(rows.weights.iter().copied())
}

/// A function of log φ alone, from its value and two derivatives.
pub fn of_scale([value, slope, bend]: [f64; 3]) -> SecondOrder {
    SecondOrder { value, gradient: vec![slope], hessian: vec![bend] }
}

/// A function of one parameter and not of log φ, from its value and two derivatives.
pub fn of_parameter([value, slope, bend]: [f64; 3]) -> SecondOrder {
    SecondOrder { value, gradient: vec![0.0, slope], hessian: vec![0.0, 0.0, 0.0, bend] }
}

/// Adds a multiple of one array to another.
#[inline(always)]
pub fn add_scaled<const N: usize>(sum: [f64; N], weight: f64, terms: [f64; N]) -> [f64; N] {
    std::array::from_fn(|i| sum[i] + weight * terms[i])
}

/// The whole number at or below a count that may have been rounded on its way here.
pub fn whole(count: f64) -> f64 {
    (count + 1e-7 + 4.0 * f64::EPSILON * count).floor()
}
