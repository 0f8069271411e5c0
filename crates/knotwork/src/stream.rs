//! Results with a row for each input row, made a batch at a time so that memory stays bounded.
//!
//! ```
//! use knotwork::prelude::*;
//! use knotwork::stream::Stream;
//!
//! let data = Table::new().with("x", &[1.0, 2.0, 3.0])?.with("y", &[2.1, 3.8, 6.1])?;
//! let model = Gam::formula("y ~ poly(x, 1)")?.fit(&data)?;
//! let predict = Predict::new(&model, PredictOptions::default())?;
//!
//! let new = Table::new().with("id", vec!["a", "b"])?.with("x", &[2.0, 9.0])?;
//! let notes = Stream::predictions(&predict).keep(&["id".into()]).run(&new, |batch| {
//!     assert_eq!(batch.table.names(), ["id", "fit"]);
//!     Ok::<(), knotwork::Error>(())
//! })?;
//! assert!(notes[0].starts_with("1 row has an input beyond"));
//! # Ok::<(), knotwork::Error>(())
//! ```

use knotwork_additive::DesignBasis;
use knotwork_core::{Kind, Reading, Source, Table, Wanted, find_name};
use knotwork_inference::{Effect, Predict, Predicted};

use crate::Error;

/// The most cells in a batch of results.
const CELLS_PER_BATCH: usize = 1 << 22;

/// The wanted columns and, as text, those of `keep` that are not among them. `names` are the data's.
pub fn with_kept(mut wanted: Vec<Wanted>, keep: &[String], names: &[String]) -> Vec<Wanted> {
    let position = |name: &str| find_name(name, names).ok();
    for name in keep {
        let own = position(name);
        if own.is_none() || wanted.iter().all(|other| position(&other.name) != own) {
            wanted.push(Wanted { name: name.clone(), reading: Reading::As(Kind::Label) });
        }
    }
    wanted
}

/// The results for a run of input rows.
#[derive(Debug)]
#[non_exhaustive]
pub struct Batch<'a> {
    /// The kept columns, then the results.
    pub table: Table<'a>,
    /// The share of the source that is done, these rows included.
    pub done: f64,
}

#[derive(Clone, Copy)]
enum Computation<'a> {
    Predictions(&'a Predict<'a>),
    Effect(&'a Effect<'a>),
    Basis(&'a DesignBasis),
}

/// A computation on each row of a source.
#[derive(Clone, Copy)]
pub struct Stream<'a> {
    computation: Computation<'a>,
    keep: &'a [String],
}

impl<'a> Stream<'a> {
    /// A model's predictions.
    pub fn predictions(predict: &'a Predict<'a>) -> Self {
        Self { computation: Computation::Predictions(predict), keep: &[] }
    }

    /// One term's effect.
    pub fn effect(effect: &'a Effect<'a>) -> Self {
        Self { computation: Computation::Effect(effect), keep: &[] }
    }

    /// A formula's design matrix.
    pub fn basis(basis: &'a DesignBasis) -> Self {
        Self { computation: Computation::Basis(basis), keep: &[] }
    }

    /// Copies input columns before the results. One that has a result's name gets `_input` after it.
    pub fn keep(self, keep: &'a [String]) -> Self {
        Self { keep, ..self }
    }

    /// Hands each batch to a function, in order, and returns notes on unusual rows. There is at
    /// least one batch, so that a source with no rows still gives the columns.
    pub fn run<E: From<Error>>(
        &self,
        source: &dyn Source,
        mut take: impl FnMut(Batch<'_>) -> Result<(), E>,
    ) -> Result<Vec<String>, E> {
        let mut unusual = Unusual::default();
        let mut known_batch_rows = None;
        for index in 0..source.parts() {
            let part = source.part(index).map_err(Error::from)?;
            let batch_rows = match known_batch_rows {
                Some(rows) => rows,
                None => *known_batch_rows.insert(self.batch_rows(&part)?),
            };
            let batches = part.rows().div_ceil(batch_rows).max(1);
            for batch in 0..batches {
                let rows = batch * batch_rows..part.rows().min((batch + 1) * batch_rows);
                let input = part.slice(rows);
                let results = self.compute(&input, &mut unusual)?;
                let parts_done = index as f64 + (batch + 1) as f64 / batches as f64;
                let table = self.after_kept(&input, &results)?;
                take(Batch { table, done: parts_done / source.parts() as f64 })?;
            }
        }
        Ok(unusual.notes())
    }

    fn batch_rows(&self, part: &Table<'_>) -> Result<usize, Error> {
        let header = self.compute(&part.slice(0..0), &mut Unusual::default())?;
        Ok(CELLS_PER_BATCH.div_ceil(header.columns().len().max(1)))
    }

    fn compute(&self, input: &Table<'_>, unusual: &mut Unusual) -> Result<Table<'static>, Error> {
        match self.computation {
            Computation::Predictions(predict) => Ok(unusual.count(predict.apply(input)?)),
            Computation::Effect(effect) => Ok(unusual.count(effect.at(input)?)),
            Computation::Basis(basis) => {
                let matrix = basis.matrix(input)?;
                let mut named = basis.names().iter().zip(matrix.column_iter());
                Ok(named.try_fold(Table::of_length(input.rows()), |table, (name, column)| {
                    table.with(name, column.as_slice().to_vec())
                })?)
            }
        }
    }

    fn after_kept<'t>(
        &self,
        input: &'t Table<'_>,
        results: &'t Table<'_>,
    ) -> Result<Table<'t>, Error> {
        if self.keep.is_empty() {
            return Ok(results.slice(0..results.rows()));
        }
        let mut table = Table::new();
        let is_first = |(index, name): &(usize, &String)| !self.keep[..*index].contains(name);
        for (_, name) in self.keep.iter().enumerate().filter(is_first) {
            let suffix = if results.names().contains(name) { "_input" } else { "" };
            table = table
                .with(format!("{name}{suffix}"), input.column(name)?.slice(0..input.rows()))?;
        }
        for (name, column) in results.names().iter().zip(results.columns()) {
            table = table.with(name, column.slice(0..results.rows()))?;
        }
        Ok(table)
    }
}

/// Counts of the rows that a user should hear of.
#[derive(Default)]
struct Unusual {
    outside: usize,
    new_levels: usize,
}

impl Unusual {
    fn count(&mut self, predicted: Predicted) -> Table<'static> {
        self.outside += predicted.rows_outside;
        self.new_levels += predicted.rows_with_new_levels;
        predicted.table
    }

    fn notes(&self) -> Vec<String> {
        let note = |rows: usize, what: &str| match rows {
            0 => None,
            1 => Some(format!("1 row has {what}")),
            _ => Some(format!("{rows} rows have {what}")),
        };
        let outside = "an input beyond its training range, where the model extrapolates";
        let new_level = "a new level of a random effect, which takes the population's value";
        note(self.outside, outside).into_iter().chain(note(self.new_levels, new_level)).collect()
    }
}
