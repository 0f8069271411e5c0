//! How well a model predicts rows whose response is known.

mod display;
mod folds;
mod tally;

use std::collections::HashMap;

use knotwork_core::{Column, Source, Table, Wanted};
use knotwork_formula::{Argument, Call, Expr, Node};
use knotwork_model::Model;
use serde::Serialize;

pub use folds::{Folds, cross_validate};
use tally::{Scorer, Tally, Unusual};

use crate::error::{InferenceError, Result, check_level};
use crate::frames::{tabulate, with_column};
use crate::observed::observed_columns;
use crate::text::count;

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
    fn new(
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
