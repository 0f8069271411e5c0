//! Terms written in Rust, and bases of a user's own.

use knotwork_additive::{
    Constraint, Expansion, Extrapolate, Gam, Shape, Smooth, SmoothBasis, TypedTerm,
};
use knotwork_basis::PenalizedBasis;
use knotwork_core::Basis;
use knotwork_model::ModelError;
use nalgebra::DMatrix;

use crate::data::{derived, simulated};
use crate::fitting::*;

#[test]
fn typed_terms_are_the_terms_of_formulas() {
    let rows = derived(&simulated(60), "odd ~ name", "x");
    let s = || Smooth::new(["x"]);
    let product = [Expansion::linear("g"), Expansion::natural_splines("x", 3)];
    let cases: [(TypedTerm, &str); 18] = [
        (Expansion::linear("odd ~ name").into(), "x"),
        (Expansion::factor("yes").into(), "factor(yes)"),
        (Expansion::polynomial("x", 3).into(), "poly(x, 3)"),
        (Expansion::b_splines("x", 5).extrapolate(Extrapolate::Linear).into(), "bs(x, 5)"),
        (Expansion::piecewise("x", &[0.5], 2, -1).into(), "piecewise(x, 0.5, 2, -1)"),
        (Expansion::fourier("x", 2, 1.0).into(), "fourier(x, 2, 1)"),
        (TypedTerm::interaction(product), "g:ns(x, 3)"),
        (TypedTerm::offset("z"), "offset(z)"),
        (s().k(5).by("w").unpenalized().into(), "s(x, k=5, by=w, fx=TRUE)"),
        (
            s().basis(SmoothBasis::CyclicCubic).period(-1.0, 1.0).into(),
            "s(x, bs='cc', period=c(-1, 1))",
        ),
        (
            s().shape(Shape::Decreasing).min_slope(0.1).into(),
            "s(x, shape='decreasing', min_slope=0.1)",
        ),
        (
            s().knots(&[0.5]).continuity(&[0]).degrees_of_freedom(4.0).into(),
            "s(x, knots=0.5, continuity=0, df=4)",
        ),
        (s().constrain(Constraint::Slope(0.5, -1.0)).into(), "s(x, constrain=slope(0.5) == -1)"),
        (s().automatic_k().into(), "s(x, k='auto')"),
        (s().basis(SmoothBasis::PSplines).orders(&[1, 1]).into(), "s(x, bs='ps', m=c(1, 1))"),
        (Smooth::interaction(["x", "z"]).into(), "ti(x, z)"),
        (TypedTerm::interaction([Expansion::linear("x"), Expansion::linear("z")]), "x:z"),
        (Smooth::tensor(["x", "z"]).k(4).k(3).into(), "te(x, z, k=c(4, 3))"),
    ];
    for (term, text) in cases {
        let typed = fitted(&Gam::new("y").term(term), &rows);
        assert_same_fit(&typed, &fit(&format!("y ~ {text}"), &rows), &rows);
    }
    let through_zero = Gam::new("y").term(TypedTerm::no_intercept()).term(Expansion::linear("x"));
    assert_same_fit(&fitted(&through_zero, &rows), &fit("y ~ x - 1", &rows), &rows);
}

/// 1, x, x² and x³.
struct Cubic;

impl Basis for Cubic {
    fn dimension(&self) -> usize {
        4
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        out.iter_mut().zip(0..).for_each(|(value, power)| *value = point[0].powi(power));
    }
}

#[test]
fn a_basis_of_ones_own_is_fitted_but_not_saved() {
    let rows = simulated(60);
    let expected = fit("y ~ poly(x, 3)", &rows);
    let typed = Gam::new("y").term(Expansion::custom("cubic", ["x"], Cubic));
    for gam in [typed, gam("y ~ 0 + cubic(x)", "gaussian").define("cubic", Cubic)] {
        let model = fitted(&gam, &rows);
        assert_same_fit(&model, &expected, &rows);
        assert!(matches!(model.to_json(), Err(ModelError::NotSaveable(_))));
    }
}

#[test]
fn a_penalty_of_ones_own_equals_the_same_one_built_in() {
    let rows = simulated(60);
    // On [0, 1], the integral of f″² is (2β₂ + 3β₃)² + 3β₃².
    let root = DMatrix::from_row_slice(2, 4, &[0.0, 0.0, 2.0, 3.0, 0.0, 0.0, 0.0, 3f64.sqrt()]);
    let basis =
        PenalizedBasis { local: Cubic, transform: DMatrix::identity(4, 4), root, knots: vec![] };
    let own = Smooth::new(["x"]).custom("cubic", basis).smoothing_parameters(&[0.01]);
    let expected = fit("y ~ s(x, bs='bs', knots=c(0, 1), lambda=0.01)", &rows);
    assert_same_fit(&fitted(&Gam::new("y").term(own), &rows), &expected, &rows);
}

#[test]
fn the_design_matrix_times_the_coefficients_is_the_fit() {
    let rows = simulated(60);
    let gam = gam("y ~ g * x + s(z, bs='cr', k=4)", "gaussian");
    let (basis, model) = (gam.basis(&rows).unwrap(), fitted(&gam, &rows));
    assert_eq!(basis.names()[..6], ["(Intercept)", "gb", "gc", "x", "gb:x", "gc:x"]);
    let product =
        basis.matrix(&rows).unwrap() * nalgebra::DVector::from_column_slice(model.coefficients());
    assert_close(product.as_slice(), &model.predict(&rows).unwrap(), 1e-10, "the product");
}
