//! Exact constraints, jumps and kinks.

use knotwork_model::Model;
use nalgebra::DVector;

use crate::data::{along, derived, simulated};
use crate::fitting::*;

/// The value, slope and curvature at a point, from the cubic through four points beside it.
fn derivatives(model: &Model, x: f64) -> [f64; 3] {
    const STEP: f64 = 1.0 / 4096.0;
    let f = curve(model, &[0.0, 1.0, 2.0, 3.0].map(|i| x + i * STEP));
    let slope = (-11.0 * f[0] + 18.0 * f[1] - 9.0 * f[2] + 2.0 * f[3]) / (6.0 * STEP);
    [f[0], slope, (2.0 * f[0] - 5.0 * f[1] + 4.0 * f[2] - f[3]) / (STEP * STEP)]
}

/// Simpson's rule.
fn integral(model: &Model, from: f64, to: f64) -> f64 {
    const STEPS: usize = 4000;
    let step = (to - from) / STEPS as f64;
    let f = curve(model, &knotwork_basis::knots::evenly(from, to, STEPS + 1));
    f.windows(3).step_by(2).map(|f| f[0] + 4.0 * f[1] + f[2]).sum::<f64>() * step / 3.0
}

#[test]
fn constraints_hold_to_rounding_in_every_basis() {
    let rows = simulated(60);
    let all =
        "c(value(0.2) == 1, slope(0.5) == -4, curvature(0.8) == 20, integral(0.1, 0.9) == 0.1)";
    let terms = ["s(x", "s(x, bs='cr'", "s(x, bs='ps'", "s(x, bs='bs'", "s(x, bs='ss'"];
    let others = ["s(x, bs='cc', period=1", "ns(x, 7", "bs(x, 7", "piecewise(x, knots=c(0.3, 0.6)"];
    let cases = terms.iter().chain(&others).map(|term| ("y", *term, "gaussian"));
    for (response, term, family) in cases.chain([("count", "s(x, bs='cr'", "poisson")]) {
        let formula = format!("{response} ~ 0 + {term}, constrain={all})");
        let model = fitted(&gam(&formula, family), &rows);
        assert_close(&[derivatives(&model, 0.2)[0]], &[1.0], 1e-11, &formula);
        assert_close(&[derivatives(&model, 0.5)[1]], &[-4.0], 1e-8, &formula);
        assert_close(&[derivatives(&model, 0.8)[2]], &[20.0], 1e-4, &formula);
        assert_close(&[integral(&model, 0.1, 0.9)], &[0.1], 1e-10, &formula);
        assert_close(&predicted(&model, &along(&[0.2], "a"))[1], &[0.0], 1e-14, &formula);
    }
}

#[test]
fn a_constraint_holds_for_each_level_and_beyond_the_data() {
    let model = fit("y ~ 0 + s(x, bs='cr', by=g, constrain=value(-1) == 2)", &simulated(130));
    for level in ["a", "b", "c"] {
        assert_close(&model.predict(&along(&[-1.0], level)).unwrap(), &[2.0], 1e-11, level);
    }
}

#[test]
fn beside_an_intercept_a_value_only_moves_the_constant() {
    let rows = simulated(130);
    let free = fit("y ~ s(x, bs='cr')", &rows);
    for (pin, value) in [("pc=0.3", 0.0), ("constrain=value(0.3) == 5", 5.0)] {
        let model = fit(&format!("y ~ s(x, bs='cr', {pin})"), &rows);
        assert_same_fit(&model, &free, &rows);
        assert_close(&curve(&model, &[0.3]), &[model.coefficients()[0] + value], 1e-11, pin);
    }
}

/// The estimate and standard error of each of a smooth's jumps.
fn contrasts(model: &Model) -> Vec<[f64; 2]> {
    let term = &model.terms()[model.find_term("s(x)").unwrap()];
    let beta = DVector::from_column_slice(model.coefficients());
    let estimate = |contrast: &knotwork_model::anatomy::Contrast| {
        let mut weights = DVector::zeros(beta.len());
        term.coefficients().zip(&contrast.weights).for_each(|(at, &weight)| weights[at] = weight);
        [
            weights.dot(&beta) + contrast.constant,
            (model.scale() * weights.dot(&(model.inverse().dense() * &weights))).sqrt(),
        ]
    };
    term.smooth().unwrap().contrasts.iter().map(estimate).collect()
}

#[test]
fn a_jump_is_found_and_is_that_of_the_curve() {
    let rows = derived(&simulated(300), "y", "sin(5 * x) + 2 * (x >= 0.4) + 0.1 * noise");
    for basis in ["bs", "cr"] {
        let model = fit(&format!("y ~ s(x, bs='{basis}', knots=0.4, continuity=-1)"), &rows);
        let ([jump, error], sides) = (contrasts(&model)[0], curve(&model, &[0.4 - 1e-12, 0.4]));
        assert_close(&[jump], &[sides[1] - sides[0]], 1e-9, basis);
        assert!((jump - 2.0).abs() < 3.0 * error && error < 0.1, "{jump} ± {error}");
    }
}

#[test]
fn under_a_heavy_penalty_jumps_and_kinks_are_those_of_a_broken_line() {
    let rows = simulated(130);
    let (step, hinge) = ("I(x >= 0.4)", "pmax(x - 0.4, 0)");
    for (continuity, columns) in [(-1, format!("{step} + {hinge}")), (0, hinge.to_owned())] {
        let smooth =
            fit(&format!("y ~ s(x, knots=0.4, continuity={continuity}, lambda=1e12)"), &rows);
        let line = fit(&format!("y ~ x + {columns}"), &rows);
        let expected = (2..line.coefficients().len()).flat_map(|at| {
            [line.coefficients()[at], (line.scale() * line.inverse().get(at, at)).sqrt()]
        });
        assert_close(&contrasts(&smooth).concat(), &expected.collect::<Vec<_>>(), 1e-7, &columns);
    }
}
