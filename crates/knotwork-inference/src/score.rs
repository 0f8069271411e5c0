//! How well a model predicts rows whose response is known.

use std::collections::HashMap;
use std::fmt;
use std::ops::{AddAssign, Range};

use knotwork_core::{Column, ResponseKind, Source, Table, Wanted};
use knotwork_formula::{Argument, Call, Expr, Node};
use knotwork_model::{Model, Predictor};
use serde::Serialize;

use crate::error::{InferenceError, Result, check_level};
use crate::frames::{in_runs, tabulate, with_column};
use crate::observed::{Observed, observed_columns};
use crate::predict::{NewRow, Predictive, likeliest};
use crate::scales::finite;
use crate::text::{count, paragraph, percent, significant, table};

/// The most groups that a score may be split into.
const MAX_GROUPS: usize = 100_000;

/// How to score.
#[derive(Clone, Debug, PartialEq)]
pub struct ScoreOptions {
    /// A column, each of whose values gets a score of its own.
    pub by: Option<String>,
    /// The level of the prediction intervals whose coverage is counted.
    pub level: f64,
}

impl Default for ScoreOptions {
    fn default() -> Self {
        Self { by: None, level: 0.95 }
    }
}

impl ScoreOptions {
    /// The columns to read from data that have these names.
    pub fn wanted(&self, model: &Model, names: &[String]) -> Vec<Wanted> {
        with_column(observed_columns(model, names), self.by.as_deref())
    }
}

/// Measures of prediction on some rows. Sums and means use the prior weights.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Measures {
    /// The number of rows.
    pub rows: usize,
    /// The deviance, unless the model holds some row impossible.
    pub deviance: Option<f64>,
    /// The deviance of the training rows' constant model.
    pub null_deviance: Option<f64>,
    /// One less the ratio of the two.
    pub deviance_explained: Option<f64>,
    /// The root of the mean squared error.
    pub rmse: Option<f64>,
    /// The mean absolute error.
    pub mae: Option<f64>,
    /// The sum of the responses.
    pub actual: Option<f64>,
    /// The sum of their predictions.
    pub expected: Option<f64>,
    /// Actual over expected.
    pub ratio: Option<f64>,
    /// The share of rows inside their prediction interval.
    pub coverage: Option<f64>,
    /// For classes and binomial trials, the share that took the likeliest outcome.
    pub accuracy: Option<f64>,
}

/// The measures of one group or fold.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The column's value, or the fold's number.
    pub label: String,
    /// Its measures.
    #[serde(flatten)]
    pub measures: Measures,
}

/// How well a model predicts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The measures of all the rows.
    #[serde(flatten)]
    pub overall: Measures,
    /// The level of the prediction intervals.
    pub level: f64,
    /// The rows left out for a missing value.
    pub rows_dropped: usize,
    /// What a user should know about the score.
    pub notes: Vec<String>,
    /// What the groups are values of: a column, or `fold`.
    pub by: Option<String>,
    /// The groups, in order.
    pub groups: Vec<Group>,
}

/// Sums over rows. A sum that does not apply to the family is NaN.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    rows: usize,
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
    fn measures(&self) -> Measures {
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

/// A model made ready to tally tables, and the counts of unusual rows so far.
pub(crate) struct Scorer<'m> {
    model: &'m Model,
    predictor: Predictor<'m>,
    predictive: Option<Predictive<'m>>,
}

/// The counts of rows that a user should hear of.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Unusual {
    dropped: usize,
    outside: usize,
    with_new_levels: usize,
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
        let covers = |row: usize| {
            let (prediction, weight) = (&observed.prediction, observed.weights[row]);
            let (predictor, variance) = (prediction.predictors[row], prediction.variances[row]);
            predictive.covers(NewRow { predictor, variance, weight }, observed.rows.response()[row])
        };
        in_runs(observed.rows.rows, |run: Range<usize>| run.map(covers).collect())
    }
}

/// Scores a model on data with the columns of [`ScoreOptions::wanted`].
pub fn score(model: &Model, source: &dyn Source, options: &ScoreOptions) -> Result<Score> {
    check_level(options.level)?;
    let (scorer, mut unusual) = (Scorer::new(model, options.level), Unusual::default());
    let mut groups: HashMap<String, Tally> = HashMap::new();
    for index in 0..source.parts() {
        let table = source.part(index)?;
        let labels = options.by.as_deref().map(|name| labels_of(&table, name)).transpose()?;
        let (codes, levels) = match &labels {
            Some(Column::Labels(labels)) => (&labels.codes[..], &labels.levels[..]),
            _ => (&[][..], &[][..]),
        };
        let mut tallies = vec![Tally::default(); levels.len() + 1];
        scorer.tally(&table, &mut unusual, |row, tally| {
            tallies[codes.get(row).map_or(0, |&code| levels.len().min(code as usize))] += tally;
        })?;
        let names = levels.iter().map(String::as_str).chain(["NA"]);
        for (name, tally) in names.zip(tallies).filter(|(_, tally)| tally.rows > 0) {
            *groups.entry(name.to_owned()).or_default() += tally;
        }
        if groups.len() > MAX_GROUPS {
            let message =
                format!("the column to score by is past the limit of {MAX_GROUPS} values");
            return Err(InferenceError::Unsuitable(message));
        }
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    let number = |label: &str| label.parse().unwrap_or(f64::INFINITY);
    groups.sort_by(|(a, _), (b, _)| number(a).total_cmp(&number(b)).then(a.cmp(b)));
    Score::new(options.by.clone(), groups, unusual, options.level)
}

/// A column of any kind as labels.
fn labels_of<'t>(table: &'t Table<'_>, name: &str) -> Result<Column<'t>> {
    table.column(name)?;
    let argument = Argument { name: None, value: Expr::column(name), span: 0..0 };
    let call = Call { name: "factor".into(), arguments: vec![argument] };
    Ok(Expr { node: Node::Call(call), span: 0..0 }.evaluate(table)?)
}

impl Score {
    pub(crate) fn new(
        by: Option<String>,
        groups: Vec<(String, Tally)>,
        unusual: Unusual,
        level: f64,
    ) -> Result<Self> {
        let mut overall = Tally::default();
        groups.iter().for_each(|(_, tally)| overall += *tally);
        if overall.rows == 0 {
            return Err(InferenceError::no_rows());
        }
        let counts = [
            (unusual.dropped, "were dropped for missing values"),
            (unusual.outside, "lie beyond the training range"),
            (unusual.with_new_levels, "have a new level of a random effect"),
        ];
        let notes = counts.iter().filter(|(rows, _)| *rows > 0);
        let group = |(label, tally): (String, Tally)| Group { label, measures: tally.measures() };
        Ok(Self {
            overall: overall.measures(),
            level,
            rows_dropped: unusual.dropped,
            notes: notes
                .map(|(rows, what)| format!("{} of the rows {what}", count(*rows)))
                .collect(),
            groups: groups.into_iter().filter(|_| by.is_some()).map(group).collect(),
            by,
        })
    }

    /// Each group's label and measures, and then `all` and the overall ones.
    fn lines(&self) -> impl Iterator<Item = (String, &Measures)> {
        let groups = self.groups.iter().map(|group| (group.label.clone(), &group.measures));
        groups.chain([("all".to_owned(), &self.overall)])
    }

    /// A row for each group and one for `all`, with the column `group` and then the measures.
    pub fn to_table(&self) -> Result<Table<'static>> {
        let names = [
            "rows",
            "deviance",
            "null_deviance",
            "deviance_explained",
            "rmse",
            "mae",
            "actual",
            "expected",
            "ratio",
            "coverage",
            "accuracy",
        ];
        let numbers = |m: &Measures| {
            [
                Some(m.rows as f64),
                m.deviance,
                m.null_deviance,
                m.deviance_explained,
                m.rmse,
                m.mae,
                m.actual,
                m.expected,
                m.ratio,
                m.coverage,
                m.accuracy,
            ]
        };
        tabulate(("group", names), self.lines().map(|(label, measures)| (label, numbers(measures))))
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = &self.overall;
        let [deviance, null, actual, expected] =
            [all.deviance, all.null_deviance, all.actual, all.expected].map(|x| significant(x, 5));
        let [rmse, mae, ratio] = [all.rmse, all.mae, all.ratio].map(|x| significant(x, 4));
        writeln!(f, "Rows      {}", count(all.rows))?;
        let explained = percent(all.deviance_explained);
        writeln!(
            f,
            "Deviance  {deviance}, and {null} for the constant model: {explained} explained"
        )?;
        if all.rmse.is_some() {
            writeln!(f, "Error     {rmse} root mean square, {mae} mean absolute")?;
            writeln!(f, "Total     {actual} actual, {expected} expected: a ratio of {ratio}")?;
        }
        if all.coverage.is_some() {
            let (coverage, level) = (percent(all.coverage), percent(self.level));
            writeln!(
                f,
                "Coverage  {coverage} of the rows lie in their {level} prediction interval"
            )?;
        }
        if all.accuracy.is_some() {
            writeln!(f, "Accuracy  {}", percent(all.accuracy))?;
        }
        self.notes.iter().try_for_each(|note| paragraph(f, "Note      ", note))?;
        let Some(by) = &self.by else { return Ok(()) };
        let line = |(label, m): (String, &Measures)| {
            let [deviance, rmse, actual, expected] =
                [m.deviance, m.rmse, m.actual, m.expected].map(|x| significant(x, 4));
            let [explained, covered, right] =
                [m.deviance_explained, m.coverage, m.accuracy].map(percent);
            [label, count(m.rows), deviance, explained, rmse, actual, expected, covered, right]
        };
        let header = [
            by,
            "Rows",
            "Deviance",
            "Explained",
            "RMSE",
            "Actual",
            "Expected",
            "Coverage",
            "Accuracy",
        ];
        table(f, header, self.lines().map(line))
    }
}
