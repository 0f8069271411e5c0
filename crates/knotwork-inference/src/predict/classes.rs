//! Predictions of a multinomial model.

use knotwork_core::{Column, Labels, Table};
use knotwork_family::Logit;
use knotwork_model::Prediction;

use super::{Predict, PredictType, ends};
use crate::error::Result;
use crate::frames::append;
use crate::scales::{Outcome, dot};

/// The index of the largest value, unless they are missing.
pub(crate) fn likeliest(values: &[f64]) -> Option<usize> {
    let known = (0..values.len()).rev().filter(|&index| !values[index].is_nan());
    known.max_by(|&a, &b| values[a].total_cmp(&values[b]))
}

/// wᵀVw, for V's lower triangle row by row.
fn variance(weights: &[f64], triangle: &[f64]) -> f64 {
    let pairs = (0..weights.len()).flat_map(|a| (0..=a).map(move |b| (a, b)));
    let term = |((a, b), entry): ((usize, usize), &f64)| {
        weights[a] * weights[b] * entry * if a == b { 1.0 } else { 2.0 }
    };
    pairs.zip(triangle).map(term).sum::<f64>().abs()
}

/// A class's log odds against all the others, and its gradient in the linear predictors.
fn log_odds(outcomes: &[Outcome<'_>], class: usize, predictors: &[f64]) -> (f64, Vec<f64>) {
    let others = || outcomes.iter().enumerate().filter(|(other, _)| *other != class);
    let values: Vec<f64> = others().map(|(_, other)| dot(&other.loadings, predictors)).collect();
    let top = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let total: f64 = values.iter().map(|value| (value - top).exp()).sum();
    let mut gradient = outcomes[class].loadings.clone();
    for ((_, other), value) in others().zip(&values) {
        let share = (value - top).exp() / total;
        gradient.iter_mut().zip(&other.loadings).for_each(|(own, other)| *own -= share * other);
    }
    (dot(&outcomes[class].loadings, predictors) - top - total.ln(), gradient)
}

pub(super) fn table(predict: &Predict<'_>, prediction: &Prediction) -> Result<Table<'static>> {
    let (model, outcomes) = (predict.model, Outcome::all(predict.model));
    let (classes, m) = (model.classes().unwrap_or_default(), model.family().predictors());
    let is_response = predict.options.kind == PredictType::Response;
    let rows = || prediction.predictors.chunks_exact(m);
    let values: Vec<f64> = match is_response {
        true => prediction.clone().into_means(model.family()),
        false => rows().flat_map(|eta| outcomes.iter().map(|o| dot(&o.loadings, eta))).collect(),
    };
    let code = |row: &[f64]| likeliest(row).map_or(Labels::MISSING, |class| class as u32);
    let codes = values.chunks_exact(classes.len()).map(code).collect();
    let labels = Column::Labels(Labels { codes, levels: classes.into(), ordered: true });
    let mut table = Table::new().with("class", labels)?;

    let mut results: Vec<Vec<[f64; 4]>> = Vec::new();
    for class in 0..classes.len() {
        let mut triangles = prediction.variances.chunks_exact(m * (m + 1) / 2);
        let result = |(eta, &fit): (&[f64], &f64)| {
            let Some(triangle) = triangles.next() else { return [fit; 4] };
            let (centre, gradient) = match is_response {
                true => log_odds(&outcomes, class, eta),
                false => (fit, outcomes[class].loadings.clone()),
            };
            let error = variance(&gradient, triangle).sqrt();
            let margin = predict.multiple.unwrap_or(0.0) * error;
            let [lower, upper] = ends(is_response.then_some(&Logit), centre, margin);
            [fit, if is_response { error * fit * (1.0 - fit) } else { error }, lower, upper]
        };
        results.push(
            rows().zip(values.iter().skip(class).step_by(classes.len())).map(result).collect(),
        );
    }
    for (which, prefix) in predict.quantities(if is_response { "p" } else { "fit" }) {
        for (class, rows) in classes.iter().zip(&results) {
            let column: Vec<f64> = rows.iter().map(|row| row[which]).collect();
            table = append(table, &format!("{prefix}_{class}"), column)?;
        }
    }
    Ok(table)
}
