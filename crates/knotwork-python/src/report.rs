//! An answer in each of the forms that it has.

use std::fmt::Display;

use knotwork::core::Table;
use knotwork::inference::Score;
use pyo3::prelude::*;
use serde::Serialize;

use crate::failure::{Failure, KnotworkWarning, Result, warn};
use crate::results::{ResultColumn, Results};

/// A summary, a score, a check or a comparison.
#[pyclass(frozen, module = "knotwork._native")]
pub struct Report {
    #[pyo3(get)]
    text: String,
    #[pyo3(get)]
    json: String,
    #[pyo3(get)]
    pub html: Option<String>,
    table: Option<Table<'static>>,
}

impl Report {
    pub fn new(answer: &(impl Display + Serialize), table: Option<Table<'static>>) -> Result<Self> {
        let json = serde_json::to_string(answer).map_err(Failure::data)?;
        Ok(Self { text: answer.to_string(), json, html: None, table })
    }

    /// Also warns of the score's notes.
    pub fn of_score(py: Python<'_>, score: &Score) -> Result<Self> {
        warn::<KnotworkWarning>(py, &score.notes)?;
        Self::new(score, Some(score.to_table()?))
    }
}

#[pymethods]
impl Report {
    fn table<'py>(&self, py: Python<'py>) -> Result<Option<Vec<ResultColumn<'py>>>> {
        self.table.as_ref().map(|table| Results::of_table(table).deliver(py)).transpose()
    }
}
