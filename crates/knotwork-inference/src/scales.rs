//! What every report needs to know of a model's scale and linear predictors.

use knotwork_core::Scale;
use knotwork_family::Multinomial;
use knotwork_model::Model;
use knotwork_model::anatomy::{Smooth, Term};

use crate::tails::Divisor;

/// Fewer residual degrees of freedom than this are rounding error.
const NO_FREEDOM: f64 = 1e-6;

pub(crate) fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(crate) fn residual_df(model: &Model) -> f64 {
    let df = model.record().statistics.rows_used as f64 - model.edf();
    if df > NO_FREEDOM { df } else { 0.0 }
}

pub(crate) fn divisor(model: &Model) -> Divisor {
    match model.family().scale() {
        Scale::Known => Divisor::Known,
        Scale::Pearson | Scale::Likelihood => Divisor::Estimated(residual_df(model)),
    }
}

/// Whether it is a random intercept or slope, whose penalty is the identity.
pub(crate) fn is_plain_random(smooth: &Smooth) -> bool {
    smooth.bases == ["re"]
}

/// The number of coefficients of one linear predictor.
pub(crate) fn width(model: &Model) -> usize {
    model.coefficients().len() / model.family().predictors()
}

/// A term's coefficients in every linear predictor.
pub(crate) fn indices(model: &Model, term: &Term) -> Vec<usize> {
    let starts = (0..model.family().predictors()).map(|which| which * width(model));
    starts.flat_map(|start| term.coefficients().map(move |index| start + index)).collect()
}

/// A combination of the linear predictors that is shown to users: the only one, or a class's.
#[derive(Clone, Debug)]
pub(crate) struct Outcome<'m> {
    pub class: Option<&'m str>,
    /// A weight for each linear predictor.
    pub loadings: Vec<f64>,
}

impl<'m> Outcome<'m> {
    /// The linear predictor, or each class's discriminant.
    pub fn all(model: &'m Model) -> Vec<Self> {
        let classes = model.classes().unwrap_or_default();
        let Ok(family) = Multinomial::new(classes.len()) else {
            let mut loadings = vec![0.0; model.family().predictors()];
            loadings[0] = 1.0;
            return vec![Self { class: None, loadings }];
        };
        let discriminants = |which: usize| {
            let (mut unit, mut out) = (vec![0.0; classes.len() - 1], vec![0.0; classes.len()]);
            unit[which] = 1.0;
            family.discriminants(&unit, &mut out);
            out
        };
        let columns: Vec<_> = (0..classes.len() - 1).map(discriminants).collect();
        let outcome = |(index, class): (usize, &'m String)| Self {
            class: Some(class),
            loadings: columns.iter().map(|column| column[index]).collect(),
        };
        classes.iter().enumerate().map(outcome).collect()
    }

    /// The linear predictor, or the log odds of each later class against the first.
    pub fn against_first(model: &'m Model) -> Vec<Self> {
        let mut outcomes = Self::all(model);
        if outcomes.len() > 1 {
            let first = outcomes.remove(0);
            for outcome in &mut outcomes {
                outcome.loadings.iter_mut().zip(&first.loadings).for_each(|(a, b)| *a -= b);
            }
        }
        outcomes
    }

    /// `name`, or `class:name`.
    pub fn qualify(&self, name: &str) -> String {
        self.class.map_or_else(|| name.to_owned(), |class| format!("{class}:{name}"))
    }

    /// Turns weights on one linear predictor's coefficients into weights on all of the model's.
    pub fn spread(&self, model: &Model, weights: &[(usize, f64)]) -> Vec<(usize, f64)> {
        let starts = (0..).step_by(width(model).max(1)).zip(&self.loadings);
        let shifted = |(start, &loading): (usize, &f64)| {
            weights.iter().map(move |&(index, weight)| (start + index, weight * loading))
        };
        starts.flat_map(shifted).collect()
    }

    /// Its coefficients, given those of all the linear predictors.
    pub fn combine(&self, coefficients: &[f64]) -> Vec<f64> {
        let width = coefficients.len() / self.loadings.len();
        let own = |index: usize| {
            coefficients[index..].iter().step_by(width).zip(&self.loadings).map(|(a, b)| a * b)
        };
        (0..width).map(|index| own(index).sum()).collect()
    }
}

/// wᵀv, for sparse weights w.
pub(crate) fn weighted_sum(weights: &[(usize, f64)], values: &[f64]) -> f64 {
    weights.iter().map(|&(index, weight)| weight * values[index]).sum()
}

/// The variance of a weighted sum of coefficients.
pub(crate) fn variance_of(model: &Model, weights: &[(usize, f64)]) -> f64 {
    // Many weights are quicker by one solve than entry by entry.
    let factor = &model.record().estimate.factor;
    if weights.iter().filter(|(index, _)| *index >= factor.dense_size()).count() > 64 {
        let mut column = nalgebra::DMatrix::zeros(factor.size(), 1);
        weights.iter().for_each(|&(index, weight)| column[index] += weight);
        return model.scale() * factor.whiten(&column).norm_squared();
    }
    let inverse = model.inverse();
    let row = |&(i, a): &(usize, f64)| {
        a * weights.iter().map(|&(j, b)| b * inverse.get(i, j)).sum::<f64>()
    };
    model.scale() * weights.iter().map(row).sum::<f64>().max(0.0)
}
