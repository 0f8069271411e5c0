use knotwork_core::Table;
use knotwork_inference::{Summary, coefficients, compare, drop1, posterior_draws, vcov};

use crate::{assert_close, assert_ratios, fit, gam, numbers, sample};

#[test]
fn tests_aic_and_variance_components_are_mgcvs() {
    let formula = r#"y ~ s(x, bs="cr") + s(z, bs="cr") + s(w, bs="cr") + g + s(id, bs="re")"#;
    let summary = Summary::new(&fit(formula, "gaussian"));
    let tests = || summary.smooths.iter().map(|smooth| smooth.test);
    assert_ratios(tests().map(|test| test.df), &[6.84911, 1.75873, 1.00014, 11.0], 0.01);
    assert_ratios(
        tests().skip(1).map(|test| test.p_value),
        &[1.27598e-3, 3.87806e-2, 1.51315e-4],
        0.1,
    );
    assert_ratios([summary.terms[0].test.p_value], &[5.29846e-5], 0.01);
    let p_values = summary.coefficients.iter().map(|coefficient| coefficient.p_value);
    assert_ratios(p_values, &[7.91351e-4, 9.84875e-6, 5.31269e-2], 0.01);
    assert_ratios([summary.aic, summary.deviance_explained], &[404.159, 0.715322], 1e-3);
    let own = &summary.variance_components[0];
    assert_ratios([own.sd, own.lower, own.upper], &[0.143472, 0.0795084, 0.258892], 0.01);
    assert!(summary.to_string().lines().all(|line| line.chars().count() <= 100));
}

#[test]
fn odd_fits_give_no_nan() {
    let x = vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let step = vec![0.0, 0.0, 0.0, 1.0, 1.0, 1.0];
    let data =
        Table::new().with("x", &x).unwrap().with("y", &x).unwrap().with("step", step).unwrap();
    let cases = [
        ("y ~ s(x, k=4)", "gaussian"),
        ("step ~ poly(x, 5)", "gaussian"),
        ("step ~ x", "binomial"),
        ("y ~ x", "quasipoisson"),
    ];
    for (formula, family) in cases {
        let summary = Summary::new(&gam(formula, family).fit(&data).unwrap());
        let text = format!("{summary:?} {summary}");
        assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
        assert_eq!(serde_json::to_value(&summary).unwrap()["rows_used"], 6);
    }
}

#[test]
fn multinomial_coefficients_are_log_odds_against_the_first_class() {
    let data = sample(300);
    let classes = data.column("g").unwrap().clone().into_numbers().unwrap_err();
    let size = |class| (0..300).filter(|&row| classes.get(row) == Some(class)).count() as f64;
    let own = &Summary::new(&fit("g ~ 1", "multinomial")).coefficients[1];
    assert_eq!(own.name, "c:(Intercept)");
    let want = [(size("c") / size("a")).ln(), (1.0 / size("c") + 1.0 / size("a")).sqrt()];
    assert_close(&[own.estimate, own.se.unwrap()], &want, 1e-6);
}

#[test]
fn deletions_are_rs_and_keep_the_terms_of_an_interaction() {
    let deletions = drop1(&fit("yes ~ ns(x, 3) + z * g", "binomial"), &sample(300)).unwrap();
    let terms: Vec<_> = deletions.terms.iter().map(|fit| &fit.term).collect();
    assert_eq!(terms, ["<none>", "ns(x, 3)", "z:g"]);
    let table = deletions.to_table().unwrap();
    assert_close(numbers(&table, "aic"), &[313.883223, 409.101361, 312.682346], 1e-7);
    assert_close(&numbers(&table, "lrt")[1..], &[101.2181388, 2.7991235], 1e-6);
    assert!(drop1(&fit("y ~ x", "gaussian"), &sample(301)).is_err());
    assert_eq!(drop1(&fit("y ~ x - 1", "gaussian"), &sample(300)).unwrap().terms.len(), 1);
}

#[test]
fn deletions_keep_to_the_rows_of_the_whole_model() {
    let data = sample(300);
    let gaps = numbers(&data, "w").iter().map(|&w| if w < 0.2 { f64::NAN } else { w });
    let data = data.clone().with("gappy", gaps.collect::<Vec<_>>()).unwrap();
    let complete = data.select((0..300).filter(|&row| numbers(&data, "w")[row] >= 0.2).collect());
    let deletions = drop1(&gam("y ~ x + gappy", "gaussian").fit(&data).unwrap(), &data).unwrap();
    let want = gam("y ~ x", "gaussian").fit(&complete).unwrap().deviance();
    assert_ratios([deletions.terms[2].deviance], &[want], 1e-10);
}

#[test]
fn nested_linear_models_get_rs_f_test() {
    let (small, large) = (fit("y ~ x", "gaussian"), fit("y ~ x + g", "gaussian"));
    let comparison = compare(&[("small", &small), ("large", &large)]).unwrap();
    assert_ratios([comparison.models[1].test.p_value], &[0.015495], 1e-4);
    assert_ratios([comparison.models[0].delta_aic], &[259.8009 - 255.353733], 1e-5);
    assert!(compare(&[("y", &small), ("size", &fit("size ~ x", "gaussian"))]).is_err());
}

#[test]
fn draws_have_the_covariance_of_the_coefficients() {
    for (formula, family) in [("y ~ x + s(id, bs='re')", "gaussian"), ("g ~ y", "multinomial")] {
        let model = fit(formula, family);
        let (want, mut draws) = (vcov(&model).unwrap(), posterior_draws(&model, 4000, 7).unwrap());
        assert_eq!(draws.columns(0, 2), posterior_draws(&model, 2, 7).unwrap().columns(0, 2));
        draws
            .row_iter_mut()
            .zip(coefficients(&model))
            .for_each(|(mut row, (_, mean))| row.add_scalar_mut(-mean));
        let got = knotwork_dense::outer_product(&draws, &draws) / 4000.0;
        let errors = want.diagonal().map(f64::sqrt);
        assert!((got - want).component_div(&(&errors * errors.transpose())).amax() < 0.08);
    }
}
