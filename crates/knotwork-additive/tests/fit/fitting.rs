//! Short ways to fit a model and to compare what it predicts.

use knotwork_additive::Gam;
use knotwork_core::Table;
use knotwork_model::Model;

use crate::data::along;

/// Between them, every route through the fit.
pub const MODELS: [(&str, &str); 9] = [
    ("y ~ g * x + ns(z, 3) + poly(w, 2)", "gaussian"),
    ("y ~ s(x, k=6) + s(id, bs='re')", "gaussian"),
    ("y ~ te(x, z, k=4)", "gaussian"),
    ("y ~ s(x, bs='ss') + z", "gaussian"),
    ("y ~ s(x, shape='decreasing', k=6)", "gaussian"),
    ("y ~ s(x, id, bs='fs', xt='cr', k=9)", "gaussian"),
    ("yes ~ g + s(x, bs='ps', k=6)", "binomial"),
    ("count ~ s(x, bs='cr', k=6) + offset(z)", "nb"),
    ("class ~ s(x, bs='cr', k=5)", "multinomial"),
];

pub fn gam(formula: &str, family: &str) -> Gam {
    Gam::formula(formula).unwrap().shared_family(knotwork_family::by_name(family, None).unwrap())
}

#[track_caller]
pub fn fitted(gam: &Gam, rows: &Table<'_>) -> Model {
    let model = gam.fit(rows).unwrap_or_else(|error| panic!("{gam:?}: {error}"));
    assert!(model.converged(), "{gam:?} did not converge");
    model
}

#[track_caller]
pub fn fit(formula: &str, rows: &Table<'_>) -> Model {
    fitted(&gam(formula, "gaussian"), rows)
}

/// The linear predictors, and their variances.
pub fn predicted(model: &Model, rows: &Table<'_>) -> [Vec<f64>; 2] {
    let prediction = model.predictor().with_variances().predict(rows).unwrap();
    [prediction.predictors, prediction.variances]
}

/// The linear predictor at values of `x`.
pub fn curve(model: &Model, x: &[f64]) -> Vec<f64> {
    model.predictor().predict(&along(x, "a")).unwrap().predictors
}

pub fn edf(model: &Model, label: &str) -> f64 {
    model.terms()[model.find_term(label).unwrap()].edf
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, context: &str) {
    assert_eq!(found.len(), expected.len(), "{context}");
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= tolerance, "{context}: {found} is not {expected}");
    }
}

/// Asserts that linear predictors and their standard errors agree to a share of those errors.
#[track_caller]
pub fn assert_agree(found: &[Vec<f64>; 2], expected: &[Vec<f64>; 2], share: f64, context: &str) {
    let variance = expected[1].iter().map(|v| v.abs()).sum::<f64>() / expected[1].len() as f64;
    let roots = |variances: &[f64]| variances.iter().map(|v| v.abs().sqrt()).collect::<Vec<_>>();
    assert_close(&found[0], &expected[0], share * variance.sqrt(), context);
    assert_close(&roots(&found[1]), &roots(&expected[1]), share * variance.sqrt(), context);
}

/// Asserts that two models are one fit, to within the tolerance of the search for smoothness.
#[track_caller]
pub fn assert_same_fit(one: &Model, other: &Model, rows: &Table<'_>) {
    assert_agree(&predicted(one, rows), &predicted(other, rows), 1e-3, one.formula());
    assert_close(&[one.edf()], &[other.edf()], 2e-3, one.formula());
}
