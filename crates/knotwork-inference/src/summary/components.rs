//! Smoothing parameters as the standard deviations of random effects.

use knotwork_model::Model;
use knotwork_model::anatomy::{Smooth, Term};
use serde::Serialize;

use super::aic::{covariance_from, penalty_owners};
use crate::scales::{divisor, finite};
use crate::tails::Divisor;

/// The normal quantile of a 95% interval.
const CRITICAL_VALUE: f64 = 1.959963984540054;
/// Past this variance of log sd, the estimate is at its bound and an interval says nothing.
const UNDETERMINED: f64 = 25.0;

/// The standard deviation √(φ/λ) that goes with one penalty of a random effect.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct VarianceComponent {
    /// The term's label, numbered if it has several penalties.
    pub label: String,
    /// The standard deviation.
    pub sd: Option<f64>,
    /// The lower end of its 95% interval.
    pub lower: Option<f64>,
    /// The upper end.
    pub upper: Option<f64>,
}

pub(super) fn variance_components(model: &Model) -> Vec<VarianceComponent> {
    let random: Vec<_> =
        penalty_owners(model).enumerate().filter(|(_, (_, smooth, _))| smooth.random).collect();
    let uncertainty = model.record().smoothing.uncertainty.as_ref().filter(|_| !random.is_empty());
    let covariance = uncertainty.and_then(|known| covariance_from(&known.hessian, 0.0));
    let component = |(index, (term, smooth, which)): (usize, (&Term, &Smooth, usize))| {
        let penalties = smooth.smoothing_parameters.len();
        // The best log φ moves with log λ, at about the penalty's share of the degrees of freedom.
        let (drift, own) = match divisor(model) {
            Divisor::Known => (0.0, 0.0),
            Divisor::Estimated(df) => {
                (term.edf / penalties as f64 / (df + term.edf), 2.0 / (df + term.edf))
            }
        };
        let margin = covariance
            .as_ref()
            .and_then(|covariance| covariance.get((index, index)))
            .filter(|&&variance| variance > 0.0)
            .map(|variance| ((1.0 - drift).powi(2) * variance + own) / 4.0)
            .filter(|&variance| variance < UNDETERMINED)
            .map(|variance| (CRITICAL_VALUE * variance.sqrt()).exp());
        let sd = finite((model.scale() / smooth.smoothing_parameters[which]).sqrt());
        let number = if penalties > 1 { format!(" {}", which + 1) } else { String::new() };
        VarianceComponent {
            label: format!("{}{number}", term.label),
            sd,
            lower: sd.zip(margin).map(|(sd, margin)| sd / margin),
            upper: sd.zip(margin).map(|(sd, margin)| sd * margin),
        }
    };
    random.into_iter().map(component).collect()
}
