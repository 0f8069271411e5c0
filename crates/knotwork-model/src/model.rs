//! The fitted model.

use std::sync::OnceLock;

use knotwork_blocks::Covariance;
use knotwork_core::{Family, ResponseKind, Table, Wanted};

use crate::record::Record;
use crate::term::Term;
use crate::{ModelError, Note, Predictor};

/// A fitted additive model. It holds no training rows.
#[derive(Debug)]
pub struct Model {
    record: Record,
    inverse: OnceLock<Covariance>,
}

impl Clone for Model {
    fn clone(&self) -> Self {
        Self { record: self.record.clone(), inverse: OnceLock::new() }
    }
}

impl Model {
    /// Checks that a record's parts agree with each other.
    pub fn new(record: Record) -> Result<Self, ModelError> {
        record.validate().map_err(|problem| ModelError::Damaged(problem.to_owned()))?;
        Ok(Self { record, inverse: OnceLock::new() })
    }

    /// Everything that the model holds.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// The formula, as it was written.
    pub fn formula(&self) -> &str {
        &self.record.formula
    }

    /// The family and link.
    pub fn family(&self) -> &dyn Family {
        &*self.record.family
    }

    /// The classes of a multinomial model, in the order of its probabilities.
    pub fn classes(&self) -> Option<&[String]> {
        let frame = &self.record.frame;
        let response =
            frame.response.filter(|_| self.family().response_kind() == ResponseKind::Class);
        frame.variables[response?].levels()
    }

    /// The terms: the intercept, parametric terms, then smooths.
    pub fn terms(&self) -> &[Term] {
        &self.record.design.terms
    }

    /// The index of the term with a label. Spaces and the kind of quote mark do not matter.
    pub fn find_term(&self, label: &str) -> Result<usize, ModelError> {
        let plain = |text: &str| text.replace(char::is_whitespace, "").replace('\'', "\"");
        let position =
            |same: &dyn Fn(&str) -> bool| self.terms().iter().position(|t| same(&t.label));
        let found =
            position(&|own| own == label).or_else(|| position(&|own| plain(own) == plain(label)));
        found.ok_or_else(|| ModelError::UnknownTerm {
            label: label.to_owned(),
            terms: self.terms().iter().map(|term| term.label.clone()).collect(),
        })
    }

    /// β, in the order of [`Predictor::design_matrix`], for each linear predictor in turn. A
    /// multinomial summary shows log odds against the first class instead.
    pub fn coefficients(&self) -> &[f64] {
        &self.record.estimate.coefficients
    }

    /// (XᵀWX + S)⁻¹, which is the covariance over the scale, for any two coefficients.
    pub fn inverse(&self) -> &Covariance {
        self.inverse.get_or_init(|| self.record.estimate.factor.covariance())
    }

    /// The scale φ, a variance.
    pub fn scale(&self) -> f64 {
        self.record.estimate.scale
    }

    /// The effective degrees of freedom of all the terms.
    pub fn edf(&self) -> f64 {
        self.terms().iter().map(|term| term.edf).sum()
    }

    /// The deviance on the training rows.
    pub fn deviance(&self) -> f64 {
        self.record.statistics.deviance
    }

    /// Whether the fit met its tolerances.
    pub fn converged(&self) -> bool {
        self.record.statistics.converged
    }

    /// What a user should know about the fit.
    pub fn notes(&self) -> &[Note] {
        &self.record.notes
    }

    /// Every column that training read, the response and weights too.
    pub fn training_columns(&self) -> Vec<Wanted> {
        self.record.frame.wanted(0..self.record.frame.variables.len())
    }

    /// Gets ready to predict from all the terms and the offset.
    pub fn predictor(&self) -> Predictor<'_> {
        Predictor::new(self, |_| true, true)
    }

    /// The mean response of each row, or NaN where an input is missing. For a multinomial model,
    /// each row's probability of every class in turn.
    pub fn predict(&self, table: &Table<'_>) -> Result<Vec<f64>, ModelError> {
        Ok(self.predictor().predict(table)?.into_means(self.family()))
    }
}
