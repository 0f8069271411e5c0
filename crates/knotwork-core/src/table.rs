//! Named columns of equal length.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use crate::{Column, find_name, near_miss};

/// Why data could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DataError {
    /// No column has the name.
    #[error("there is no column `{name}`{}", advice(name, columns))]
    UnknownColumn {
        /// The name that was asked for.
        name: String,
        /// The names that there are.
        columns: Vec<String>,
    },
    /// Two columns have the name.
    #[error("two columns are named `{0}`; rename one")]
    RepeatedColumn(String),
    /// A column's length is not the table's.
    #[error("column `{name}` has {rows} rows, but the columns before it have {expected}")]
    UnequalLengths {
        /// The column.
        name: String,
        /// Its length.
        rows: usize,
        /// The table's length.
        expected: usize,
    },
    /// A reader's own error.
    #[error(transparent)]
    Reader(Box<dyn std::error::Error + Send + Sync>),
}

fn advice(name: &str, columns: &[String]) -> String {
    const MOST_LISTED: usize = 12;
    if let Some(near) = near_miss(name, columns) {
        return format!("; did you mean `{near}`?");
    }
    let listed = columns[..columns.len().min(MOST_LISTED)].join(", ");
    let more = if columns.len() > MOST_LISTED { ", …" } else { "" };
    format!("; the columns are {listed}{more}")
}

/// Says where a table's rows came from.
pub trait Origin: Debug + Send + Sync {
    /// A row's place, for a message: "sales.csv, line 152".
    fn place(&self, row: usize) -> String;
}

/// Named columns of equal length, borrowed or owned.
///
/// ```
/// # use knotwork_core::Table;
/// let dose = [1.0, 2.0, 4.0];
/// let table = Table::new().with("dose", &dose)?.with("arm", vec!["a", "b", "a"])?;
/// assert_eq!(table.rows(), 3);
/// # Ok::<(), knotwork_core::DataError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Table<'a> {
    names: Vec<String>,
    columns: Vec<Column<'a>>,
    rows: Option<usize>,
    origin: Option<Arc<dyn Origin>>,
    /// The origin's index of this table's first row.
    first_row: usize,
}

impl<'a> Table<'a> {
    /// A table whose first column will set its length.
    pub fn new() -> Self {
        Self::default()
    }

    /// A table of a given length, with no columns yet.
    pub fn of_length(rows: usize) -> Self {
        Self { rows: Some(rows), ..Self::default() }
    }

    /// Adds a column.
    pub fn with(
        mut self,
        name: impl Into<String>,
        column: impl Into<Column<'a>>,
    ) -> Result<Self, DataError> {
        let (name, column) = (name.into(), column.into());
        let expected = *self.rows.get_or_insert(column.rows());
        if column.rows() != expected {
            return Err(DataError::UnequalLengths { name, rows: column.rows(), expected });
        }
        if self.names.contains(&name) {
            return Err(DataError::RepeatedColumn(name));
        }
        self.names.push(name);
        self.columns.push(column);
        Ok(self)
    }

    /// Records where the rows came from.
    pub fn with_origin(self, origin: Arc<dyn Origin>) -> Self {
        Self { origin: Some(origin), first_row: 0, ..self }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows.unwrap_or(0)
    }

    /// The columns' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The columns, in the order of their names.
    pub fn columns(&self) -> &[Column<'a>] {
        &self.columns
    }

    /// The column with a name, as [`find_name`] matches it.
    pub fn column(&self, name: &str) -> Result<&Column<'a>, DataError> {
        Ok(&self.columns[find_name(name, &self.names)?])
    }

    /// A row's place, for a message.
    pub fn place(&self, row: usize) -> String {
        let row = self.first_row + row;
        self.origin.as_ref().map_or_else(|| format!("row {}", row + 1), |origin| origin.place(row))
    }

    /// Borrows a range of rows, which keep their places.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    pub fn slice(&self, rows: Range<usize>) -> Table<'_> {
        Table {
            names: self.names.clone(),
            columns: self.columns.iter().map(|column| column.slice(rows.clone())).collect(),
            rows: Some(rows.len()),
            origin: self.origin.clone(),
            first_row: self.first_row + rows.start,
        }
    }

    /// Copies the listed rows, which keep their places.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    pub fn select(&self, rows: Vec<usize>) -> Table<'static> {
        let parent =
            Table { origin: self.origin.clone(), first_row: self.first_row, ..Table::default() };
        Table {
            names: self.names.clone(),
            columns: self.columns.iter().map(|column| column.select(&rows)).collect(),
            rows: Some(rows.len()),
            origin: Some(Arc::new(Selection { parent, rows })),
            first_row: 0,
        }
    }
}

/// The origin of selected rows.
#[derive(Debug)]
struct Selection {
    /// The table that they were taken from, without its columns.
    parent: Table<'static>,
    rows: Vec<usize>,
}

impl Origin for Selection {
    fn place(&self, row: usize) -> String {
        self.parent.place(self.rows.get(row).copied().unwrap_or(row))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_keep_their_places_through_slices_and_selections() {
        let table = Table::new().with("x", vec![0.0; 10]).unwrap();
        assert_eq!(table.slice(2..9).select(vec![1, 3, 5]).slice(1..3).place(1), "row 8");
    }

    #[test]
    fn an_unknown_column_gets_the_near_miss() {
        let table = Table::new().with(" Site", vec![1.0]).unwrap();
        assert!(table.column("site").is_ok());
        assert!(table.column("stie").unwrap_err().to_string().contains("Site`?"));
    }
}
