//! The saved models that knotwork-model must go on reading.
//!
//! To add one, add a line to [`FIXTURES`] and run this crate's ignored test `write_new_fixtures`.

use std::fs;
use std::path::{Path, PathBuf};

use knotwork_additive::Method;
use knotwork_model::FORMAT_VERSION;
use serde_json::json;

use crate::data::{simulated, table};
use crate::fitting::{fitted, gam, predicted};

/// A name, a formula, a family and a number of rows.
const FIXTURES: &[(&str, &str, &str, usize)] = &[
    ("line", "y ~ x", "gaussian", 20),
    ("factors", "y ~ g * x + I(z > 0.5) + offset(sqrt(z))", "gaussian", 30),
    ("redundant", "y ~ x + I(2 * x) + s(x, bs='cr', k=4)", "gaussian", 30),
    ("polynomials", "y ~ poly(x, 3) + poly(z, 2, raw=TRUE)", "gaussian", 30),
    ("splines", "y ~ bs(x, df=4) + ns(z, 2, extrapolate='constant')", "gaussian", 30),
    ("pieces", "y ~ piecewise(x, 0.5, 1, -1) + fourier(z, 1, 2)", "gaussian", 30),
    ("tp", "y ~ s(x, k=5)", "gaussian", 15),
    ("tp-surface", "y ~ s(x, z, k=6)", "gaussian", 15),
    ("cr", "y ~ s(x, bs='cr', k=5, pc=0.5)", "gaussian", 30),
    ("cyclic", "y ~ s(x, bs='cc', k=5, period=1) + s(z, bs='cp', k=4, period=1)", "gaussian", 40),
    ("ps-bs", "y ~ s(x, bs='ps', k=5) + s(z, bs='bs', k=4)", "gaussian", 40),
    ("ss", "y ~ s(x, bs='ss')", "gaussian", 101),
    ("te", "y ~ te(x, z, k=3)", "gaussian", 40),
    ("ti", "y ~ x + ti(x, z, k=3)", "gaussian", 40),
    ("by", "y ~ s(x, bs='cr', k=3, by=g) + s(z, bs='cr', k=3, by=x)", "gaussian", 40),
    ("re", "y ~ s(g, bs='re') + s(g, x, bs='re')", "gaussian", 40),
    ("re-crossed", "y ~ x + s(factor(floor(105 * x)), bs='re') + s(g, bs='re')", "gaussian", 600),
    ("fs", "y ~ s(x, g, bs='fs', xt='cr', k=3)", "gaussian", 40),
    ("constrained", "y ~ 0 + s(x, bs='cr', k=5, constrain=value(0) == 1)", "gaussian", 30),
    ("jump", "y ~ s(x, k=4, knots=0.5, continuity=-1)", "gaussian", 40),
    ("shaped", "y ~ s(x, k=5, shape=c('decreasing', 'positive'))", "gaussian", 40),
    ("gcv", "y ~ s(x, bs='cr', k=4)", "gaussian", 30),
    ("binomial", "cbind(count, yes) ~ s(x, bs='cr', k=4)", "binomial", 60),
    ("probit", "factor(yes) ~ x", "binomial(link=probit)", 60),
    ("quasibinomial", "share ~ x", "quasibinomial", 60),
    ("poisson", "count ~ x", "poisson", 60),
    ("quasipoisson", "count ~ x", "quasipoisson", 60),
    ("nb", "count ~ s(x, bs='cr', k=4)", "nb", 60),
    ("gamma", "size ~ x", "gamma", 60),
    ("inverse-gaussian", "size ~ x", "inverse-gaussian", 60),
    ("tweedie", "claim ~ x", "tweedie", 60),
    ("beta", "share ~ x", "beta", 60),
    ("scaled-t", "heavy ~ x", "scaled-t", 60),
    ("multinomial", "class ~ s(x, bs='cr', k=4)", "multinomial", 60),
];

fn path(name: &str, ending: &str) -> PathBuf {
    let folder = format!("../knotwork-model/tests/saved/version-{FORMAT_VERSION}");
    Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join(format!("{name}.{ending}"))
}

#[test]
#[ignore = "writes into the source tree"]
fn write_new_fixtures() {
    let (x, z) = (vec![-0.5, 0.1, 0.5, 0.77, 1.25], vec![0.3, 0.9, 0.5, 1.5, 0.0]);
    let g = vec!["a", "b", "c", "a", "b"];
    let inputs = table([("x", x.clone().into()), ("z", z.clone().into()), ("g", g.clone().into())]);
    for &(name, formula, family, rows) in FIXTURES {
        if path(name, "model.json").exists() {
            continue;
        }
        let gam = gam(formula, family);
        let gam =
            if name == "gcv" { gam.method(Method::Gcv).select(true).weights("w") } else { gam };
        let model = fitted(&gam, &simulated(rows));
        let [predictors, variances] = predicted(&model, &inputs);
        let means = model.predict(&inputs).unwrap();
        let expected = json!({
            "x": x, "z": z, "g": g, "predictors": predictors, "variances": variances, "means": means
        });
        fs::write(path(name, "expected.json"), format!("{expected}\n")).unwrap();
        model.save(path(name, "model.json")).unwrap();
    }
}

#[test]
fn every_fixture_is_saved_in_the_present_format() {
    for (name, ..) in FIXTURES {
        assert!(path(name, "model.json").exists(), "{name}: run write_new_fixtures");
    }
}
