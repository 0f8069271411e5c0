use knotwork_core::Source;
use knotwork_inference::{
    Condition, Filtered, Folds, Interval, ScoreOptions, cross_validate, score,
};

use crate::predictions::{interval, predict};
use crate::{InParts, assert_ratios, fit, gam, numbers, sample};

#[test]
fn the_training_rows_score_as_they_were_fitted() {
    let cases =
        [("count ~ s(x) + offset(w)", "poisson"), ("g ~ y", "multinomial"), ("y ~ x", "gaussian")];
    for (formula, family) in cases {
        let model = gam(formula, family).weights("z").fit(&sample(300)).unwrap();
        let options = ScoreOptions { by: Some("yes".into()), ..ScoreOptions::default() };
        let got = score(&model, &InParts(sample(300)), &options).unwrap();
        let want = [model.deviance(), model.record().statistics.null_deviance];
        assert_ratios([got.overall.deviance, got.overall.null_deviance], &want, 1e-6);
        assert_eq!(got.groups[1].label, "1");
        assert_eq!(
            got.groups[1].measures.rows as f64,
            numbers(&sample(300), "yes").iter().sum::<f64>()
        );
    }
}

#[test]
fn coverage_counts_the_rows_inside_their_intervals() {
    let new = sample(400);
    for (response, family) in [("y", "gaussian"), ("count", "poisson"), ("size", "gamma")] {
        let model = fit(&format!("{response} ~ s(x)"), family);
        let ends = predict(&model, &new, interval(Interval::Prediction, 0.8));
        let is_inside = |&row: &usize| {
            let values =
                [numbers(&ends, "lower"), numbers(&new, response), numbers(&ends, "upper")];
            values.map(|column| column[row]).is_sorted()
        };
        let got = score(&model, &new, &ScoreOptions { level: 0.8, by: None }).unwrap();
        assert_eq!(got.overall.coverage, Some((0..400).filter(is_inside).count() as f64 / 400.0));
    }
}

#[test]
fn leaving_one_out_gives_the_press_statistic() {
    let (data, line) = (sample(80), gam("y ~ x", "gaussian"));
    let fitted = line.fit(&data).unwrap().predict(&data).unwrap();
    let (x, y) = (numbers(&data, "x"), numbers(&data, "y"));
    let mean = x.iter().sum::<f64>() / 80.0;
    let squares: f64 = x.iter().map(|x| (x - mean).powi(2)).sum();
    let leverage = |row: usize| 1.0 / 80.0 + (x[row] - mean).powi(2) / squares;
    let press = (0..80).map(|row| ((y[row] - fitted[row]) / (1.0 - leverage(row))).powi(2)).sum();
    for blocked in [false, true] {
        let got =
            cross_validate(&line, &InParts(sample(80)), Folds { count: 80, blocked, seed: 1 })
                .unwrap();
        assert_ratios([got.overall.deviance], &[press], 1e-9);
    }
}

#[test]
fn a_level_that_one_fold_alone_has_is_left_out() {
    let rare = (0..300).map(|row| if row == 5 { "rare" } else { ["p", "q"][row % 2] });
    let data = sample(300).with("kind", rare.collect::<Vec<_>>()).unwrap();
    for (formula, family) in [("y ~ x + kind", "gaussian"), ("kind ~ x", "multinomial")] {
        let got = cross_validate(&gam(formula, family), &data, Folds::default()).unwrap();
        assert_eq!((got.overall.rows, got.groups.len()), (299, 5));
        assert!(got.notes.iter().any(|note| note.contains("1 of the rows are not scored")));
    }
}

#[test]
fn a_condition_keeps_rows_and_their_places() {
    let data = knotwork_core::Table::new().with("x", vec![1.0, f64::NAN, 5.0, 7.0]).unwrap();
    let filter = |text| Filtered::new(&data, Condition::parse(text).unwrap());
    let filtered = filter("!(x < 2)").unwrap();
    let part = filtered.part(0).unwrap();
    assert_eq!((numbers(&part, "x"), part.place(0).as_str()), (&[5.0, 7.0][..], "row 3"));
    assert!(
        ["x + 1", "q > 0"].iter().all(|text| filter(text).is_err_and(|error| error.is_usage()))
    );
}
