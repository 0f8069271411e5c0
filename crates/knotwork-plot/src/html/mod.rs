//! The report: one page that needs no other file, script or network.

mod checks;
mod elements;
mod numbers;
mod summary;

use knotwork_core::Source;
use knotwork_inference::{CheckOptions, check};
use knotwork_model::Model;

use crate::{Figure, PlotError, diagnostics, effects, sample};
use elements::element;
pub(crate) use numbers::{count, decimal, estimate};
pub use summary::summary_html;

/// One self-contained HTML page: the summary, the effects and, given data, the checks.
pub fn report(model: &Model, data: Option<&dyn Source>) -> Result<String, PlotError> {
    let figure = |figure: Figure| format!("<figure>\n{}</figure>\n", figure.to_svg());
    let rows = data.map(|data| sample::draw(model, data)).transpose()?;
    let effects = match effects::figure(model, rows.as_ref()) {
        Err(PlotError::NoTerms) => element("p", "The model has no term but the intercept."),
        effects => figure(effects?),
    };
    let checks = match data.zip(rows) {
        Some((data, rows)) => {
            let checked = check(model, data, &CheckOptions::default())?;
            let residuals = diagnostics::figure(model, &rows, &checked.autocorrelation)?;
            checks::verdicts(&checked) + &figure(residuals) + &checks::tables(&checked)
        }
        None => {
            element("p", "Checks need data: make the report again with the rows that were fitted.")
        }
    };
    Ok(format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         {title}\n<style>\n{style}</style>\n</head>\n<body class=\"knotwork\">\n\
         <h1>Model report</h1>\n{summary}<h2>Effects</h2>\n{effects}<h2>Checks</h2>\n{checks}\n\
         </body>\n</html>\n",
        title = element("title", summary::on_one_line(model.formula())),
        style = include_str!("page.css"),
        summary = summary_html(model),
    ))
}
