//! Arrow files (Feather) and Arrow streams.

use std::io::{BufReader, Read};
use std::sync::Arc;

use arrow_array::RecordBatchReader;
use arrow_ipc::reader::{FileReader, StreamReader, read_footer_length};
use arrow_schema::ArrowError;
use knotwork_core::Wanted;

use super::schema::{Columns, Selection};
use super::{RowsOf, guarded};
use crate::block::{Block, Floats, Values};
use crate::budget::Budget;
use crate::content::{Content, first_bytes};
use crate::dataset::{Draft, Part};
use crate::store::Store;
use crate::{ReadError, ReadOptions};

/// An Arrow file whose schema has been read.
#[derive(Debug)]
pub(crate) struct ArrowFile {
    pub columns: Columns,
    content: Content,
}

impl ArrowFile {
    pub fn open(content: Content) -> Result<Self, ReadError> {
        let schema = batches(&content, None)?.schema();
        Ok(Self { columns: Columns::new(&content.name, schema)?, content })
    }

    fn read(
        &self,
        positions: &[usize],
        selection: &Selection,
        part_rows: usize,
        store: &Store,
    ) -> Result<Vec<Part>, ReadError> {
        let mut projection = positions.to_vec();
        projection.sort_unstable();
        projection.dedup();
        let mut batches = batches(&self.content, Some(projection.clone()))?;
        let mut origin = RowsOf { file: self.content.name.clone(), first: 0 };
        let mut parts = Vec::new();
        while let Some(batch) = guarded(&self.content.name, || batches.next().transpose())? {
            for start in (0..batch.num_rows()).step_by(part_rows) {
                let rows = part_rows.min(batch.num_rows() - start);
                let picked = selection.conversions.iter().zip(positions);
                let columns = picked.map(|(conversion, position)| {
                    let array = batch.column(projection.partition_point(|other| other < position));
                    // A shared buffer would keep the whole batch alive, unused columns and all.
                    Ok(match conversion.values(&array.slice(start, rows), &origin)? {
                        Values::Floats(shared) => Values::Floats(Floats::Owned(shared.to_vec())),
                        labels => labels,
                    })
                });
                let columns = columns.collect::<Result<_, ReadError>>()?;
                parts.push(store.keep(Block {
                    rows,
                    columns,
                    origin: Arc::new(origin.clone()),
                })?);
                origin = origin.after(rows);
            }
        }
        Ok(parts)
    }
}

fn batches(
    content: &Content,
    projection: Option<Vec<usize>>,
) -> Result<Box<dyn RecordBatchReader>, ReadError> {
    const END_OF_STREAM: [u8; 8] = [0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0];
    let cursor = content.open()?;
    let is_file = first_bytes(cursor.clone(), &content.name)?.starts_with(b"ARROW1");
    guarded(&content.name, || -> Result<Box<dyn RecordBatchReader>, ArrowError> {
        let mut tail = [0; 10];
        cursor.at(cursor.len().saturating_sub(10)).read_exact(&mut tail)?;
        // A stream cut between batches would otherwise pass for a shorter table.
        if is_file && read_footer_length(tail)? as u64 <= cursor.len() {
            Ok(Box::new(FileReader::try_new(cursor, projection)?))
        } else if !is_file && tail.ends_with(&END_OF_STREAM) {
            Ok(Box::new(StreamReader::try_new(BufReader::new(cursor), projection)?))
        } else {
            Err(ArrowError::IpcError("its end is missing".to_owned()))
        }
    })
}

pub(crate) fn read_arrow(
    files: &[ArrowFile],
    wanted: &[Wanted],
    options: &ReadOptions,
) -> Result<Draft, ReadError> {
    let columns: Vec<_> = files.iter().map(|file| &file.columns).collect();
    let selection = Selection::new(&columns, wanted, options)?;
    let budget = Budget::new(options.memory);
    let (store, part_rows) = (Store::new(budget), budget.part_rows(wanted.len()));
    let mut parts = Vec::new();
    for (file, positions) in files.iter().zip(&selection.positions) {
        parts.extend(
            file.content.unchanged(|| file.read(positions, &selection, part_rows, &store))?,
        );
    }
    Ok(selection.draft(parts))
}
