//! CSV, Parquet and Arrow files as sources of rows.
//!
//! ```
//! use knotwork::data::{Data, Input, ReadOptions};
//! use knotwork::prelude::*;
//!
//! let text = "dose,yield\n1,2.1\n2,3.9\n3,6.1\n4,7.9\n99,0\n";
//! let input = Input::from_bytes("trial.csv", text, &ReadOptions::default())?;
//! let data = Data::from(input).filter("dose < 10")?.filter("dose > 1")?;
//!
//! let gam = Gam::formula("yield ~ dose")?;
//! let model = gam.fit(&data.load(gam.wanted(data.names())?)?)?;
//! assert_eq!(Summary::new(&model).rows_used, 3);
//! # Ok::<(), knotwork::Error>(())
//! ```

use std::path::{Path, PathBuf};

use knotwork_core::{DataError, Field, Source, Table, Wanted};
pub use knotwork_data::*;
use knotwork_inference::Condition;

use crate::Error;

/// An opened input, and the condition that its rows must meet, if any.
#[derive(Debug)]
pub struct Data {
    input: Input,
    condition: Option<Condition>,
}

impl From<Input> for Data {
    fn from(input: Input) -> Self {
        Self { input, condition: None }
    }
}

impl Data {
    /// Opens a file, a pipe, a folder, a glob, or standard input for `-`.
    pub fn open(location: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        Ok(Input::open(location.as_ref(), options)?.into())
    }

    /// Keeps the rows that meet a condition, such as `date < "2012-11-01"`, and any earlier ones.
    pub fn filter(self, condition: &str) -> Result<Self, Error> {
        let added = Condition::parse(condition)?;
        let condition = match self.condition {
            Some(earlier) => earlier.and(&added)?,
            None => added,
        };
        Ok(Self { condition: Some(condition), ..self })
    }

    /// The columns' names.
    pub fn names(&self) -> &[String] {
        self.input.names()
    }

    /// The files that are read, in order; none for standard input.
    pub fn files(&self) -> &[PathBuf] {
        self.input.files()
    }

    /// Reads the wanted columns and those of the condition, or prepares to stream them.
    pub fn load(&self, wanted: Vec<Wanted>) -> Result<Rows, Error> {
        self.load_keeping(wanted, &[])
    }

    /// The same, with more columns that are only to be copied to the output. They are read as
    /// text, so that `007` and long identifiers stay as they are.
    pub fn load_keeping(&self, mut wanted: Vec<Wanted>, keep: &[String]) -> Result<Rows, Error> {
        if let Some(condition) = &self.condition {
            wanted = condition.wanted(wanted);
        }
        let dataset = self.input.load(&crate::stream::with_kept(wanted, keep, self.names()))?;
        let notes = dataset.notes().to_vec();
        let mut rows = Rows { dataset, condition: self.condition.clone(), notes };
        if rows.condition.is_some() && rows.is_empty()? && rows.dataset.rows() > 0 {
            rows.notes
                .push(format!("none of the {} rows meets the condition", rows.dataset.rows()));
        }
        Ok(rows)
    }
}

/// The loaded columns of [`Data`], in the rows that meet its condition.
#[derive(Debug)]
pub struct Rows {
    dataset: Dataset,
    condition: Option<Condition>,
    notes: Vec<String>,
}

impl Rows {
    /// What a user should be told about the reading, such as lines that were skipped.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    fn is_empty(&self) -> Result<bool, Error> {
        for index in 0..self.parts() {
            if self.chosen(index)?.rows() > 0 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn chosen(&self, index: usize) -> Result<Table<'_>, Error> {
        let table = self.dataset.part(index)?;
        let Some(condition) = &self.condition else { return Ok(table) };
        let rows = condition.rows(&table)?;
        Ok(if rows.len() == table.rows() { table } else { table.select(rows) })
    }
}

impl Source for Rows {
    fn fields(&self) -> Vec<Field> {
        self.dataset.fields()
    }

    fn parts(&self) -> usize {
        self.dataset.parts()
    }

    fn part(&self, index: usize) -> Result<Table<'_>, DataError> {
        self.chosen(index).map_err(|error| DataError::Reader(error.into()))
    }

    fn fits_in_memory(&self) -> bool {
        self.dataset.fits_in_memory()
    }
}
