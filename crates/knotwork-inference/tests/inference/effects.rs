use knotwork_core::{Kind, Table};
use knotwork_inference::{Effect, EffectOptions, FittedRows, PredictType, Summary};
use knotwork_model::Model;

use crate::predictions::{predict, with_errors};
use crate::{assert_close, assert_ratios, fit, gam, numbers, sample};

fn effect(model: &Model, label: &str, at: &Table<'_>, options: EffectOptions) -> Table<'static> {
    Effect::new(model, label, options).unwrap().at(at).unwrap().table
}

fn points(shift: f64) -> Table<'static> {
    let x = [0.113, 0.437, 0.871].map(|x| x + shift).to_vec();
    let table = Table::new().with("x", x).unwrap().with("z", vec![0.3, 0.5, 0.6]).unwrap();
    table.with("g", vec!["a", "b", "c"]).unwrap()
}

#[test]
fn derivatives_match_differences() {
    let terms =
        ["s(x)", "s(log(x + 1))", "ns(x, 4):g", "te(x, z)", "s(x, z)", "s(z, by=x)", "x:I(x^2)"];
    for term in terms {
        let model = fit(&format!("y ~ {term}"), "gaussian");
        let of = |derivative, shift| {
            let options =
                EffectOptions { derivative, along: Some("x".into()), ..EffectOptions::default() };
            numbers(&effect(&model, &model.terms()[1].label, &points(shift), options), "fit")
                .to_vec()
        };
        for order in 1..=2 {
            let (above, below) = (of(order - 1, 1e-5), of(order - 1, -1e-5));
            let want: Vec<_> = above.iter().zip(below).map(|(a, b)| (a - b) / 2e-5).collect();
            assert_close(&of(order, 0.0), &want, 1e-5);
        }
    }
}

#[test]
fn a_reference_gives_the_smooth_that_is_pinned_there() {
    let options =
        EffectOptions { reference: vec![("x".into(), "0.31".into())], ..Default::default() };
    let got = effect(&fit("y ~ s(x, bs='cr')", "gaussian"), "s(x)", &points(0.0), options);
    let pinned = fit("y ~ s(x, bs='cr', pc=0.31)", "gaussian");
    let want = effect(&pinned, "s(x)", &points(0.0), EffectOptions::default());
    for name in ["fit", "se"] {
        assert_close(numbers(&got, name), numbers(&want, name), 1e-4);
    }
}

#[test]
fn an_odds_ratio_between_levels_is_the_coefficients() {
    let model = fit("yes ~ x + g", "binomial");
    let options = EffectOptions {
        reference: vec![("g".into(), "a".into())],
        exp: true,
        ..Default::default()
    };
    let got = Effect::new(&model, "g", options).unwrap().on_grid().unwrap();
    let (estimate, se) =
        (model.coefficients()[2], (model.scale() * model.inverse().get(2, 2)).sqrt());
    assert_close(&numbers(&got, "fit")[..2], &[1.0, estimate.exp()], 1e-12);
    assert_close(&numbers(&got, "upper")[..2], &[1.0, (estimate + 1.959963985 * se).exp()], 1e-8);
}

#[test]
fn effects_are_the_terms_of_a_prediction() {
    let data = sample(1000);
    let many = numbers(&data, "chance").iter().map(|u| format!("{:.0}", 400.0 * u));
    let data = data.clone().with("many", many.collect::<Vec<_>>()).unwrap();
    let model = gam("y ~ s(x) + poly(z, 2) + s(many, bs='re')", "gaussian").fit(&data).unwrap();
    let terms = predict(&model, &data, with_errors(PredictType::Terms));
    for term in &model.terms()[1..] {
        let got = effect(&model, &term.label, &data, EffectOptions::default());
        assert_close(numbers(&got, "fit"), numbers(&terms, &term.label), 1e-10);
        assert_close(numbers(&got, "se"), numbers(&terms, &format!("se_{}", term.label)), 1e-10);
    }
    for label in ["s(x)", "s(many)"] {
        let index = model.find_term(label).unwrap();
        let alone = knotwork_model::Predictor::new(&model, |other| other == index, false);
        let variances = alone.with_variances().predict(&data).unwrap().variances;
        let want: Vec<_> = variances.into_iter().map(f64::sqrt).collect();
        assert_close(numbers(&terms, &format!("se_{label}")), &want, 1e-8);
    }
}

#[test]
fn a_levels_curve_needs_no_by_column() {
    let model = fit("y ~ g + s(x, by=g, k=6)", "gaussian");
    let at = Table::new().with("x", vec![0.2, 0.7]).unwrap();
    let [a, b] =
        ["s(x):ga", "s(x):gb"].map(|label| effect(&model, label, &at, EffectOptions::default()));
    let options = EffectOptions { minus: Some("s(x):gb".into()), ..EffectOptions::default() };
    let want = [0, 1].map(|row| numbers(&a, "fit")[row] - numbers(&b, "fit")[row]);
    assert_close(numbers(&effect(&model, "s(x):ga", &at, options), "fit"), &want, 1e-12);
}

#[test]
fn grids_are_in_the_columns_that_users_know() {
    let model =
        fit("y ~ s(day, k=5) + s(log(z), k=5) + w + I(w^2) + factor(yes) + I(x < 0.5)", "gaussian");
    let grid =
        |label| Effect::new(&model, label, EffectOptions::default()).unwrap().on_grid().unwrap();
    assert_eq!(grid("s(day)").columns()[0].kind(), Kind::Date);
    let cases = [
        ("s(log(z))", "z", 200),
        ("I(w^2)", "w", 200),
        ("factor(yes)", "yes", 2),
        ("I(x < 0.5)", "I(x < 0.5)", 2),
    ];
    for (label, column, rows) in cases {
        assert_eq!((grid(label).names()[0].as_str(), grid(label).rows()), (column, rows));
    }
    let largest = numbers(&sample(300), "z").iter().copied().fold(0.0, f64::max);
    assert_ratios([numbers(&grid("s(log(z))"), "z")[199]], &[largest], 1e-11);
}

#[test]
fn a_simultaneous_band_lies_between_the_pointwise_one_and_scheffes() {
    let model = fit("yes ~ z + poly(x, 3)", "binomial");
    let multiple = |label| {
        let options = EffectOptions { simultaneous: true, ..EffectOptions::default() };
        let band = effect(&model, label, &points(0.0), options);
        (numbers(&band, "upper")[0] - numbers(&band, "fit")[0]) / numbers(&band, "se")[0]
    };
    assert_ratios([multiple("z")], &[1.96], 0.02);
    assert!((2.5..7.815f64.sqrt()).contains(&multiple("poly(x, 3)")));
}

#[test]
fn partial_residuals_are_the_effect_plus_the_residual() {
    let (model, data) = (fit("y ~ s(x) + z", "gaussian"), sample(300));
    let rows = FittedRows::new(&model, &data, 50).unwrap();
    let (partial, fitted) = (rows.partial_residuals("s(x)").unwrap(), rows.table().unwrap());
    let curve = effect(&model, "s(x)", &partial, EffectOptions::default());
    let want = (0..50).map(|row| numbers(&curve, "fit")[row] + numbers(&fitted, "residual")[row]);
    assert_close(numbers(&partial, "partial"), &want.collect::<Vec<_>>(), 1e-12);
    let responses =
        numbers(&fitted, "row").iter().map(|&row| numbers(&data, "y")[row as usize - 1]);
    assert_close(numbers(&fitted, "response"), &responses.collect::<Vec<_>>(), 1e-12);
}

#[test]
fn options_that_do_not_suit_the_term_are_refused() {
    let (model, usual) = (fit("y ~ x + g", "gaussian"), EffectOptions::default);
    let reference = |name: &str, value: &str| vec![(name.to_owned(), value.to_owned())];
    let cases = [
        ("g", EffectOptions { derivative: 1, ..usual() }, "no numeric input"),
        ("x", EffectOptions { derivative: 99, ..usual() }, "limit"),
        ("x", EffectOptions { points: Some(usize::MAX), ..usual() }, "limit"),
        ("x", EffectOptions { level: 95.0, ..usual() }, "0.95"),
        ("x", EffectOptions { reference: reference("z", "1"), ..usual() }, "names no input"),
        ("x", EffectOptions { reference: reference("x", "one"), ..usual() }, "x=one"),
        ("g", EffectOptions { reference: reference("g", "d"), ..usual() }, "not a level"),
    ];
    for (label, options, words) in cases {
        let error =
            Effect::new(&model, label, options).and_then(|effect| effect.on_grid()).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_banded_smoothing_spline_has_the_bands_and_test_of_a_dense_smooth() {
    let [banded, dense] = ["ss'", "cr', k=40"].map(|basis| {
        let model = gam(&format!("y ~ s(x, bs='{basis})"), "gaussian").fit(&sample(400)).unwrap();
        let options = EffectOptions { simultaneous: true, ..EffectOptions::default() };
        let (band, test) =
            (effect(&model, "s(x)", &points(0.0), options), Summary::new(&model).smooths[0].test);
        let reach = numbers(&band, "upper")[1] - numbers(&band, "fit")[1];
        [
            numbers(&band, "fit")[1],
            numbers(&band, "se")[1],
            reach,
            test.statistic.unwrap() * test.df,
        ]
    });
    assert_ratios(banded, &dense, 0.03);
}
