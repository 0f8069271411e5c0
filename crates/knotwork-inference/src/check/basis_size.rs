//! Pattern that a smooth's basis may be too small to follow (Wood 2017, section 5.9).

use knotwork_model::Model;
use knotwork_model::anatomy::Term;
use serde::Serialize;

use super::Verdict;
use crate::sample::{Sampled, rows_of};
use crate::scales::{finite, indices};
use crate::tails::Divisor;

/// Below this p-value the residuals are taken to hold a pattern. Models have several smooths.
const SIGNIFICANT: f64 = 0.01;
/// A smooth that uses more than this share of its coefficients is held back by their number.
const NEARLY_ALL: f64 = 0.8;
const FEWEST_ROWS: usize = 5;

/// Whether one smooth's basis is large enough.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BasisCheck {
    /// The term.
    pub label: String,
    /// The number of its coefficients, which its edf cannot exceed.
    pub size: usize,
    /// Its effective degrees of freedom.
    pub edf: f64,
    /// The residual variance from differences of neighbours, over the plain one. Pattern puts it below 1.
    pub k_index: Option<f64>,
    /// The chance of so low an index if the residuals were shuffled.
    pub p_value: Option<f64>,
    /// What to do.
    #[serde(flatten)]
    pub verdict: Verdict,
}

/// Orders rows so that neighbours are close in all the inputs, by halving along each in turn.
fn arrange(rows: &mut [&Sampled], inputs: &[usize], depth: usize) {
    let input = inputs[depth % inputs.len()];
    rows.sort_by(|a, b| a.inputs[input].total_cmp(&b.inputs[input]));
    if inputs.len() > 1 && rows.len() > 2 {
        let (low, high) = rows.split_at_mut(rows.len() / 2);
        arrange(low, inputs, depth + 1);
        arrange(high, inputs, depth + 1);
    }
}

/// Von Neumann's ratio over 2, and its lower tail under permutation by the normal approximation.
fn k_index(residuals: &[f64]) -> Option<(f64, Option<f64>)> {
    let n = Some(residuals.len()).filter(|&rows| rows >= FEWEST_ROWS)? as f64;
    let mean = residuals.iter().sum::<f64>() / n;
    let moment = |power| residuals.iter().map(|r| (r - mean).powi(power)).sum::<f64>();
    let differences: f64 = residuals.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
    let index = finite(differences / (2.0 * moment(2)))?;
    // The exact variance over permutations (Young 1941).
    let kurtosis = n * moment(4) / moment(2).powi(2);
    let z = (index - 1.0) / ((2.0 * n - 3.0 - kurtosis) / (2.0 * n * (n - 1.0))).sqrt();
    let tail = Divisor::Known.tail(1.0, z * z).map(|both| both / 2.0);
    Some((index, tail.map(|tail| if z < 0.0 { tail } else { 1.0 - tail })))
}

impl BasisCheck {
    /// The sample is in random order, so ties in the inputs hold no trace of the order of the data.
    pub(super) fn new(model: &Model, term: &Term, sample: &[Sampled]) -> Option<Self> {
        let smooth = term.smooth().filter(|smooth| !smooth.random)?;
        let mut inputs = model.record().design.inputs(term);
        inputs.retain(|&input| smooth.by.is_none_or(|(by, _)| by != input));
        let mut rows = rows_of(term, sample);
        if !inputs.is_empty() {
            arrange(&mut rows, &inputs, 0);
        }
        // With a numeric `by`, what the smooth misses shows in the residual times that variable.
        let multiplier = |row: &Sampled| match smooth.by {
            Some((by, None)) => row.inputs[by],
            _ => 1.0,
        };
        let residuals: Vec<_> =
            rows.iter().map(|row| row.residuals.deviance * multiplier(row)).collect();
        let (k_index, p_value) = k_index(&residuals).filter(|_| !inputs.is_empty()).unzip();
        let (label, size, p_value) =
            (term.label.clone(), indices(model, term).len(), p_value.flatten());
        let has_pattern = p_value.is_some_and(|p| p < SIGNIFICANT);
        let verdict = match (has_pattern, term.edf > NEARLY_ALL * size as f64) {
            (true, true) => Verdict::warning(format!(
                "{label} uses nearly all of its basis and leaves a pattern in the residuals: \
                 double k, or use k=\"auto\"."
            )),
            (true, false) => Verdict::warning(format!(
                "The residuals hold a pattern along {label}: double k, and if the edf stays the \
                 same, look for a missing term or for autocorrelation."
            )),
            (false, true) => Verdict::fine(format!(
                "{label} uses nearly all of its basis but leaves no pattern: a larger k would show \
                 whether that matters."
            )),
            (false, false) => Verdict::fine(format!("The basis of {label} is large enough.")),
        };
        Some(Self { label, size, edf: term.edf, k_index, p_value, verdict })
    }
}
