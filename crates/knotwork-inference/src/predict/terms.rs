//! The linear predictor, term by term.

use std::ops::Range;

use knotwork_core::Table;
use knotwork_model::anatomy::{Term, TermKind};
use knotwork_model::{Model, Prediction, Predictor};

use super::Predict;
use super::options::{Included, offset_label};
use crate::effect::{Gauge, Points, Row, centre_of};
use crate::error::Result;
use crate::frames::{append, in_runs};
use crate::posterior::root_of;
use crate::scales::{Outcome, dot, weighted_sum};

/// A centred term.
struct Share<'m> {
    term: &'m Term,
    predictor: Predictor<'m>,
    /// One for each outcome, if standard errors are wanted.
    gauges: Vec<Gauge<'m>>,
}

pub(super) struct Terms<'m> {
    shares: Vec<Share<'m>>,
    /// The intercept plus what centring takes from the terms, as weights on the coefficients.
    constant: Vec<(usize, f64)>,
    offsets: &'m [usize],
}

/// A named column of estimates, and their standard errors if those are wanted.
type Measured = (String, Vec<f64>, Vec<f64>);

impl<'m> Terms<'m> {
    pub fn new(model: &'m Model, included: &Included, is_uncertain: bool) -> Self {
        let (mut shares, mut constant) = (Vec::new(), Vec::new());
        for (index, term) in model.terms().iter().enumerate().filter(|(i, _)| included.terms[*i]) {
            if term.kind == TermKind::Intercept {
                constant.extend(term.coefficients().map(|index| (index, 1.0)));
                continue;
            }
            constant.extend(centre_of(&[(term, 1.0)]));
            let gauges =
                if is_uncertain { Gauge::all(model, &[(term, 1.0)], true) } else { Vec::new() };
            let predictor = Predictor::new(model, |other| other == index, false);
            shares.push(Share { term, predictor, gauges });
        }
        let offsets = if included.offset { &model.record().frame.offsets[..] } else { &[] };
        Self { shares, constant, offsets }
    }

    pub fn table(
        &self,
        predict: &Predict<'_>,
        table: &Table<'_>,
        whole: &Prediction,
    ) -> Result<Table<'static>> {
        let model = predict.model;
        let mut measured = Vec::new();
        for (which, outcome) in Outcome::all(model).iter().enumerate() {
            let coefficients = outcome.combine(model.coefficients());
            let constant = vec![weighted_sum(&self.constant, &coefficients); table.rows()];
            let root = root_of(model, [outcome.spread(model, &self.constant)].into_iter());
            let error = root[(0, 0)] * model.scale().sqrt();
            measured.push((outcome.qualify("(Intercept)"), constant, vec![error; table.rows()]));
            for share in &self.shares {
                measured.push(share.measure(model, (which, outcome), &coefficients, table)?);
            }
            for variable in self.offsets.iter().map(|&index| &model.record().frame.variables[index])
            {
                let loading: f64 = outcome.loadings.iter().sum();
                let values = variable
                    .encode(variable.evaluate(table)?)
                    .iter()
                    .map(|x| x * loading)
                    .collect();
                measured.push((
                    outcome.qualify(&offset_label(variable)),
                    values,
                    vec![0.0; table.rows()],
                ));
            }
        }

        let (m, multiple) = (model.family().predictors(), predict.multiple.unwrap_or(0.0));
        let mut result = Table::of_length(table.rows());
        for (which, prefix) in predict.quantities("") {
            for (name, values, errors) in &measured {
                let value = |row: usize| match which {
                    _ if whole.predictors[row * m].is_nan() => f64::NAN,
                    0 => values[row],
                    1 => errors[row],
                    2 => values[row] - multiple * errors[row],
                    _ => values[row] + multiple * errors[row],
                };
                let name = if which == 0 { name.clone() } else { format!("{prefix}_{name}") };
                result = append(result, &name, (0..table.rows()).map(value).collect::<Vec<_>>())?;
            }
        }
        Ok(result)
    }
}

impl Share<'_> {
    fn measure(
        &self,
        model: &Model,
        (which, outcome): (usize, &Outcome<'_>),
        coefficients: &[f64],
        table: &Table<'_>,
    ) -> Result<Measured> {
        let level = weighted_sum(&centre_of(&[(self.term, 1.0)]), coefficients);
        let predictors = self.predictor.predict(table)?.predictors;
        let rows = predictors.chunks_exact(outcome.loadings.len());
        let values = rows.map(|eta| dot(&outcome.loadings, eta) - level).collect();
        let mut errors = Vec::new();
        if let Some(gauge) = self.gauges.get(which) {
            let inputs = self.predictor.encode(&model.record().frame.variables, table)?;
            let points = Points { values: &inputs.values, order: 0, series: &[] };
            errors = in_runs(table.rows(), |range: Range<usize>| {
                let mut rows = vec![Row::default(); range.len()];
                points.add(model, (self.term, 1.0), range, &mut rows);
                gauge.standard_errors(&rows)
            });
        }
        Ok((outcome.qualify(&self.term.label), values, errors))
    }
}
