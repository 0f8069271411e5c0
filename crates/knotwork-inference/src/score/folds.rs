//! Cross-validation.

use knotwork_additive::{Gam, GamError};
use knotwork_core::{Source, Table};
use knotwork_model::Model;
use knotwork_model::anatomy::{Outside, UNSEEN};
use rand::RngExt;

use super::{Score, ScoreOptions, Scorer, Tally, Unusual};
use crate::error::{InferenceError, Result, require};
use crate::posterior::generator;
use crate::subset::Filtered;
use crate::text::count;

/// The most folds.
const MAX_FOLDS: usize = 1000;

/// How rows are dealt into folds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Folds {
    /// The number of folds.
    pub count: usize,
    /// Whether each fold is a run of neighbouring rows, as a time series needs.
    pub blocked: bool,
    /// The seed of random folds.
    pub seed: u64,
}

impl Default for Folds {
    /// Five random folds, with the seed 1.
    fn default() -> Self {
        Self { count: 5, blocked: false, seed: 1 }
    }
}

impl Folds {
    /// A row's fold. Each run of `count` rows is dealt from a random start, so sizes differ by at most 1.
    fn of(self, row: usize, rows: usize) -> usize {
        if self.blocked {
            return (row as u128 * self.count as u128 / rows as u128) as usize;
        }
        let run = (row / self.count) as u64;
        let start = generator(self.seed.rotate_left(32) ^ run).random_range(0..self.count as u32);
        (row + start as usize) % self.count
    }
}

/// Fits a model without each fold in turn, and scores it on that fold. The groups are the folds.
///
/// A row that its fit cannot predict, such as one whose level the other folds lack, is left out with a
/// note. So is a fold without which the model cannot be fitted.
pub fn cross_validate(gam: &Gam, source: &dyn Source, folds: Folds) -> Result<Score> {
    let message = format!("cross-validation needs from 2 folds to the limit of {MAX_FOLDS}");
    require((2..=MAX_FOLDS).contains(&folds.count), message)?;
    let (mut starts, mut rows) = (Vec::new(), 0);
    for index in 0..source.parts() {
        starts.push(rows);
        rows += source.part(index)?.rows();
    }
    require(folds.count <= rows, format!("{} folds are too many for {rows} rows", folds.count))?;

    let level = ScoreOptions::default().level;
    let (mut groups, mut unusual) = (Vec::new(), Unusual::default());
    let (mut failures, mut notes, mut skipped) = (Vec::new(), Vec::new(), 0);
    for fold in 0..folds.count {
        let members = |part: usize, table: &Table<'_>, inside: bool| -> Vec<usize> {
            let belongs = |row: &usize| (folds.of(starts[part] + row, rows) == fold) == inside;
            (0..table.rows()).filter(belongs).collect()
        };
        let model =
            match gam.fit(&Filtered::by(source, |part, table| Ok(members(part, table, false)))) {
                Ok(model) => model,
                Err(stopped @ GamError::Stopped) => return Err(stopped.into()),
                Err(error) => {
                    notes.push(format!(
                        "fold {} is not scored, as the fit without it failed: {error}",
                        fold + 1
                    ));
                    failures.push(error);
                    continue;
                }
            };
        if !model.converged() {
            notes.push(format!("the fit without fold {} did not converge", fold + 1));
        }
        let (scorer, mut total) = (Scorer::new(&model, level), Tally::default());
        for part in 0..source.parts() {
            let table = source.part(part)?;
            let held_out = table.select(members(part, &table, true));
            let known = held_out.select(predictable(&model, &held_out)?);
            skipped += held_out.rows() - known.rows();
            scorer.tally(&known, &mut unusual, |_, tally| total += tally)?;
        }
        groups.push(((fold + 1).to_string(), total));
    }
    if let Some(error) = failures.pop().filter(|_| groups.is_empty()) {
        return Err(InferenceError::Fit(error));
    }
    if skipped > 0 {
        let what = "are not scored, for a level or a range that the other folds lack";
        notes.push(format!("{} of the rows {what}", count(skipped)));
    }
    let mut score = Score::new(Some("fold".into()), groups, unusual, level)?;
    score.notes.extend(notes);
    Ok(score)
}

/// The rows that a model would not refuse for a new level or a value beyond its range.
fn predictable(model: &Model, table: &Table<'_>) -> Result<Vec<usize>> {
    let (frame, design) = (&model.record().frame, &model.record().design);
    let fixed =
        model.terms().iter().filter(|term| !term.smooth().is_some_and(|smooth| smooth.random));
    let levelled: Vec<_> =
        fixed.flat_map(|term| design.inputs(term)).chain(frame.response).collect();
    let strict =
        design.blocks.iter().flat_map(|b| &b.margins).filter(|m| m.outside == Outside::Refuse);
    let bounded: Vec<_> = strict.flat_map(|margin| margin.inputs.iter().copied()).collect();
    let mut rows: Vec<usize> = (0..table.rows()).collect();
    for (index, variable) in frame.variables.iter().enumerate() {
        let (low, high) = match variable.range() {
            Some(range) if bounded.contains(&index) => range,
            None if levelled.contains(&index) => (UNSEEN.next_up(), f64::INFINITY),
            _ => continue,
        };
        let values = variable.encode(variable.evaluate(table)?);
        rows.retain(|&row| values[row].is_nan() || (low..=high).contains(&values[row]));
    }
    Ok(rows)
}
