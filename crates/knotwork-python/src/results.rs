//! Tables of results as NumPy arrays.

use std::collections::HashMap;

use knotwork::core::{Column, Kind, Table};
use knotwork::stream::Stream;
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::failure::{KnotworkWarning, Result, warn};
use crate::input::Rows;

/// `knotwork._outputs.ResultColumn`: a name, a kind, the values or codes, and the levels.
pub type ResultColumn<'py> = (String, String, Bound<'py, PyArray1<f64>>, Vec<String>);

/// A column that grows. Text is the index of its level, or NaN.
struct Growing {
    name: String,
    kind: Kind,
    values: Vec<f64>,
    levels: Vec<String>,
    indices: HashMap<String, usize>,
}

impl Growing {
    fn new((name, column): (&String, &Column<'_>)) -> Self {
        let (values, levels, indices) = Default::default();
        Self { name: name.clone(), kind: column.kind(), values, levels, indices }
    }

    fn extend(&mut self, column: &Column<'_>) {
        let Column::Labels(labels) = column else {
            return self.values.extend_from_slice(column.numbers().unwrap_or_default());
        };
        let index = |level: &String| {
            *self.indices.entry(level.clone()).or_insert_with(|| {
                self.levels.push(level.clone());
                self.levels.len() - 1
            }) as f64
        };
        let indices: Vec<f64> = labels.levels.iter().map(index).collect();
        let recode = |&code: &u32| indices.get(code as usize).copied().unwrap_or(f64::NAN);
        self.values.extend(labels.codes.iter().map(recode));
    }
}

/// Tables with the same columns, one below another, and notes on them.
#[derive(Default)]
pub struct Results {
    columns: Vec<Growing>,
    pub notes: Vec<String>,
}

impl Results {
    pub fn of_table(table: &Table<'_>) -> Self {
        let mut results = Self::default();
        results.append(table);
        results
    }

    pub fn of_stream(stream: Stream<'_>, rows: &Rows<'_>) -> Result<Self> {
        let mut results = Self::default();
        results.notes = stream.run(rows, |batch| -> Result<()> {
            results.append(&batch.table);
            Ok(rows.unless_interrupted()?)
        })?;
        Ok(results)
    }

    fn append(&mut self, table: &Table<'_>) {
        if self.columns.is_empty() {
            self.columns = table.names().iter().zip(table.columns()).map(Growing::new).collect();
        }
        self.columns.iter_mut().zip(table.columns()).for_each(|(own, column)| own.extend(column));
    }

    /// Warns of the notes, and hands the columns' memory to NumPy.
    pub fn deliver(self, py: Python<'_>) -> Result<Vec<ResultColumn<'_>>> {
        warn::<KnotworkWarning>(py, self.notes)?;
        let deliver = |Growing { name, kind, values, levels, .. }| {
            (name, kind.to_string(), PyArray1::from_vec(py, values), levels)
        };
        Ok(self.columns.into_iter().map(deliver).collect())
    }
}
