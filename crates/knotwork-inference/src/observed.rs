//! Rows whose response is known, beside what a model predicts for them.

use knotwork_core::{Observations, Table, Wanted, find_name};
use knotwork_formula::Node;
use knotwork_model::anatomy::{Frame, Rows};
use knotwork_model::{Model, Prediction, Predictor};

use crate::effect::constant;
use crate::error::Result;
use crate::frames::{if_present, merged};

/// The columns that scores, checks and residuals need from data that have these names: the model's
/// inputs and response, and its weights if they are there.
pub fn observed_columns(model: &Model, names: &[String]) -> Vec<Wanted> {
    let frame = &model.record().frame;
    let needed = model
        .predictor()
        .variables()
        .chain(frame.response)
        .chain(frame.failures)
        .collect::<Vec<_>>();
    merged(frame.wanted(needed), if_present(frame.wanted(frame.weights), names))
}

/// The model's frame, with weights of 1 if data that have these names hold none.
pub(crate) fn frame_for(model: &Model, names: &[String]) -> Frame {
    let mut frame = model.record().frame.clone();
    let is_absent = |column: &Wanted| find_name(&column.name, names).is_err();
    if let Some(index) = frame.weights.filter(|&index| frame.wanted([index]).iter().any(is_absent))
    {
        frame.variables[index] = constant(&frame.variables[index], Node::Number(1.0));
    }
    frame
}

/// One row's fitted mean and residuals. For classes, the mean is the probability of the row's own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Residuals {
    pub fit: f64,
    /// y − μ.
    pub response: f64,
    /// The signed root of the row's deviance.
    pub deviance: f64,
    /// y − μ over the standard deviation at a scale of 1.
    pub pearson: f64,
}

/// The rows of a table that count: those with no missing value and a positive weight.
pub(crate) struct Observed<'m, 't> {
    model: &'m Model,
    /// The table's index of each row, unless all of its rows count.
    kept: Option<Vec<usize>>,
    /// The number left out for a missing value.
    pub dropped: usize,
    pub rows: Rows<'t>,
    pub weights: Vec<f64>,
    pub prediction: Prediction,
}

impl<'m, 't> Observed<'m, 't> {
    pub fn new(model: &'m Model, predictor: &Predictor<'_>, table: &'t Table<'_>) -> Result<Self> {
        let frame = frame_for(model, table.names());
        let mut cases = frame.cases(table)?;
        frame.check_response(model.family(), &cases, table)?;
        let (kept, dropped) = (cases.kept.take(), cases.dropped);
        let selection = kept.clone().map(|kept| table.select(kept));
        let counted = selection.as_ref().unwrap_or(table);
        let (prediction, rows) = (predictor.predict(counted)?, frame.rows(cases));
        let labels =
            frame.response.map(|index| &frame.variables[index]).filter(|v| v.levels().is_some());
        if let Some((variable, row)) = labels.zip(rows.response().iter().position(|&y| y < 0.0)) {
            return Err(variable.refuse_new_value(counted, row).into());
        }
        let weights = rows.weights().map_or_else(|| vec![1.0; rows.rows], <[f64]>::to_vec);
        Ok(Self { model, kept, dropped, rows, weights, prediction })
    }

    /// A row's index in the table.
    pub fn origin(&self, row: usize) -> usize {
        self.kept.as_ref().map_or(row, |kept| kept[row])
    }

    /// Each row's deviance at linear predictors that are given row by row.
    pub fn deviances(&self, by_row: &[f64]) -> Vec<f64> {
        let (family, mut out) = (self.model.family(), vec![0.0; self.rows.rows]);
        let m = family.predictors();
        let predictors: Vec<f64> =
            (0..m).flat_map(|a| by_row.iter().skip(a).step_by(m)).copied().collect();
        let rows = Observations {
            response: self.rows.response(),
            weights: &self.weights,
            predictors: &predictors,
            parameters: &self.model.record().estimate.parameters,
        };
        family.deviances(rows, &mut out);
        out
    }

    /// Each row's mean, or its probability of every class in turn.
    pub fn means(&self) -> Vec<f64> {
        self.prediction.clone().into_means(self.model.family())
    }

    pub fn residuals(&self) -> Vec<Residuals> {
        let (means, deviances) = (self.means(), self.deviances(&self.prediction.predictors));
        let parameters = &self.model.record().estimate.parameters;
        let residuals = |(row, &y): (usize, &f64)| {
            let (y, fit) = match self.model.classes() {
                Some(classes) => (1.0, means[row * classes.len() + y as usize]),
                None => (y, means[row]),
            };
            let variance = self.model.family().variance(fit, parameters)[0] / self.weights[row];
            let response = y - fit;
            let pearson = if response == 0.0 { 0.0 } else { response / variance.sqrt() };
            Residuals { fit, response, deviance: deviances[row].sqrt().copysign(response), pearson }
        };
        self.rows.response().iter().enumerate().map(residuals).collect()
    }
}
