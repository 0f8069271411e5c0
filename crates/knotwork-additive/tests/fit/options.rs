//! The arguments of smooths, random effects, classes and notes.

use knotwork_additive::{Gam, GamError, Method};
use knotwork_model::{Model, Note};

use crate::data::{along, derived, numbers, simulated, table, with};
use crate::fitting::*;

fn smooth(model: &Model) -> &knotwork_model::anatomy::Smooth {
    model.terms().iter().find_map(|term| term.smooth()).unwrap()
}

fn list(values: &[f64]) -> String {
    values.iter().map(|value| format!("{value:e}")).collect::<Vec<_>>().join(", ")
}

#[test]
fn df_fixes_the_degrees_of_freedom() {
    let rows = simulated(130);
    for (formula, family, label) in [
        ("y ~ s(x, df=4.5) + s(z, bs='cr')", "gaussian", "s(x)"),
        ("y ~ s(x, bs='ss', df=4.5)", "gaussian", "s(x)"),
        ("y ~ g + s(x, bs='cr', by=g, df=4.5)", "gaussian", "s(x):gb"),
        ("y ~ s(id, bs='re', df=4.5)", "gaussian", "s(id)"),
        ("yes ~ s(x, bs='cr', df=4.5)", "binomial", "s(x)"),
    ] {
        assert_close(&[edf(&fitted(&gam(formula, family), &rows), label)], &[4.5], 1e-3, formula);
    }
}

#[test]
fn reported_smoothing_parameters_give_the_fit_again() {
    let rows = simulated(130);
    for term in ["s(x", "s(x, bs='ps'", "s(x, bs='ss'", "te(x, z, k=4", "s(id, bs='re'"] {
        let model = fit(&format!("y ~ {term})"), &rows);
        let lambdas = list(&smooth(&model).smoothing_parameters);
        assert_same_fit(&fit(&format!("y ~ {term}, lambda=c({lambdas}))"), &rows), &model, &rows);
    }
}

#[test]
fn reported_knots_give_the_fit_again() {
    let rows = simulated(60);
    for basis in ["'tp'", "'cr'", "'ps'", "'bs'", "'ss'", "'cc', period=1", "'cp', period=1"] {
        let model = fit(&format!("y ~ s(x, bs={basis})"), &rows);
        let knots = list(&smooth(&model).knots);
        assert_same_fit(
            &fit(&format!("y ~ s(x, bs={basis}, knots=c({knots}))"), &rows),
            &model,
            &rows,
        );
    }
}

#[test]
fn defaults_may_be_written_as_mgcv_writes_them() {
    let rows = simulated(60);
    for (written, plain) in
        [("s(x, k=-1, m=NA)", "s(x)"), ("te(x, z, k=c(3, NA))", "te(x, z, k=c(3, 5))")]
    {
        let [written, plain] = [written, plain].map(|term| fit(&format!("y ~ {term}"), &rows));
        assert_eq!(written.coefficients(), plain.coefficients());
    }
}

#[test]
fn lambda_runs_from_no_penalty_to_a_line() {
    let rows = simulated(100);
    for (lambda, same) in [("0", "s(x, bs='cr', fx=TRUE)"), ("1e100", "x")] {
        let model = fit(&format!("y ~ s(x, bs='cr', lambda={lambda})"), &rows);
        assert_same_fit(&model, &fit(&format!("y ~ {same}"), &rows), &rows);
    }
}

#[test]
fn a_basis_grows_only_if_the_data_ask() {
    let rows = derived(&simulated(300), "fast", "sin(22 * x) + 0.1 * noise");
    let (small, grown) =
        (fit("fast ~ s(x, bs='cr')", &rows), fit("fast ~ s(x, bs='cr', k='auto')", &rows));
    assert_eq!(small.notes(), [Note::BasisLooksSmall { term: "s(x)".into(), k: 10 }]);
    assert!(smooth(&grown).k > 10 && grown.scale() < 0.013 && small.scale() > 0.02);
    assert_eq!(smooth(&fit("noise ~ s(x, bs='cr', k='auto')", &rows)).k, 10);
}

#[test]
fn each_way_to_extrapolate() {
    let rows = simulated(130);
    let last = numbers(&rows, "x").iter().copied().fold(0.0, f64::max);
    for term in ["s(x", "s(x, bs='cr'", "s(x, bs='ss'", "bs(x, 5", "ns(x, 4", "poly(x, 3"] {
        let model = |rule: &str| fit(&format!("y ~ {term}, extrapolate='{rule}')"), &rows);
        let f = curve(&model("linear"), &[last - 1e-6, last, last + 1.0, last + 2.0]);
        assert_close(&[f[2] - f[1], f[3] - f[2]], &[(f[1] - f[0]) * 1e6; 2], 1e-3, term);
        assert_close(&curve(&model("constant"), &[last, 9.0]), &[f[1]; 2], 1e-9, term);
        let strict = model("error");
        assert_close(&curve(&strict, &[last]), &f[1..2], 1e-9, term);
        assert!(strict.predict(&along(&[1.5], "a")).unwrap_err().to_string().contains("1.5"));
    }
    let f = curve(&fit("y ~ s(x, bs='cc', period=1)", &rows), &[0.25, 1.25, -6.75]);
    assert_close(&f[1..], &[f[0]; 2], 1e-12, "a cycle");
}

#[test]
fn selection_removes_a_term_with_no_effect() {
    // Each row comes at every value of `w`, which so has no effect at all.
    let rows = simulated(40).select((0..200).map(|row| row / 5).collect());
    let rows = with(&rows, "w", (0..200).map(|row| f64::from(row % 5)).collect::<Vec<_>>());
    let gam = gam("y ~ s(x, bs='cr') + s(w, bs='cr')", "gaussian");
    assert!(edf(&fitted(&gam, &rows), "s(w)") > 0.999);
    assert!(edf(&fitted(&gam.select(true), &rows), "s(w)") < 0.001);
}

#[test]
fn balanced_nested_effects_have_the_variances_of_the_analysis_of_variance() {
    let code = |size: usize| (0..480).map(|row| (row / size) as f64).collect::<Vec<_>>();
    let rows = with(&with(&simulated(480), "school", code(24)), "room", code(4));
    let rows = derived(&rows, "y", "2 * sin(7 * school) + cos(room^2) + 0.5 * noise");
    let squares = |size: usize| {
        let totals = numbers(&rows, "y").chunks(size).map(|group| group.iter().sum::<f64>());
        totals.map(|total| total * total / size as f64).sum::<f64>()
    };
    let mean_square = |inner: usize, outer: usize| {
        (squares(inner) - squares(outer)) / (480 / inner - 480 / outer) as f64
    };
    let (within, rooms, schools) = (mean_square(1, 4), mean_square(4, 24), mean_square(24, 480));

    let model = fit("y ~ s(factor(school), bs='re') + s(factor(room), bs='re')", &rows);
    let variance =
        |term: usize| model.scale() / model.terms()[term].smooth().unwrap().smoothing_parameters[0];
    let expected = [within, (schools - rooms) / 24.0, (rooms - within) / 4.0];
    assert_close(&[model.scale(), variance(1), variance(2)], &expected, 1e-4, "variances");
}

#[test]
fn each_group_gets_its_curve_and_a_new_one_the_population_curve() {
    let rows = derived(&simulated(200), "y", "sin(4 * x + (g == 'b') - (g == 'c')) + 0.05 * noise");
    let model = fit("y ~ s(x, k=6) + s(x, g, bs='fs', k=6)", &rows);
    let x = [0.2, 0.5, 0.8];
    for (level, phase) in [("a", 0.0), ("b", 1.0), ("c", -1.0)] {
        let truth = x.map(|x: f64| (4.0 * x + phase).sin());
        assert_close(&model.predict(&along(&x, level)).unwrap(), &truth, 0.05, level);
    }
    let new = model.predictor().predict(&along(&x, "new")).unwrap();
    let population = knotwork_model::Predictor::new(&model, |term| term < 2, true);
    assert_eq!(new.predictors, population.predict(&along(&x, "a")).unwrap().predictors);
    assert_eq!(new.rows_with_new_levels, 3);
}

#[test]
fn class_probabilities_are_shares_and_ignore_the_order_of_the_classes() {
    let counts = table([("class", vec!["p", "q", "q", "r", "r", "r", "r", "r"].into())]);
    let shares = fitted(&gam("class ~ 1", "multinomial"), &counts).predict(&counts).unwrap();
    assert_close(&shares[..3], &[0.125, 0.25, 0.625], 1e-9, "shares");

    let (rows, at) = (simulated(130), along(&[0.3], "a"));
    let gam = gam("class ~ s(x, bs='cr', k=6) + z", "multinomial");
    let mut usual = fitted(&gam, &rows).predict(&at).unwrap();
    let renamed = fitted(&gam, &derived(&rows, "class", "ifelse(class == 'c0', 'last', class)"));
    assert_eq!(renamed.classes().unwrap(), ["c1", "c2", "last"]);
    usual.rotate_left(1);
    assert_close(&renamed.predict(&at).unwrap(), &usual, 1e-5, "renamed");
}

#[test]
fn two_classes_are_a_logistic_regression() {
    let rows = simulated(130);
    let [classes, logistic] = ["multinomial", "binomial"]
        .map(|family| fitted(&gam("yes ~ s(x, bs='cr')", family), &rows).predict(&rows).unwrap());
    let second: Vec<f64> = classes.chunks(2).map(|row| row[1]).collect();
    assert_close(&second, &logistic, 1e-4, "two classes");
}

#[test]
fn notes_say_what_was_done() {
    let rows = derived(&simulated(100), "few", "floor(5 * z)");
    let text = str::to_owned;
    for (formula, note) in [
        ("y ~ s(few)", Note::BasisShrank { term: text("s(few)"), k: 5 }),
        ("y ~ x + I(2 * x)", Note::Redundant(vec![text("I(2 * x)")])),
        ("y ~ z + s(z)", Note::Overlap(text("s(z)"))),
        ("y ~ ns(pmax(x, 0.6), 3)", Note::KnotsFromDistinctValues(text("ns(pmax(x, 0.6), 3)"))),
        (
            "y ~ s(few, bs='re')",
            Note::NumericRandomEffect { term: text("s(few)"), variable: text("few") },
        ),
    ] {
        assert_eq!(fit(formula, &rows).notes(), [note]);
    }
    let overruled = fitted(&gam("count ~ s(x, bs='cr')", "nb").method(Method::Gcv), &rows);
    assert_eq!(overruled.notes(), [Note::RemlInPlaceOfGcv]);
    assert_eq!(fit("y ~ g + s(z)", &rows).notes(), []);
}

#[test]
fn a_model_is_fitted_again_without_a_term() {
    let rows = simulated(100);
    let weighted = |formula| gam(formula, "poisson").weights("w").method(Method::Ml);
    let model = fitted(&weighted("count ~ z + s(x, bs='cr', k=4, by=g)"), &rows);
    let again = Gam::like(&model).unwrap();
    assert_eq!(fitted(&again, &rows).coefficients(), model.coefficients());
    let smaller = fitted(&again.without("s(x):gb"), &rows);
    assert_same_fit(&smaller, &fitted(&weighted("count ~ z"), &rows), &rows);
}

#[test]
fn an_observer_can_stop_the_fit() {
    let gam = gam("yes ~ s(x)", "binomial").on_progress(|progress| progress.pass < 4);
    assert!(matches!(gam.fit(&simulated(50)), Err(GamError::Stopped)));
}
