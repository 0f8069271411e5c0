use knotwork_core::Table;
use knotwork_inference::{Interval, Predict, PredictOptions, PredictType, Summary, coefficients};
use knotwork_model::Model;
use statrs::distribution::{Continuous, ContinuousCDF, DiscreteCDF, Gamma, Normal, Poisson};

use crate::{assert_close, fit, numbers, sample};

pub fn predict(model: &Model, table: &Table<'_>, options: PredictOptions) -> Table<'static> {
    Predict::new(model, options).unwrap().apply(table).unwrap().table
}

pub fn with_errors(kind: PredictType) -> PredictOptions {
    PredictOptions { kind, se: true, ..PredictOptions::default() }
}

pub fn interval(interval: Interval, level: f64) -> PredictOptions {
    PredictOptions { interval: Some(interval), level, ..PredictOptions::default() }
}

fn first_row(table: &Table<'_>) -> Vec<f64> {
    table.columns().iter().map(|column| column.numbers().unwrap()[0]).collect()
}

#[test]
fn a_linear_models_intervals_are_rs() {
    let (model, data) = (fit("y ~ x + g", "gaussian"), sample(300));
    let new = predict(&model, &data, interval(Interval::Prediction, 0.95));
    assert_close(&first_row(&new), &[1.39989592, 0.118338638, 2.68145321], 1e-8);
    let mean = predict(&model, &data, interval(Interval::Confidence, 0.9));
    assert_close(&first_row(&mean), &[1.39989592, 1.24372322, 1.55606863], 1e-8);
}

#[test]
fn residuals_are_rs() {
    let options = PredictOptions { kind: PredictType::Residuals, ..PredictOptions::default() };
    let residuals = predict(&fit("count ~ x + g", "poisson"), &sample(300), options);
    assert_close(&first_row(&residuals)[1..], &[-6.86260165, -2.39435824, -2.08219723], 1e-6);
}

#[test]
fn prediction_intervals_mix_the_family_over_the_fit() {
    // The last point is far enough out for the fit's error to outweigh the family's spread.
    let at = Table::new().with("x", vec![0.3, 0.9, -4.0]).unwrap();
    for (formula, family) in [("count ~ x", "poisson"), ("size ~ x", "gamma")] {
        let model = fit(formula, family);
        let link = predict(&model, &at, with_errors(PredictType::Link));
        let ends = predict(&model, &at, interval(Interval::Prediction, 0.9));
        for row in 0..3 {
            let below = |y: f64| {
                let at = |z: f64| {
                    let mean = (numbers(&link, "fit")[row] + z * numbers(&link, "se")[row]).exp();
                    let shape = 1.0 / model.scale();
                    let chance = match family {
                        _ if y < 0.0 => 0.0,
                        "poisson" => Poisson::new(mean).unwrap().cdf(y as u64),
                        _ => Gamma::new(shape, shape / mean).unwrap().cdf(y),
                    };
                    chance * Normal::standard().pdf(z) / 200.0
                };
                (-1200..=1200).map(|i| at(f64::from(i) / 200.0)).sum::<f64>()
            };
            for (name, chance) in [("lower", 0.05), ("upper", 0.95)] {
                let y = numbers(&ends, name)[row];
                let before = below(if family == "poisson" { y - 1.0 } else { y });
                assert!(
                    before < chance + 1e-4 && chance - 1e-4 < below(y),
                    "{family} {row} {name} {y}"
                );
            }
        }
    }
}

#[test]
fn intervals_stay_within_what_the_family_allows() {
    let data = sample(300);
    let cases = [
        ("cbind(count, 3 * yes + 1) ~ x", "binomial", 1.0),
        ("I(plogis(y)) ~ x", "beta", 1.0),
        ("I(size * yes) ~ x", "tweedie", f64::MAX),
        ("count ~ x", "nb", f64::MAX),
        ("size ~ x", "inverse-gaussian", f64::MAX),
    ];
    for (formula, family, most) in cases {
        let got = predict(
            &fit(formula, family),
            &data.slice(0..20),
            interval(Interval::Prediction, 0.95),
        );
        let [fit, lower, upper] = ["fit", "lower", "upper"].map(|name| numbers(&got, name));
        let holds = |row: usize| [0.0, lower[row], fit[row], upper[row], most].is_sorted();
        assert!((0..20).all(holds), "{family}: {got:?}");
    }
    let refusal =
        Predict::new(&fit("count ~ x", "quasipoisson"), interval(Interval::Prediction, 0.95)).err();
    assert!(refusal.unwrap().is_usage());
}

#[test]
fn terms_and_the_design_give_the_link() {
    let formula = "count ~ ns(z, 3) + g + s(x, by=g, k=5) + s(id, bs='re') + offset(w / 9)";
    let (model, data) = (fit(formula, "poisson"), sample(300));
    let of = |kind| predict(&model, &data, PredictOptions { kind, ..PredictOptions::default() });
    let sum = |table: &Table<'_>, weights: &[f64]| -> Vec<f64> {
        let row = |row| {
            first_row(&table.slice(row..row + 1)).iter().zip(weights).map(|(a, b)| a * b).sum()
        };
        (0..300).map(row).collect()
    };
    let (terms, link) = (of(PredictType::Terms), of(PredictType::Link));
    assert_close(&sum(&terms, &[1.0; 8]), numbers(&link, "fit"), 1e-12);
    assert!(numbers(&terms, "ns(z, 3)").iter().sum::<f64>().abs() < 1e-9);

    let without = |label: &str| {
        let options =
            PredictOptions { exclude: vec![label.into()], ..with_errors(PredictType::Link) };
        numbers(&predict(&model, &data, options), "fit").to_vec()
    };
    let estimates: Vec<f64> = coefficients(&model).into_iter().map(|(_, value)| value).collect();
    assert_close(&sum(&of(PredictType::Design), &estimates), &without("offset"), 1e-12);
    assert_close(&sum(&terms, &[1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 1.0, 1.0]), &without("s(x)"), 1e-12);
}

#[test]
fn two_classes_predict_as_the_binomial_does() {
    let (data, options) =
        (sample(300), PredictOptions { se: true, ..interval(Interval::Confidence, 0.95) });
    let classes = predict(&fit("factor(yes) ~ x + z", "multinomial"), &data, options.clone());
    let binary = predict(&fit("yes ~ x + z", "binomial"), &data, options);
    for (own, other) in [("p_1", "fit"), ("se_1", "se"), ("lower_1", "lower"), ("upper_1", "upper")]
    {
        assert_close(numbers(&classes, own), numbers(&binary, other), 1e-6);
    }
}

#[test]
fn a_missing_input_gives_missing_results() {
    let at = Table::new().with("x", vec![f64::NAN, 7.0]).unwrap();
    let model = fit("count ~ s(x, k=5)", "poisson");
    for options in [with_errors(PredictType::Terms), interval(Interval::Prediction, 0.95)] {
        let predicted = Predict::new(&model, options).unwrap().apply(&at).unwrap();
        assert!(predicted.table.columns().iter().all(|c| c.is_missing(0) && !c.is_missing(1)));
        assert_eq!(predicted.rows_outside, 1);
    }
}

#[test]
fn a_new_groups_interval_holds_the_variance_between_groups() {
    let model = fit("y ~ s(x) + s(id, bs='re')", "gaussian");
    let at = Table::new().with("x", vec![0.5]).unwrap().with("id", vec!["new"]).unwrap();
    let width = |kind| {
        let ends = first_row(&predict(&model, &at, interval(kind, 0.95)));
        ends[2] - ends[1]
    };
    let se = first_row(&predict(&model, &at, with_errors(PredictType::Link)))[1];
    let between = Summary::new(&model).variance_components[0].sd.unwrap();
    let want = (se * se + between * between + model.scale()).sqrt() / se;
    assert_close(&[width(Interval::Prediction) / width(Interval::Confidence)], &[want], 1e-10);
}
