//! Formats whose columns have types: Parquet, Arrow files and Arrow batches.

mod arrays;
mod ipc;
mod pages;
mod parquet;
mod schema;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use knotwork_core::{Origin, Wanted};

pub(crate) use self::ipc::{ArrowFile, read_arrow};
pub(crate) use self::parquet::{ParquetFile, ParquetSlice, read_parquet};
use self::schema::{Columns, Selection};
use crate::block::Block;
use crate::dataset::{Draft, Part};
use crate::{ReadError, ReadOptions};

/// Consecutive rows of a file.
#[derive(Clone, Debug)]
struct RowsOf {
    file: Arc<str>,
    first: usize,
}

impl RowsOf {
    fn after(&self, rows: usize) -> Self {
        Self { file: self.file.clone(), first: self.first + rows }
    }
}

impl Origin for RowsOf {
    fn place(&self, row: usize) -> String {
        format!("{}, row {}", self.file, self.first + row + 1)
    }
}

/// Runs a library's decoder, which meets some kinds of corruption with a panic.
fn guarded<T, E: ToString>(
    file: &str,
    decode: impl FnOnce() -> Result<T, E>,
) -> Result<T, ReadError> {
    match catch_unwind(AssertUnwindSafe(decode)) {
        Ok(outcome) => outcome.map_err(|reason| ReadError::damaged(file, reason)),
        Err(_) => Err(ReadError::damaged(file, "its parts do not agree")),
    }
}

pub(crate) fn read_batches(
    schema: &SchemaRef,
    batches: &[RecordBatch],
    wanted: &[Wanted],
) -> Result<Draft, ReadError> {
    const NAME: &str = "the data";
    let columns = Columns::new(NAME, schema.clone())?;
    let selection = Selection::new(&[&columns], wanted, &ReadOptions::default())?;
    let mut origin = RowsOf { file: NAME.into(), first: 0 };
    let mut parts = Vec::new();
    for batch in batches {
        let types = |schema: &SchemaRef| -> Vec<_> {
            schema.fields().iter().map(|field| field.data_type().clone()).collect()
        };
        if types(batch.schema_ref()) != types(schema) {
            let difference = "a batch has other types".to_owned();
            return Err(columns.header.differs_from(&columns.header, difference));
        }
        let picked = selection.conversions.iter().zip(&selection.positions[0]);
        let values = picked.map(|(conversion, &at)| conversion.values(batch.column(at), &origin));
        let (rows, columns) = (batch.num_rows(), values.collect::<Result<_, _>>()?);
        parts.push(Part::Held(Block { rows, columns, origin: Arc::new(origin.clone()) }));
        origin = origin.after(rows);
    }
    Ok(selection.draft(parts))
}
