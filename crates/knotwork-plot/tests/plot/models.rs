//! Pictures of fitted models.

use std::f64::consts::TAU;

use knotwork_additive::Gam;
use knotwork_core::{Column, Table};
use knotwork_model::Model;
use knotwork_plot::{PlotError, diagnostics, effects, render, report};
use roxmltree::Document;

use crate::picture::{Axes, elements, number, texts, wave};

pub fn fit(formula: &str, data: &Table<'_>) -> Model {
    Gam::formula(formula).unwrap().fit(data).unwrap()
}

fn numbers<'t>(data: &'t Table<'_>, name: &str) -> &'t [f64] {
    data.column(name).unwrap().numbers().unwrap()
}

fn has_all(svg: &str, labels: &[&str]) -> bool {
    let texts = texts(svg);
    labels.iter().all(|label| texts.iter().any(|text| text == label))
}

#[test]
fn a_smooth_shows_the_true_curve_among_the_centred_responses() {
    let data = wave(200);
    let svg = effects(&fit("y ~ s(x, bs='cr')", &data), Some(&data)).unwrap().to_svg();
    let svg = Document::parse(&svg).unwrap();
    let (axes, y) = (Axes::read(&svg), numbers(&data, "y"));
    let mean = y.iter().sum::<f64>() / 200.0;
    assert!(
        axes.blue_lines(&svg)[0].iter().all(|(x, fit)| (fit + mean - (TAU * x).sin()).abs() < 0.06)
    );
    assert_eq!(elements(&svg, "polygon").count(), 1);

    // With one term, a partial residual is the response less the intercept.
    let dots = axes.dots(&svg);
    assert_eq!(dots.len(), 200);
    assert!(dots.iter().zip(y).all(|(dot, y)| (dot.1 + mean - y).abs() < 0.005));
}

#[test]
fn yes_or_no_is_shown_as_group_means_around_the_true_log_odds() {
    let data = wave(4000);
    let family = knotwork_family::by_name("binomial", None).unwrap();
    let gam = Gam::formula("I(z < 1 / (1 + exp(2 - 4 * x))) ~ x").unwrap().shared_family(family);
    let svg = effects(&gam.fit(&data).unwrap(), Some(&data)).unwrap().to_svg();
    let svg = Document::parse(&svg).unwrap();
    let dots = Axes::read(&svg).dots(&svg);
    assert_eq!(dots.len(), 40);
    // The mean of 100 working residuals has a standard error of 0.2 to 0.3.
    assert!(dots.iter().all(|(x, mean)| (mean - (4.0 * x - 2.0)).abs() < 1.0));
}

#[test]
fn many_rows_are_thinned_and_the_caption_says_so() {
    let data = wave(25_000);
    let svg = effects(&fit("y ~ x", &data), Some(&data)).unwrap().to_svg();
    assert!((2400..2600).contains(&svg.matches("<circle").count()));
    assert!(texts(&svg).join(" ").contains("a sample of the 25,000 rows"));
}

#[test]
fn a_surface_is_blank_far_from_the_data() {
    let data = wave(400);
    let below_diagonal = |&row: &usize| numbers(&data, "z")[row] < numbers(&data, "x")[row];
    let data = data.select((0..400).filter(below_diagonal).collect());
    let model = fit("y ~ te(x, z, k=3)", &data);
    let highest_above_diagonal = |svg: String| {
        let svg = Document::parse(&svg).unwrap();
        let axes = Axes::read(&svg);
        let cells = elements(&svg, "rect")
            .skip(1)
            .map(|cell| axes.point(number(cell, "x"), number(cell, "y")));
        cells.map(|(x, z)| z - x).fold(0.0, f64::max)
    };
    assert!(
        (0.1..0.2)
            .contains(&highest_above_diagonal(effects(&model, Some(&data)).unwrap().to_svg()))
    );
    assert!(highest_above_diagonal(effects(&model, None).unwrap().to_svg()) > 0.8);
}

#[test]
fn every_kind_of_term_gets_its_panels() {
    let data = wave(240);
    let days = numbers(&data, "w").iter().map(|w| (3650.0 * w).round()).collect();
    let ids: Vec<String> = (0..240).map(|row| format!("id{}", row / 12)).collect();
    let data = data.with("day", Column::Dates(days)).unwrap().with("id", ids).unwrap();
    let sizes: Vec<f64> = numbers(&data, "x").iter().map(|x| 10f64.powf(5.0 * x - 1.0)).collect();
    let data = data.with("size", sizes).unwrap();
    let cases: [(&str, &[&str]); 8] = [
        ("log(size)", &["size", "1", "10", "100", "1000"]),
        ("g * x", &["g", "g:x", "a", "b", "c"]),
        ("g + s(x, by=g, k=4)", &["s(x):ga", "s(x):gb", "s(x):gc"]),
        ("s(x, by=z, k=4)", &["Effect per unit of z"]),
        ("s(id, bs='re')", &["s(id)", "Rank among 20 levels"]),
        ("s(x, g, bs='fs', k=4)", &["s(x,g)", "a", "b", "c"]),
        ("s(day, k=4)", &["day", "1974", "1978"]),
        ("x:z:w", &["x", "z"]),
    ];
    for (terms, labels) in cases {
        let svg = effects(&fit(&format!("y ~ {terms}"), &data), Some(&data)).unwrap().to_svg();
        assert!(has_all(&svg, labels), "{terms}: {:?}", texts(&svg));
    }
}

#[test]
fn classes_share_a_curves_panel_and_each_has_a_factors() {
    let data = wave(150);
    let sides: Vec<bool> = numbers(&data, "w").iter().map(|&w| w < 0.5).collect();
    let data = data.with("side", sides).unwrap();
    let family = knotwork_family::by_name("multinomial", None).unwrap();
    let model = Gam::formula("g ~ x + side").unwrap().shared_family(family).fit(&data).unwrap();
    let svg = effects(&model, Some(&data)).unwrap().to_svg();
    assert!(
        has_all(&svg, &["a", "b", "c", "side, class a", "side, class c", "TRUE"]),
        "{:?}",
        texts(&svg)
    );
    assert!(has_all(
        &diagnostics(&model, &data).unwrap().to_svg(),
        &["Probability of the true class"]
    ));
}

#[test]
fn only_measurements_get_a_quantile_plot() {
    let data = wave(100);
    let has_quantiles = |formula, family| {
        let family = knotwork_family::by_name(family, None).unwrap();
        let model = Gam::formula(formula).unwrap().shared_family(family).fit(&data).unwrap();
        has_all(&diagnostics(&model, &data).unwrap().to_svg(), &["Normal quantile plot"])
    };
    assert!(has_quantiles("y ~ x", "gaussian"));
    assert!(!has_quantiles("I(z < 0.5) ~ x", "binomial"));
}

#[test]
fn a_report_gives_the_checks_advice_and_needs_no_other_file() {
    let data = wave(200);
    let page = report(&fit("y ~ s(x, k=3)", &data), Some(&data)).unwrap();
    assert!(page[page.find("<h2>Checks").unwrap()..].contains("<li>"));
    assert_eq!(page.matches("<svg").count(), 2);
    assert!(
        ["src=", "href=", "url(", "@import", "<script"].iter().all(|link| !page.contains(link))
    );
}

#[test]
fn the_extension_chooses_the_format() {
    let data = wave(30);
    let (line, constant) = (fit("y ~ x", &data), fit("y ~ 1", &data));
    assert!(render(&line, None, "SVG").unwrap().starts_with(b"<svg"));
    assert!(render(&line, None, "png").unwrap().starts_with(b"\x89PNG"));
    assert!(render(&constant, Some(&data), ".html").unwrap().starts_with(b"<!DOCTYPE html>"));
    assert!(matches!(render(&constant, None, "svg"), Err(PlotError::NoTerms)));
    assert!(render(&line, None, "pdf").is_err_and(|error| error.is_usage()));
}
