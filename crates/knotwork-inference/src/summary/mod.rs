//! What a fit found, from the model alone.

mod aic;
mod components;
mod display;
mod significance;

use knotwork_core::Scale;
use knotwork_model::Model;
use knotwork_model::anatomy::{Method, Term, TermKind};
use serde::Serialize;

pub(crate) use aic::aic;
pub use components::VarianceComponent;
pub use significance::Test;

use crate::scales::{Outcome, divisor, finite, residual_df, variance_of, weighted_sum};
use crate::tails::Divisor;

/// A model's estimates, tests and fit. What cannot be had is `None`, and never NaN.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The formula, as it was written.
    pub formula: String,
    /// The family's name.
    pub family: String,
    /// The link's name.
    pub link: String,
    /// The criterion for smoothness: `reml`, `ml`, `gcv` or `ubre`.
    pub method: &'static str,
    /// The rows that were fitted.
    pub rows_used: usize,
    /// The rows left out for a missing value.
    pub rows_dropped: usize,
    /// Whether the fit met its tolerances.
    pub converged: bool,
    /// What a user should know about the fit.
    pub notes: Vec<String>,
    /// The effective degrees of freedom of all the terms.
    pub edf: f64,
    /// The rows less the effective degrees of freedom.
    pub residual_df: f64,
    /// The deviance.
    pub deviance: f64,
    /// The deviance of the constant model, which keeps the offset.
    pub null_deviance: f64,
    /// One less the ratio of the two.
    pub deviance_explained: Option<f64>,
    /// The scale, a variance.
    pub scale: f64,
    /// Whether the scale was estimated, so that the tests are t and F tests.
    pub scale_estimated: bool,
    /// The log-likelihood, which a quasi family does not have.
    pub log_likelihood: Option<f64>,
    /// The AIC, corrected for the uncertainty of the smoothing parameters.
    pub aic: Option<f64>,
    /// The family's own parameters, on their natural scale.
    pub family_parameters: Vec<FamilyParameter>,
    /// The unpenalized coefficients, then the smooths' jumps and kinks. In a multinomial model they
    /// are log odds against the first class, named `class:coefficient`.
    pub coefficients: Vec<Coefficient>,
    /// A Wald test of each parametric term that has several coefficients.
    pub terms: Vec<TermSummary>,
    /// The smooths and random effects.
    pub smooths: Vec<SmoothSummary>,
    /// The standard deviations of the random effects.
    pub variance_components: Vec<VarianceComponent>,
}

/// One of a family's own parameters.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FamilyParameter {
    /// Its name.
    pub name: &'static str,
    /// Its value.
    pub estimate: f64,
}

/// A coefficient, with a test that it is zero.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coefficient {
    /// R's name for it.
    pub name: String,
    /// Its value.
    pub estimate: f64,
    /// Its standard error.
    pub se: Option<f64>,
    /// The ratio of the two.
    pub statistic: Option<f64>,
    /// The two-sided p-value.
    pub p_value: Option<f64>,
}

/// A parametric term with several coefficients.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TermSummary {
    /// Its label.
    pub label: String,
    /// The test that all of them are zero.
    #[serde(flatten)]
    pub test: Test,
}

/// A smooth or a random effect.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SmoothSummary {
    /// Its label.
    pub label: String,
    /// The basis of each margin.
    pub bases: Vec<String>,
    /// The size of its basis.
    pub k: usize,
    /// Its effective degrees of freedom.
    pub edf: f64,
    /// Its smoothing parameters, as `lambda=` accepts them.
    pub lambda: Vec<f64>,
    /// For one input, its knots, as `knots=` accepts them.
    pub knots: Vec<f64>,
    /// The shapes that it was held to.
    pub shapes: Vec<String>,
    /// The test that it is zero everywhere.
    #[serde(flatten)]
    pub test: Test,
}

impl Summary {
    /// Summarises a model.
    pub fn new(model: &Model) -> Self {
        let (record, family) = (model.record(), model.family());
        let statistics = &record.statistics;
        let parameters = family.parameters().into_iter().zip(&record.estimate.parameters);
        let terms = || model.terms().iter();
        Self {
            formula: model.formula().to_owned(),
            family: family.name().to_owned(),
            link: family.link().name().to_owned(),
            method: match record.smoothing.method {
                Method::Reml => "reml",
                Method::Ml => "ml",
                Method::Gcv if family.scale() == Scale::Known => "ubre",
                Method::Gcv => "gcv",
            },
            rows_used: statistics.rows_used,
            rows_dropped: statistics.rows_dropped,
            converged: statistics.converged,
            notes: model.notes().iter().map(ToString::to_string).collect(),
            edf: model.edf(),
            residual_df: residual_df(model),
            deviance: statistics.deviance,
            null_deviance: statistics.null_deviance,
            deviance_explained: finite(1.0 - statistics.deviance / statistics.null_deviance),
            scale: model.scale(),
            scale_estimated: family.scale() != Scale::Known,
            log_likelihood: statistics.log_likelihood,
            aic: aic(model),
            family_parameters: parameters
                .map(|(p, &value)| FamilyParameter { name: p.name, estimate: (p.natural)(value) })
                .collect(),
            coefficients: coefficients(model),
            terms: terms().filter_map(|term| TermSummary::new(model, term)).collect(),
            smooths: terms().filter_map(|term| SmoothSummary::new(model, term)).collect(),
            variance_components: components::variance_components(model),
        }
    }
}

impl TermSummary {
    fn new(model: &Model, term: &Term) -> Option<Self> {
        let TermKind::Parametric(names) = &term.kind else { return None };
        let has_several = names.len() * model.family().predictors() > 1;
        has_several.then(|| Self { label: term.label.clone(), test: Test::new(model, term) })
    }
}

impl SmoothSummary {
    fn new(model: &Model, term: &Term) -> Option<Self> {
        term.smooth().map(|smooth| Self {
            label: term.label.clone(),
            bases: smooth.bases.clone(),
            k: smooth.k,
            edf: term.edf,
            lambda: smooth.smoothing_parameters.clone(),
            knots: smooth.knots.clone(),
            shapes: smooth.shapes.clone(),
            test: Test::new(model, term),
        })
    }
}

impl Coefficient {
    fn new(model: &Model, name: String, weights: &[(usize, f64)], constant: f64) -> Self {
        let estimate = weighted_sum(weights, model.coefficients()) + constant;
        let divisor = divisor(model);
        let se = finite(variance_of(model, weights).sqrt());
        let se = se.filter(|_| divisor != Divisor::Estimated(0.0));
        let statistic = se.and_then(|se| finite(estimate / se));
        let p_value = statistic.and_then(|ratio| divisor.tail(1.0, ratio * ratio));
        Self { name, estimate, se, statistic, p_value }
    }
}

fn coefficients(model: &Model) -> Vec<Coefficient> {
    let mut coefficients = Vec::new();
    for outcome in Outcome::against_first(model) {
        let mut report = |name: &str, weights: &[(usize, f64)], constant: f64| {
            let weights = outcome.spread(model, weights);
            let constant = constant * outcome.loadings.iter().sum::<f64>();
            coefficients.push(Coefficient::new(model, outcome.qualify(name), &weights, constant));
        };
        for term in model.terms() {
            let names = match &term.kind {
                TermKind::Intercept => {
                    // A large smoothing spline is centred only when it is shown.
                    let smooths = model.terms().iter().filter(|term| term.smooth().is_some());
                    let parts = smooths.flat_map(|term| &term.parts);
                    let means =
                        parts.flat_map(|part| part.coefficients().zip(part.means.iter().copied()));
                    let weights: Vec<_> =
                        term.coefficients().map(|index| (index, 1.0)).chain(means).collect();
                    report(&term.label, &weights, 0.0);
                    &[][..]
                }
                TermKind::Parametric(names) => names,
                TermKind::Smooth(_) => &[],
            };
            for (name, index) in names.iter().zip(term.coefficients()) {
                report(name, &[(index, 1.0)], 0.0);
            }
            for contrast in term.smooth().iter().flat_map(|smooth| &smooth.contrasts) {
                let weights = term.coefficients().zip(contrast.weights.iter().copied());
                let weights: Vec<_> = weights.filter(|&(_, weight)| weight != 0.0).collect();
                report(&contrast.name, &weights, contrast.constant);
            }
        }
    }
    coefficients
}
