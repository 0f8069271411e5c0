//! Agreement with mgcv, whose answers mgcv.R writes.

use knotwork_additive::Method;

use crate::data::{file, numbers, simulated};
use crate::fitting::{assert_agree, assert_close, fitted, gam, predicted};

fn compare(chosen: impl Fn(&[&str]) -> bool) {
    let lines = include_str!("mgcv.tsv").lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let cases: Vec<_> = lines.filter(|cells| chosen(cells)).collect();
    assert!(!cases.is_empty());
    for cells in cases {
        let [data, formula, family, method, option, ref answers @ ..] = cells[..] else {
            panic!("a short line")
        };
        let rows = match data {
            "simulated" => simulated(200),
            "co2" => {
                let all = file(data);
                let known = (0..all.rows()).filter(|&row| !numbers(&all, "co2")[row].is_nan());
                all.select(known.collect())
            }
            _ => file(data).select((0..20_190).step_by(10).collect()),
        };
        let method = match method {
            "reml" => Method::Reml,
            "ml" => Method::Ml,
            _ => Method::Gcv,
        };
        let gam = gam(formula, family).method(method).select(option == "select");
        let model = fitted(&if option == "weights" { gam.weights("w") } else { gam }, &rows);

        let context = cells[..5].join(" ");
        let answers: Vec<f64> = answers.iter().map(|cell| cell.parse().unwrap()).collect();
        assert_close(&[model.edf()], &answers[..1], 0.01, &context);
        assert_close(&[model.deviance() / answers[1]], &[1.0], 2e-4, &context);
        let at = rows.select((0..4).map(|i| i * (rows.rows() / 4)).collect());
        let expected = [answers[2..6].to_vec(), answers[6..].iter().map(|se| se * se).collect()];
        assert_agree(&predicted(&model, &at), &expected, 0.005, &context);
    }
}

#[test]
fn every_kind_of_term() {
    compare(|case| matches!(case, ["simulated", _, "gaussian", "reml", "", ..]));
}

#[test]
fn every_family() {
    compare(
        |case| matches!(case, ["simulated", _, family, "reml", "", ..] if *family != "gaussian"),
    );
}

#[test]
fn other_criteria_weights_and_selection() {
    compare(|case| case[3] != "reml" || !case[4].is_empty());
}

#[test]
fn real_data() {
    compare(|case| case[0] != "simulated");
}
