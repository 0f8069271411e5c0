//! Where the settings start, and how far they may go.

use knotwork_core::{BlockMatrix, Penalty};
use nalgebra::DVector;

use super::newton::Bounds;
use super::{Problem, Smoothness};

/// Above the largest balance point by this much, in log λ, a smooth keeps 1e-8 degrees of freedom.
const ABOVE: f64 = 18.0;
/// Below the smallest by this much, a penalty is lost in rounding.
const BELOW: f64 = 35.0;

/// Starting settings and their bounds, from the information at the first pass.
pub(super) fn settings(problem: &Problem<'_>, gram: &BlockMatrix) -> (DVector<f64>, Bounds) {
    let information = gram.diagonal();
    let smoothing =
        problem.penalties.iter().zip(problem.smoothness).map(|(penalty, rule)| match rule {
            Smoothness::Fixed(lambda) => [lambda.ln(); 3],
            _ => log_lambda_range(penalty, &information),
        });
    let family = problem.family.parameters();
    let parameters = family.iter().zip(&problem.parameters).map(|(parameter, start)| {
        let (lower, upper) = parameter.bounds;
        [lower, start.clamp(lower, upper), upper]
    });
    let ranges: Vec<[f64; 3]> = smoothing.chain(parameters).collect();
    let [lower, start, upper] =
        [0, 1, 2].map(|k| DVector::from_fn(ranges.len(), |j, _| ranges[j][k]));
    let given =
        |j: usize| problem.smoothing_parameters.get(j).filter(|_| j < problem.penalties.len());
    let start = start.map_with_location(|j, _, usual| given(j).map_or(usual, |lambda| lambda.ln()));
    let bounds = Bounds { lower, upper };
    (bounds.clamp(&start), bounds)
}

/// The lowest, first and highest log λ. A coefficient's *balance point* is the log λ at which its
/// penalty equals its information.
fn log_lambda_range(penalty: &Penalty, information: &DVector<f64>) -> [f64; 3] {
    let mut balances: Vec<f64> = match penalty {
        Penalty::Diagonal(entries) => {
            entries.iter().map(|&(i, d)| information[i].abs() / d).collect()
        }
        Penalty::Banded { coefficients, root } => {
            let mut diagonal = vec![0.0; coefficients.len()];
            for (start, row) in root.iter() {
                diagonal[start..].iter_mut().zip(row).for_each(|(sum, v)| *sum += v * v);
            }
            coefficients.clone().zip(diagonal).map(|(i, d)| information[i].abs() / d).collect()
        }
    };
    balances.retain(|balance| balance.is_normal());
    if balances.is_empty() {
        return [0.0; 3];
    }
    balances.sort_unstable_by(f64::total_cmp);
    let [least, middle, most] =
        [0, balances.len() / 2, balances.len() - 1].map(|i| balances[i].ln());
    match penalty {
        Penalty::Diagonal(_) => [least - BELOW, middle, most + ABOVE],
        // At the balance points a cubic spline nearly interpolates; its freedom falls as λ^(−1/4).
        Penalty::Banded { coefficients, .. } => {
            let knots = coefficients.len() as f64;
            let to_freedom = |edf: f64| middle + 4.0 * (knots / edf).ln().max(0.0);
            [middle - ABOVE, to_freedom(20.0), to_freedom(1.0) + ABOVE]
        }
    }
}
