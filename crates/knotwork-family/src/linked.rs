//! A distribution joined to a link is a family.

use std::marker::PhantomData;
use std::sync::Arc;

use knotwork_core::{
    Curvature, Derivatives, Family, Link, Observations, Parameter, ResponseKind, ResponseMoments,
    Scale, SecondOrder, Start,
};

use crate::coordinate::{Domain, Route};
use crate::distribution::{Distribution, weighted};
use crate::kernel::{self, Job};

/// How near to an impossible mean a fit may start.
const EDGE: f64 = 1e-10;

/// A distribution with a link. Use it by a name such as [`Poisson`](crate::Poisson).
#[derive(Clone, Debug)]
pub struct Linked<D> {
    link: Arc<dyn Link>,
    route: Route,
    distribution: PhantomData<D>,
}

impl<D: Distribution> Linked<D> {
    /// The family with any link, which may be your own.
    pub fn new(link: impl Link + 'static) -> Self {
        Self {
            route: Route::new(&link, D::DOMAIN),
            link: Arc::new(link),
            distribution: PhantomData,
        }
    }

    fn distribution(parameters: &[f64]) -> D {
        D::new(std::array::from_fn(|index| parameters.get(index).copied().unwrap_or(0.0)))
    }

    fn coordinates(&self, rows: Observations<'_>) -> impl Iterator<Item = f64> {
        rows.predictors.iter().map(|&eta| self.route.coordinate(&*self.link, eta)[0])
    }
}

impl<D: Distribution> Family for Linked<D> {
    fn name(&self) -> &str {
        D::NAME
    }

    fn link(&self) -> &dyn Link {
        &*self.link
    }

    fn scale(&self) -> Scale {
        D::SCALE
    }

    fn check(&self, response: &[f64]) -> Result<(), (usize, &'static str)> {
        let mut faults = response.iter().enumerate();
        faults.find_map(|(row, &y)| Some((row, D::fault(y)?))).map_or(Ok(()), Err)
    }

    fn start(&self, moments: &ResponseMoments) -> Start {
        let mean = match D::DOMAIN {
            Domain::Real => moments.mean,
            Domain::Positive if moments.mean > 0.0 => moments.mean,
            Domain::Positive => EDGE,
            Domain::Unit => moments.mean.clamp(EDGE, 1.0 - EDGE),
        };
        // A link may not reach the mean, as the log of a Gaussian family does not a negative one.
        let candidates = [mean, moments.variance.sqrt(), 0.5].map(|mean| self.link.predictor(mean));
        let predictor = candidates.into_iter().find(|eta| eta.is_finite()).unwrap_or(0.0);
        let bounded = |(own, value): (&Parameter, f64)| value.max(own.bounds.0).min(own.bounds.1);
        let parameters = D::PARAMETERS.iter().zip(D::start(mean, moments.variance));
        let parameters: Vec<_> = parameters.map(bounded).collect();
        let scale = moments.variance / self.variance(mean, &parameters)[0];
        let scale = if D::SCALE != Scale::Known && scale.is_normal() { scale } else { 1.0 };
        Start { predictors: vec![predictor], parameters, scale }
    }

    fn derivatives(
        &self,
        rows: Observations<'_>,
        curvature: Curvature,
        leverages: Option<&[f64]>,
        out: &mut Derivatives,
    ) {
        let (distribution, link) = (Self::distribution(rows.parameters), self.link());
        let expected = curvature == Curvature::Expected || self.is_canonical();
        kernel::derivatives(
            Job { distribution, link, route: self.route, rows, expected, leverages },
            out,
        );
    }

    fn saturated(&self, rows: Observations<'_>, scale: f64) -> SecondOrder {
        Self::distribution(rows.parameters).saturated(rows, scale)
    }

    fn deviances(&self, rows: Observations<'_>, out: &mut [f64]) {
        let distribution = Self::distribution(rows.parameters);
        for (out, ((y, weight), at)) in
            out.iter_mut().zip(weighted(rows).zip(self.coordinates(rows)))
        {
            let loss = distribution.loss_at(y, at).value - distribution.least_loss(y);
            *out = if loss.is_nan() { f64::INFINITY } else { 2.0 * weight * loss.max(0.0) };
        }
    }

    fn variance(&self, mean: f64, parameters: &[f64]) -> [f64; 2] {
        Self::distribution(parameters).variance(mean)
    }

    fn response_kind(&self) -> ResponseKind {
        D::RESPONSE
    }

    fn parameters(&self) -> Vec<Parameter> {
        D::PARAMETERS.to_vec()
    }

    fn is_canonical(&self) -> bool {
        D::CANONICAL_LINK == Some(self.link.name())
    }

    fn is_least_squares(&self) -> bool {
        D::IS_QUADRATIC && self.route == Route::Direct
    }

    fn has_likelihood(&self) -> bool {
        D::HAS_LIKELIHOOD
    }

    fn probabilities_below(&self, rows: Observations<'_>, scale: f64) -> Option<Vec<f64>> {
        let distribution = Self::distribution(rows.parameters);
        let below = |((y, weight), at): ((f64, f64), f64)| match y {
            _ if at.is_nan() || y.is_nan() => f64::NAN,
            _ if y.is_infinite() || (y < 0.0 && D::DOMAIN != Domain::Real) => f64::from(y > 0.0),
            _ => distribution.below(y, at, weight, scale).clamp(0.0, 1.0),
        };
        D::HAS_LIKELIHOOD.then(|| weighted(rows).zip(self.coordinates(rows)).map(below).collect())
    }
}
