//! Data on which a fit could fail, and must end well.

use knotwork_additive::Gam;
use knotwork_core::Table;
use knotwork_model::{Model, Note};

use crate::data::{along, derived, numbers, simulated};
use crate::fitting::*;

/// Fits a model whose every number must be finite, and which must load again.
#[track_caller]
fn finite_fit(gam: &Gam, rows: &Table<'_>) -> Model {
    let model = Model::from_json(&fitted(gam, rows).to_json().unwrap()).unwrap();
    let [predictors, variances] = predicted(&model, rows);
    assert!(predictors.iter().chain(&variances).all(|value| value.is_finite()), "{gam:?}");
    model
}

fn separated(model: &Model, term: &str) -> bool {
    model.notes().contains(&Note::Separation(vec![term.to_owned()]))
}

#[test]
fn separation_gets_a_note_and_the_right_classes() {
    let rows = derived(&simulated(80), "yes", "x > 0.5");
    for (term, label) in
        [("x", "x"), ("s(x, bs='cr')", "s(x)"), ("s(x, shape='increasing')", "s(x)")]
    {
        let model = finite_fit(&gam(&format!("yes ~ {term}"), "binomial"), &rows);
        assert!(separated(&model, label), "{:?}", model.notes());
        assert_close(&model.predict(&rows).unwrap(), numbers(&rows, "yes"), 1e-6, term);
    }
}

#[test]
fn a_level_with_no_events_leaves_the_others_as_they_would_be() {
    let rows = derived(&simulated(130), "kept", "as.numeric(g != 'c')");
    for (response, family) in [("count", "poisson"), ("yes", "binomial"), ("count", "nb")] {
        let rows = derived(&rows, response, &format!("{response} * kept"));
        let gam = gam(&format!("{response} ~ g + x"), family);
        let (all, rest) = (finite_fit(&gam, &rows), fitted(&gam.weights("kept"), &rows));
        assert!(separated(&all, "g"), "{family}: {:?}", all.notes());
        let at = along(&[0.1, 0.9], "b");
        // The level's coefficient still counts among the unpenalized ones in estimating θ.
        let share = if family == "nb" { 0.02 } else { 1e-4 };
        assert_agree(&predicted(&all, &at), &predicted(&rest, &at), share, family);
    }
}

#[test]
fn a_level_with_no_claims_gets_a_note() {
    let rows = derived(&simulated(130), "claim", "claim * (g != 'c')");
    assert!(separated(&finite_fit(&gam("claim ~ g + x", "tweedie"), &rows), "g"));
}

#[test]
fn a_level_of_one_row_is_fitted_exactly() {
    let rows = simulated(80);
    let first = numbers(&rows, "x")[0];
    let rows = derived(&rows, "g", &format!("ifelse(x == {first:e}, 'lone', g)"));
    let model = finite_fit(&gam("y ~ g + s(x, bs='cr', k=5, by=g)", "gaussian"), &rows);
    assert_close(&model.predict(&rows).unwrap()[..1], &numbers(&rows, "y")[..1], 1e-8, "lone");
}

#[test]
fn there_may_be_more_coefficients_than_rows() {
    let rows = derived(&simulated(25), "y", "sin(6 * x) + 0.1 * noise");
    let model = finite_fit(&gam("y ~ s(x, k=20) + s(z, k=20)", "gaussian"), &rows);
    assert!(model.coefficients().len() == 39 && model.edf() < 15.0);
    assert_close(&curve(&model, &[0.25]), &[1.5f64.sin()], 0.2, "the peak");
}

#[test]
fn collinear_smooths_fit_as_one() {
    let rows = derived(&simulated(80), "twin", "3 - 2 * x");
    let twice = finite_fit(&gam("y ~ s(x, bs='cr') + s(twin, bs='cr')", "gaussian"), &rows);
    assert!(twice.notes().contains(&Note::Overlap("s(twin)".into())));
    assert_same_fit(&twice, &fit("y ~ s(x, bs='cr')", &rows), &rows);
}

#[test]
fn near_ties_count_as_ties() {
    let tied = derived(&simulated(130), "x", "1 + floor(12 * x)");
    let near = derived(&tied, "x", "x + 1e-14 * noise");
    for formula in ["y ~ s(x)", "y ~ s(x, bs='cr')", "y ~ s(x, bs='ss')"] {
        assert_same_fit(&fit(formula, &near), &fit(formula, &tied), &tied);
    }
}

#[test]
fn a_far_outlier_in_x_does_not_break_a_smooth() {
    let rows = derived(&simulated(130), "y", "sin(6 * x) + 0.05 * noise");
    let first = numbers(&rows, "x")[0];
    let rows = derived(&rows, "x", &format!("ifelse(x == {first:e}, 1e5, x)"));
    for formula in ["y ~ s(x)", "y ~ s(x, bs='cr')", "y ~ s(x, bs='ss')"] {
        assert_close(&curve(&fit(formula, &rows), &[0.25]), &[1.5f64.sin()], 0.08, formula);
    }
}

#[test]
fn data_with_no_noise_are_reproduced() {
    for (truth, terms, family) in [
        ("1 + 2 * x", "s(x) + s(z)", "gaussian"),
        ("1 + 2 * x", "s(x, bs='ss')", "gaussian"),
        ("1 + 2 * x", "x + s(id, bs='re')", "gaussian"),
        ("x^3", "s(x, bs='bs')", "gaussian"),
        ("exp(2 * x)", "s(x, bs='cr')", "gamma"),
        ("0 * x", "s(x, bs='cr')", "gaussian"),
        ("3 + 0 * x", "s(x, bs='cr')", "gaussian"),
        ("3 + 0 * x", "s(x, bs='cr')", "poisson"),
        ("3 + 0 * x", "s(x, bs='cr')", "nb"),
        ("3 + 0 * x", "s(x, bs='cr')", "gamma"),
        ("0.5 + 0 * x", "s(x, bs='cr')", "beta"),
    ] {
        let rows = derived(&simulated(110), "y", truth);
        let model = finite_fit(&gam(&format!("y ~ {terms}"), family), &rows);
        let context = format!("{truth} by {terms}, {family}");
        assert_close(&model.predict(&rows).unwrap(), numbers(&rows, "y"), 1e-6, &context);
    }
}

#[test]
fn rounding_error_is_not_taken_for_signal() {
    for basis in ["tp", "cr", "ps"] {
        for (truth, family) in [
            ("3.25 + 0 * x", "gaussian"),
            ("1e6 + 2 * x", "gaussian"),
            ("1 + 2 * x", "gaussian"),
            ("3.25 + 0 * x", "gamma"),
        ] {
            let formula = format!("y ~ s(x, bs='{basis}') + s(z, bs='{basis}')");
            let model = finite_fit(&gam(&formula, family), &derived(&simulated(130), "y", truth));
            let context = format!("{truth} by {basis}, {family}");
            assert_eq!((model.notes(), model.scale()), (&[Note::NoNoise][..], 0.0), "{context}");
            assert_close(&[model.edf()], &[3.0], 0.1, &context);
        }
    }
}

#[test]
fn faint_noise_is_still_noise() {
    let scale = |truth| fit("y ~ s(x, bs='cr')", &derived(&simulated(130), "y", truth)).scale();
    assert_close(
        &[scale("1e9 + x + 1e-4 * noise") * 1e8 / scale("x + noise")],
        &[1.0],
        0.01,
        "the scale",
    );
}

#[test]
fn huge_counts_only_move_the_intercept() {
    let rows = derived(&simulated(100), "huge", "count * 1e13");
    let [usual, huge] = ["count", "huge"].map(|response| {
        let gam = gam(&format!("{response} ~ s(x, bs='cr')"), "quasipoisson");
        predicted(&finite_fit(&gam, &rows), &rows)
    });
    let moved = [huge[0].iter().map(|eta| eta - 1e13f64.ln()).collect(), huge[1].clone()];
    assert_agree(&moved, &usual, 1e-3, "huge counts");
    for family in ["poisson", "nb", "tweedie"] {
        finite_fit(&gam("huge ~ s(x, bs='cr')", family), &rows);
    }
}

#[test]
fn a_row_of_huge_weight_is_fitted_exactly() {
    let rows = simulated(100);
    let first = numbers(&rows, "x")[0];
    let rows = derived(&rows, "prior", &format!("ifelse(x == {first:e}, 1e12, 10^(4 * z - 4))"));
    for (response, family) in [("y", "gaussian"), ("size", "gamma")] {
        let gam = gam(&format!("{response} ~ s(x, bs='cr')"), family).weights("prior");
        let means = finite_fit(&gam, &rows).predict(&rows).unwrap();
        assert_close(&means[..1], &numbers(&rows, response)[..1], 1e-8, family);
    }
}

#[test]
fn one_or_two_rows_are_interpolated() {
    for (count, terms) in [(1, "1"), (1, "x + g"), (2, "x"), (2, "x + z + w"), (2, "s(x)")] {
        let rows = simulated(count);
        let model = finite_fit(&gam(&format!("y ~ {terms}"), "gaussian"), &rows);
        assert_close(&model.predict(&rows).unwrap(), numbers(&rows, "y"), 1e-10, terms);
        assert!(model.notes().contains(&Note::NoResidualFreedom), "{terms}");
    }
}
