use knotwork_core::{Curvature, Derivatives, Family, ResponseMoments};
use knotwork_family::*;

use crate::{Rows, assert_close, families};

fn values(d: &Derivatives) -> Vec<f64> {
    let deviance = [&[d.deviance.value], &d.deviance.gradient[..], &d.deviance.hessian].concat();
    [&deviance[..], &d.scores, &d.weights, &d.score_slopes, &d.tilts, &d.parameter_tilts].concat()
}

#[test]
fn extreme_predictors_give_finite_derivatives() {
    let binomials = ["logit", "probit", "cloglog", "cauchit"].map(|link| ("binomial", Some(link)));
    let others = ["poisson", "gamma", "nb", "tweedie", "beta"].map(|name| (name, None));
    for (name, link) in binomials.into_iter().chain(others) {
        let family = by_name(name, link).unwrap();
        for y in [0.0, 0.3, 1.0].into_iter().filter(|&y| family.check(&[y]).is_ok()) {
            for (eta, curvature) in [-700.0, -40.0, 40.0, 700.0]
                .into_iter()
                .flat_map(|eta| [(eta, Curvature::Observed), (eta, Curvature::Expected)])
            {
                let got = Rows::one(y, 1.0, eta, &[0.5]).derivatives(&*family, curvature, &[1.0]);
                assert!(values(&got).iter().all(|x| x.is_finite()), "{family:?} {y} {eta} {got:?}");
            }
        }
    }
}

#[test]
fn no_predictor_gives_nan() {
    for family in families() {
        for eta in
            [f64::NEG_INFINITY, -1e300, -800.0, -1.0, 0.0, 1e-300, 1.0, 800.0, 1e300, f64::NAN]
        {
            let rows = Rows::one(0.5, 1.0, eta, &[0.5, 0.5]);
            let (got, reported) = (rows.observed(&*family), rows.deviances(&*family)[0]);
            assert!(got.deviance.value > -1e-12 && reported >= 0.0, "{family:?} {eta} {got:?}");
            assert!(!values(&got).iter().any(|x| x.is_nan()), "{family:?} {eta} {got:?}");
        }
    }
}

#[test]
fn an_impossible_mean_has_infinite_deviance() {
    for (name, eta) in
        [("poisson(identity)", -1.0), ("poisson(sqrt)", -1.0), ("binomial(log)", 0.1)]
    {
        let got = Rows::one(0.0, 1.0, eta, &[]).observed(&*by_name(name, None).unwrap());
        assert_eq!(got.deviance.value, f64::INFINITY, "{name}");
    }
}

#[test]
fn separated_rows_keep_their_relative_accuracy() {
    let tiny = (-600.0_f64).exp();
    let cases: [(&dyn Family, f64, f64); 4] = [
        (&Binomial::logit(), 1.0, 600.0),
        (&Binomial::logit(), 0.0, -600.0),
        (&Binomial::new(Cloglog), 0.0, -600.0),
        (&Poisson::log(), 0.0, -600.0),
    ];
    for (family, y, eta) in cases {
        let got = Rows::one(y, 1.0, eta, &[]).observed(family);
        for value in [got.deviance.value / 2.0, got.scores[0].abs(), got.weights[0]] {
            assert_close(value / tiny, 1.0, 1e-14, family);
        }
    }
    let got = Rows::one(0.0, 1.0, 600.0 / 2f64.sqrt(), &[]).observed(&Multinomial::new(2).unwrap());
    assert_close(got.weights[0] / tiny, 2.0, 1e-12, "multinomial");
}

#[test]
fn deviances_go_on_growing_where_the_mean_underflows() {
    for name in ["binomial", "poisson", "nb", "beta"] {
        let family = by_name(name, None).unwrap();
        let at = |eta| Rows::one(0.5, 1.0, eta, &[0.0]).observed(&*family);
        let rise = at(-1000.0).deviance.value - at(-500.0).deviance.value;
        assert_close(rise, 1000.0 * at(-500.0).scores[0], 1e-12, name);
    }
}

#[test]
fn a_start_is_possible_whatever_the_response() {
    for (family, mean) in
        families().iter().flat_map(|f| [-2.0, 0.0, 1.0].map(|mean| (f.clone(), mean)))
    {
        let start = family.start(&ResponseMoments { mean, ..Default::default() });
        let got = Rows::one(0.5, 1.0, start.predictors[0], &start.parameters).observed(&*family);
        assert!(got.deviance.value.is_finite() && start.scale > 0.0, "{family:?} {start:?}");
    }
}
