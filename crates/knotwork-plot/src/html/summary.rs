//! A model's summary as HTML.

use knotwork_inference::Summary;
use knotwork_model::Model;

use super::elements::{element, facts, notes, table};
use super::numbers::{as_precise_as, count, decimal, estimate, p_value};

/// The summary as a fragment of HTML, for a notebook or another page. Its styles reach nothing
/// outside it, and it takes the colours of its surroundings.
pub fn summary_html(model: &Model) -> String {
    let summary = Summary::new(model);
    format!(
        "<div class=\"knotwork\">\n<style>\n{}</style>\n<p class=\"formula\">{}</p>\n{}{}{}</div>\n",
        include_str!("summary.css"),
        element("code", on_one_line(&summary.formula)),
        overview(&summary),
        notes(&summary.notes),
        tables(&summary),
    )
}

pub(super) fn on_one_line(formula: &str) -> String {
    formula.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}

fn overview(summary: &Summary) -> String {
    let mut rows = count(summary.rows_used);
    if summary.rows_dropped > 0 {
        rows += &format!(" ({} dropped)", count(summary.rows_dropped));
    }
    let is_penalized = summary.smooths.iter().any(|smooth| !smooth.lambda.is_empty());
    // A share just short of the whole gets the digits that show it.
    let places = |share: f64| if (0.9995..0.999995).contains(&share) { 3 } else { 1 };
    let percent = |share: f64| decimal(100.0 * share, places(share)) + "%";
    let overall = [
        ("Family", Some(format!("{}, {} link", summary.family, summary.link))),
        ("Rows", Some(rows)),
        ("Smoothness", is_penalized.then(|| summary.method.to_uppercase())),
        ("Total edf", Some(decimal(summary.edf, 2))),
        ("Deviance", Some(estimate(summary.deviance))),
        ("Explained", summary.deviance_explained.map(percent)),
        ("Scale", summary.scale_estimated.then(|| estimate(summary.scale))),
        ("Log-likelihood", summary.log_likelihood.map(|value| decimal(value, 2))),
        ("AIC", summary.aic.map(|value| decimal(value, 2))),
    ];
    let known = overall.into_iter().filter_map(|(name, value)| Some((name, value?)));
    facts(
        known.chain(summary.family_parameters.iter().map(|own| (own.name, estimate(own.estimate)))),
    )
}

fn tables(summary: &Summary) -> String {
    let (single, joint) = if summary.scale_estimated { ("t", "F") } else { ("z", "χ²") };
    let coefficients = summary.coefficients.iter().map(|row| {
        let (value, se) = (as_precise_as(row.estimate, row.se), estimate(row.se));
        [row.name.clone(), value, se, decimal(row.statistic, 2), p_value(row.p_value)]
    });
    let terms = summary.terms.iter().map(|row| {
        let (df, statistic) = (decimal(row.test.df, 0), decimal(row.test.statistic, 2));
        [row.label.clone(), df, statistic, p_value(row.test.p_value)]
    });
    let smooths = summary.smooths.iter().map(|row| {
        let [edf, df, statistic] =
            [Some(row.edf), Some(row.test.df), row.test.statistic].map(|v| decimal(v, 2));
        [
            row.label.clone(),
            row.bases.join(", "),
            count(row.k),
            edf,
            df,
            statistic,
            p_value(row.test.p_value),
        ]
    });
    let components = summary
        .variance_components
        .iter()
        .map(|row| [row.label.clone(), estimate(row.sd), estimate(row.lower), estimate(row.upper)]);
    [
        table(["Coefficient", "Estimate", "Std. error", single, "p-value"], coefficients),
        table(["Term", "df", joint, "p-value"], terms),
        table(["Smooth", "Basis", "k", "edf", "Test df", joint, "p-value"], smooths),
        table(["Random effect", "Std. dev.", "Lower 95%", "Upper 95%"], components),
    ]
    .concat()
}
