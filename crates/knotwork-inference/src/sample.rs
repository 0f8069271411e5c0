//! A bounded random sample of rows with their residuals, for plots and checks.

use std::borrow::Cow;

use knotwork_core::{Source, Table};
use knotwork_model::Model;
use knotwork_model::anatomy::Term;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::effect::{Axis, Gauge, Points, Row};
use crate::error::{InferenceError, Result};
use crate::frames::{append, from_columns};
use crate::observed::{Observed, Residuals};
use crate::posterior::generator;

/// Keeps the items with the least keys, in memory for twice as many.
pub(crate) struct Least<T> {
    most: usize,
    /// No key from here on will be kept.
    bar: f64,
    items: Vec<(f64, T)>,
}

impl<T> Least<T> {
    pub fn new(most: usize) -> Self {
        Self { most: most.max(1), bar: f64::INFINITY, items: Vec::new() }
    }

    pub fn offer(&mut self, key: f64, item: impl FnOnce() -> T) {
        if key < self.bar {
            self.items.push((key, item()));
            if self.items.len() / 2 >= self.most {
                self.prune();
                self.bar = self.items[self.most - 1].0;
            }
        }
    }

    fn prune(&mut self) {
        self.items.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.items.truncate(self.most);
    }

    /// The items in order of their keys, and ties in order of arrival.
    pub fn into_sorted(mut self) -> Vec<(f64, T)> {
        self.prune();
        self.items
    }
}

pub(crate) struct Sampled {
    /// Its place among the rows that count.
    position: usize,
    /// Each of the frame's variables, encoded.
    pub inputs: Vec<f64>,
    predictor: f64,
    pub residuals: Residuals,
}

/// Draws rows without replacement as they pass, the same ones however they are divided into parts.
pub(crate) struct Sampler {
    random: Xoshiro256PlusPlus,
    chosen: Least<Sampled>,
    seen: usize,
}

impl Sampler {
    pub fn new(most: usize) -> Self {
        Self { random: generator(1), chosen: Least::new(most), seen: 0 }
    }

    pub fn add(&mut self, observed: &Observed<'_, '_>, residuals: &[Residuals]) {
        let predictors = &observed.prediction.predictors;
        for (row, &own) in residuals.iter().enumerate() {
            self.chosen.offer(self.random.random(), || Sampled {
                position: self.seen + row,
                inputs: observed.rows.inputs.iter().map(|input| input[row]).collect(),
                predictor: predictors[row * (predictors.len() / residuals.len())],
                residuals: own,
            });
        }
        self.seen += residuals.len();
    }

    /// The rows, in random order.
    pub fn finish(self) -> Result<Vec<Sampled>> {
        let rows: Vec<_> = self.chosen.into_sorted().into_iter().map(|(_, row)| row).collect();
        if rows.is_empty() { Err(InferenceError::no_rows()) } else { Ok(rows) }
    }
}

/// Fitted values and residuals of a seeded random sample of rows, in the data's order.
pub struct FittedRows<'m> {
    model: &'m Model,
    rows: Vec<Sampled>,
    total: usize,
}

impl<'m> FittedRows<'m> {
    /// Reads data with the [`observed_columns`](crate::observed_columns), and keeps at most `most`
    /// of the rows that count.
    pub fn new(model: &'m Model, source: &dyn Source, most: usize) -> Result<Self> {
        let (predictor, mut sampler) = (model.predictor(), Sampler::new(most));
        for index in 0..source.parts() {
            let table = source.part(index)?;
            let observed = Observed::new(model, &predictor, &table)?;
            sampler.add(&observed, &observed.residuals());
        }
        let (total, mut rows) = (sampler.seen, sampler.finish()?);
        rows.sort_by_key(|row| row.position);
        Ok(Self { model, rows, total })
    }

    /// The number of rows that the sample was drawn from.
    pub fn total_rows(&self) -> usize {
        self.total
    }

    /// The columns `row` (from 1), `response`, `fit`, `link`, `residual`, `deviance` and `pearson`.
    /// For classes, `fit` is the probability of the row's own, and `response` is 1.
    pub fn table(&self) -> Result<Table<'static>> {
        let column = |value: fn(&Sampled) -> f64| self.rows.iter().map(value).collect();
        from_columns([
            ("row", column(|row| row.position as f64 + 1.0)),
            ("response", column(|row| row.residuals.fit + row.residuals.response)),
            ("fit", column(|row| row.residuals.fit)),
            ("link", column(|row| row.predictor)),
            ("residual", column(|row| row.residuals.response)),
            ("deviance", column(|row| row.residuals.deviance)),
            ("pearson", column(|row| row.residuals.pearson)),
        ])
    }

    /// The columns of a term's [`grid`](crate::Effect::grid), then `partial`: its effect plus the
    /// working residual. A `by` level's term gets that level's rows. With a numeric `by` or several
    /// classes, `partial` is missing, and the inputs still serve for a rug.
    pub fn partial_residuals(&self, label: &str) -> Result<Table<'static>> {
        let model = self.model;
        let term = &model.terms()[model.find_term(label)?];
        let rows = rows_of(term, &self.rows);
        let input = |index: usize| rows.iter().map(move |row| row.inputs[index]);
        let mut table = Table::of_length(rows.len());
        for axis in Axis::of(model, &[term]) {
            table = append(table, &axis.name, axis.column(input(axis.index)))?;
        }
        let by = term.smooth().and_then(|smooth| smooth.by);
        if model.classes().is_some() || matches!(by, Some((_, None))) {
            return append(table, "partial", vec![f64::NAN; rows.len()]);
        }
        let variables = 0..model.record().frame.variables.len();
        let values: Vec<Cow<[f64]>> = variables.map(|index| input(index).collect()).collect();
        let mut effects = vec![Row::default(); rows.len()];
        let points = Points { values: &values, order: 0, series: &[] };
        points.add(model, (term, 1.0), 0..rows.len(), &mut effects);
        let gauges = Gauge::all(model, &[(term, 1.0)], true);
        let partial = |(row, effect): (&&Sampled, &Row)| {
            let slope = model.family().link().mean_derivatives(row.predictor)[1];
            gauges[0].estimate(effect) + row.residuals.response / slope
        };
        append(table, "partial", rows.iter().zip(&effects).map(partial).collect::<Vec<_>>())
    }
}

/// The rows that a term applies to: for a `by` level's, those of the level.
pub(crate) fn rows_of<'r>(term: &Term, rows: &'r [Sampled]) -> Vec<&'r Sampled> {
    let applies = |row: &&Sampled| match term.smooth().and_then(|smooth| smooth.by) {
        Some((variable, Some(level))) => row.inputs[variable] == level as f64,
        _ => true,
    };
    rows.iter().filter(applies).collect()
}
