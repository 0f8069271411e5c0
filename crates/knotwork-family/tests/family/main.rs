//! The families against finite differences and R's printed output.

mod against_r;
mod differences;
mod extremes;
mod names;

use std::sync::Arc;

use knotwork_core::{Curvature, Derivatives, Family, Observations};
use knotwork_family::by_name;

const FAMILIES: &str = "gaussian binomial poisson gamma inverse-gaussian quasipoisson \
                        quasibinomial nb tweedie beta scaled-t";
const LINKS: &str = "identity log logit probit cloglog cauchit inverse sqrt inverse-square";

/// Each family with one predictor, with each link that suits it.
fn families() -> Vec<Arc<dyn Family>> {
    let linked = |family| LINKS.split(' ').filter_map(move |link| by_name(family, Some(link)).ok());
    FAMILIES.split(' ').flat_map(linked).collect()
}

/// Rows that own their values.
#[derive(Clone, Debug)]
struct Rows {
    response: Vec<f64>,
    weights: Vec<f64>,
    predictors: Vec<f64>,
    parameters: Vec<f64>,
}

impl Rows {
    fn one(y: f64, weight: f64, eta: f64, parameters: &[f64]) -> Self {
        Self {
            response: vec![y],
            weights: vec![weight],
            predictors: vec![eta],
            parameters: parameters.to_vec(),
        }
    }

    fn view(&self) -> Observations<'_> {
        let Self { response, weights, predictors, parameters } = self;
        Observations { response, weights, predictors, parameters }
    }

    fn derivatives(
        &self,
        family: &dyn Family,
        curvature: Curvature,
        leverages: &[f64],
    ) -> Derivatives {
        let mut out = Derivatives::default();
        family.derivatives(self.view(), curvature, Some(leverages), &mut out);
        out
    }

    fn observed(&self, family: &dyn Family) -> Derivatives {
        let mut out = Derivatives::default();
        family.derivatives(self.view(), Curvature::Observed, None, &mut out);
        out
    }

    fn deviances(&self, family: &dyn Family) -> Vec<f64> {
        let mut out = vec![0.0; self.response.len()];
        family.deviances(self.view(), &mut out);
        out
    }
}

#[track_caller]
fn assert_close(got: f64, expected: f64, tolerance: f64, what: impl std::fmt::Debug) {
    let allowed = tolerance * expected.abs().max(1.0);
    assert!((got - expected).abs() <= allowed, "{got:e} for {expected:e}: {what:?}");
}
