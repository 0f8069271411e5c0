//! Each row's share of a score.

use std::ops::{AddAssign, Range};

use knotwork_core::{ResponseKind, Table};
use knotwork_model::{Model, Predictor};

use super::Measures;
use crate::error::Result;
use crate::frames::in_runs;
use crate::observed::Observed;
use crate::predict::{NewRow, Predictive, add_group_variances, likeliest};
use crate::scales::finite;

/// Sums over rows. A sum that does not apply to the family is NaN.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub rows: usize,
    weight: f64,
    deviance: f64,
    null_deviance: f64,
    squares: f64,
    distances: f64,
    actual: f64,
    expected: f64,
    covered: f64,
    right: f64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.rows += other.rows;
        self.weight += other.weight;
        self.deviance += other.deviance;
        self.null_deviance += other.null_deviance;
        self.squares += other.squares;
        self.distances += other.distances;
        self.actual += other.actual;
        self.expected += other.expected;
        self.covered += other.covered;
        self.right += other.right;
    }
}

impl Tally {
    pub fn measures(&self) -> Measures {
        Measures {
            rows: self.rows,
            deviance: finite(self.deviance),
            null_deviance: finite(self.null_deviance),
            deviance_explained: finite(1.0 - self.deviance / self.null_deviance),
            rmse: finite((self.squares / self.weight).sqrt()),
            mae: finite(self.distances / self.weight),
            actual: finite(self.actual),
            expected: finite(self.expected),
            ratio: finite(self.actual / self.expected),
            coverage: finite(self.covered / self.rows as f64),
            accuracy: finite(self.right / self.weight),
        }
    }
}

/// A model made ready to tally tables.
pub(crate) struct Scorer<'m> {
    model: &'m Model,
    predictor: Predictor<'m>,
    predictive: Option<Predictive<'m>>,
}

/// The counts of rows that a user should hear of.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Unusual {
    pub dropped: usize,
    pub outside: usize,
    pub with_new_levels: usize,
}

impl<'m> Scorer<'m> {
    pub fn new(model: &'m Model, level: f64) -> Self {
        let (predictor, predictive) = (model.predictor(), Predictive::new(model, level).ok());
        let predictor = if predictive.is_some() { predictor.with_variances() } else { predictor };
        Self { model, predictor, predictive }
    }

    /// Calls `add` with the index and the tally of each row that counts.
    pub fn tally(
        &self,
        table: &Table<'_>,
        unusual: &mut Unusual,
        mut add: impl FnMut(usize, Tally),
    ) -> Result<()> {
        let observed = Observed::new(self.model, &self.predictor, table)?;
        let (response, prediction) = (observed.rows.response(), &observed.prediction);
        unusual.dropped += observed.dropped;
        unusual.outside += prediction.rows_outside;
        unusual.with_new_levels += prediction.rows_with_new_levels;
        let (means, covered) = (observed.means(), self.covered(&observed));
        let deviances = observed.deviances(&prediction.predictors);
        let null_deviances = observed.deviances(&self.null_predictors(&observed));
        for (row, (&y, &weight)) in response.iter().zip(&observed.weights).enumerate() {
            let (y, mean, right) = match self.model.classes().map(<[_]>::len) {
                Some(classes) => {
                    let chosen = likeliest(&means[row * classes..][..classes]);
                    (f64::NAN, f64::NAN, f64::from(chosen == Some(y as usize)))
                }
                None if self.model.family().response_kind() == ResponseKind::Proportion => {
                    (y, means[row], if means[row] > 0.5 { y } else { 1.0 - y })
                }
                None => (y, means[row], f64::NAN),
            };
            let tally = Tally {
                rows: 1,
                weight,
                deviance: deviances[row],
                null_deviance: null_deviances[row],
                squares: weight * (y - mean).powi(2),
                distances: weight * (y - mean).abs(),
                actual: weight * y,
                expected: weight * mean,
                covered: covered.get(row).map_or(f64::NAN, |&inside| f64::from(inside)),
                right: weight * right,
            };
            add(observed.origin(row), tally);
        }
        Ok(())
    }

    fn null_predictors(&self, observed: &Observed<'_, '_>) -> Vec<f64> {
        let record = self.model.record();
        let row = |row: usize| {
            let offset: f64 =
                record.frame.offsets.iter().map(|&i| observed.rows.inputs[i][row]).sum();
            record.statistics.null_predictors.iter().map(move |constant| constant + offset)
        };
        (0..observed.rows.rows).flat_map(row).collect()
    }

    /// Whether each row is inside its interval. It is empty for single trials, which nearly always are.
    fn covered(&self, observed: &Observed<'_, '_>) -> Vec<bool> {
        let is_binary = self.model.family().response_kind() == ResponseKind::Proportion
            && observed.rows.weights().is_none();
        let Some(predictive) = self.predictive.as_ref().filter(|_| !is_binary) else {
            return Vec::new();
        };
        let mut variances = observed.prediction.variances.clone();
        add_group_variances(
            self.model,
            self.model.terms().iter(),
            &observed.rows.inputs,
            &mut variances,
        );
        let covers = |row: usize| {
            let (predictor, weight) = (observed.prediction.predictors[row], observed.weights[row]);
            let variance = variances[row];
            predictive.covers(NewRow { predictor, variance, weight }, observed.rows.response()[row])
        };
        in_runs(observed.rows.rows, |run: Range<usize>| run.map(covers).collect())
    }
}
