//! Shapes, which must hold at every input.

use knotwork_basis::knots::evenly;
use knotwork_model::Model;

use crate::data::{along, derived, simulated};
use crate::fitting::*;

const STEP: f64 = 0.002;

/// The least amount by which a curve keeps a shape, on a fine grid that goes beyond the data.
fn margin(model: &Model, shape: &str, level: &str) -> f64 {
    let grid = along(&evenly(-1.0, 2.0, 1501), level);
    let f = model.predictor().predict(&grid).unwrap().predictors;
    let amount = |f: &[f64]| match shape {
        "increasing" => f[1] - f[0],
        "decreasing" => f[0] - f[1],
        "convex" => f[0] - 2.0 * f[1] + f[2],
        "concave" => 2.0 * f[1] - f[0] - f[2],
        _ => f[0],
    };
    assert!(f.iter().all(|value| value.is_finite()), "{}", model.formula());
    f.windows(3).map(amount).fold(f64::INFINITY, f64::min)
}

#[track_caller]
fn assert_shape(model: &Model, shape: &str) {
    for level in ["a", "b", "c"] {
        let margin = margin(model, shape, level);
        assert!(margin > -1e-10, "{} is not {shape}, by {margin}", model.formula());
    }
}

#[test]
fn every_shape_holds_in_every_basis() {
    let rows = simulated(40);
    for basis in ["bs", "cr", "ps", "tp", "ss"] {
        for shape in ["increasing", "decreasing", "convex", "concave", "positive"] {
            assert_shape(&fit(&format!("y ~ s(x, bs='{basis}', shape='{shape}')"), &rows), shape);
        }
    }
    assert_shape(&fit("y ~ s(x, bs='cc', period=1, shape='positive')", &rows), "positive");
}

#[test]
fn shapes_hold_in_every_family() {
    let rows = simulated(100);
    for (response, family) in [
        ("yes", "binomial"),
        ("count", "poisson"),
        ("count", "nb"),
        ("size", "gamma"),
        ("claim", "tweedie"),
        ("share", "beta"),
        ("heavy", "scaled-t"),
    ] {
        let formula = format!("{response} ~ z + s(x, k=7, shape=c('decreasing', 'concave'))");
        let model = fitted(&gam(&formula, family), &rows);
        assert_shape(&model, "decreasing");
        assert_shape(&model, "concave");
    }
}

#[test]
fn shapes_hold_with_other_arguments_and_terms() {
    let rows = simulated(130);
    for terms in [
        "g + s(x, by=g, k=7, shape='decreasing')",
        "s(x, by=w, shape='decreasing')",
        "s(z, bs='cr') + s(x, shape='decreasing') + s(g, bs='re')",
        "s(x, shape='decreasing') + s(factor(w), bs='re')",
        "s(x, knots=0.5, continuity=-1, shape='decreasing')",
        "s(x, df=4, shape='decreasing')",
    ] {
        assert_shape(&fit(&format!("y ~ {terms}"), &rows), "decreasing");
    }
    let ends = "c(value(0) == 1, value(1) == -1)";
    let model = fit(&format!("y ~ 0 + s(x, shape='decreasing', constrain={ends})"), &rows);
    assert_shape(&model, "decreasing");
    assert_close(&curve(&model, &[0.0, 1.0]), &[1.0, -1.0], 1e-11, ends);
}

#[test]
fn the_least_slope_binds_and_holds() {
    let rows = simulated(100);
    for (arguments, shape) in [("", "increasing"), (", shape='decreasing'", "decreasing")] {
        let model = fit(&format!("y ~ s(x, min_slope=0.5{arguments})"), &rows);
        assert_close(&[margin(&model, shape, "a") / STEP], &[0.5], 1e-7, shape);
    }
}

#[test]
fn a_shape_that_already_holds_changes_nothing() {
    let rows = derived(&simulated(130), "y", "exp(2 * x) + 0.05 * noise");
    let shaped = fit("y ~ s(x, shape='increasing')", &rows);
    assert_same_fit(&shaped, &fit("y ~ s(x, bs='bs')", &rows), &rows);
}

#[test]
fn a_shape_against_the_data_gives_their_mean() {
    let rows = derived(&simulated(100), "y", "-3 * x + 0.01 * noise");
    let (flat, mean) = (fit("y ~ s(x, shape='increasing')", &rows), fit("y ~ 1", &rows));
    assert_close(&curve(&flat, &[0.0, 0.5, 1.0]), &[mean.coefficients()[0]; 3], 1e-8, "flat");
}
