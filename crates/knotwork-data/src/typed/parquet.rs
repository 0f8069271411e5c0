//! Parquet files, read a column and a range of rows at a time.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray};
use arrow_schema::{DataType, Field, Fields, Schema};
use knotwork_core::Wanted;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowSelector};
use parquet::arrow::{FieldLevels, ProjectionMask};
use parquet::arrow::{parquet_to_arrow_field_levels, parquet_to_arrow_schema};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::page_index::offset_index::PageLocation;
use rayon::prelude::*;

use super::arrays::Conversion;
use super::pages::{PageFile, Pages, wrong_row_count};
use super::schema::{Columns, Selection};
use super::{RowsOf, guarded};
use crate::block::{Block, Floats, Values};
use crate::budget::{Budget, encourage_buffer_reuse};
use crate::content::Content;
use crate::dataset::{Draft, Part};
use crate::{ReadError, ReadOptions};

/// Numbers are decoded in batches that stay in the processor's cache.
const BATCH_ROWS: usize = 8192;
const MOST_HELD_ROWS: usize = 1 << 20;
/// Below this size, a read is over before other threads could start.
const PARALLEL_BYTES: u64 = 1 << 20;

/// A Parquet file whose footer has been read.
#[derive(Debug)]
pub(crate) struct ParquetFile {
    pub columns: Columns,
    content: Content,
    metadata: Arc<ParquetMetaData>,
    /// The values of the columns that come from folders' names.
    constants: Vec<String>,
}

/// The wanted columns of one file.
#[derive(Debug)]
struct Projection {
    content: Content,
    metadata: Arc<ParquetMetaData>,
    columns: Vec<(Conversion, Supply)>,
}

/// Where a column's values come from.
#[derive(Debug)]
enum Supply {
    Stored { leaf: usize, levels: FieldLevels },
    Constant(String),
}

/// Rows of one row group.
#[derive(Debug)]
pub(crate) struct ParquetSlice {
    projection: Arc<Projection>,
    group: usize,
    rows: Range<usize>,
    /// For each column of a group that is cut into slices.
    locations: Option<Arc<[Vec<PageLocation>]>>,
    origin: RowsOf,
}

impl ParquetFile {
    pub fn open(
        content: Content,
        mut from_folders: Vec<(String, String)>,
    ) -> Result<Self, ReadError> {
        let file = PageFile::new(content.open()?);
        let (metadata, schema) = guarded(&content.name, || {
            let metadata = ParquetMetaDataReader::new().parse_and_finish(&file)?;
            let about = metadata.file_metadata();
            let schema = parquet_to_arrow_schema(about.schema_descr(), about.key_value_metadata())?;
            let mut counts =
                metadata.row_groups().iter().map(|group| u64::try_from(group.num_rows()));
            match counts.try_fold(0, |sum, rows| rows.ok()?.checked_add(sum)) {
                Some(rows) if Ok(rows) == about.num_rows().try_into() => Ok((metadata, schema)),
                _ => Err(wrong_row_count()),
            }
        })?;
        from_folders.retain(|(name, _)| schema.index_of(name).is_err());
        let added =
            from_folders.iter().map(|(name, _)| Field::new(name, DataType::Utf8, true).into());
        let fields: Fields = schema.fields().iter().cloned().chain(added).collect();
        let whole = Schema::new_with_metadata(fields, schema.metadata().clone());
        let mut columns = Columns::new(&content.name, Arc::new(whole))?;
        columns.stored = schema.fields().len();
        let constants = from_folders.into_iter().map(|(_, value)| value).collect();
        Ok(Self { columns, content, metadata: Arc::new(metadata), constants })
    }

    fn project(
        &self,
        conversions: &[Conversion],
        positions: &[usize],
    ) -> Result<Projection, ReadError> {
        let layout = self.metadata.file_metadata().schema_descr();
        // Text that the file keeps as a dictionary need not be spelled out for each row.
        let as_dictionary = |field: &Arc<Field>| match field.data_type() {
            text if holds_text(text) => {
                let coded = DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into());
                Arc::new(Field::clone(field).with_data_type(coded))
            }
            _ => field.clone(),
        };
        let stored = &self.columns.schema.fields()[..self.columns.stored];
        let hints: Fields = stored.iter().map(as_dictionary).collect();
        let supply = |position: usize| -> Result<_, ParquetError> {
            if let Some(constant) = position.checked_sub(stored.len()) {
                return Ok(Supply::Constant(self.constants[constant].clone()));
            }
            let mut leaves = 0..layout.num_columns();
            let leaf = leaves.find(|&leaf| layout.get_column_root_idx(leaf) == position);
            let mask = ProjectionMask::leaves(layout, leaf);
            let levels = parquet_to_arrow_field_levels(layout, mask, Some(&hints))?;
            Ok(Supply::Stored { leaf: leaf.ok_or_else(wrong_row_count)?, levels })
        };
        let supplies: Vec<_> = guarded(&self.content.name, || {
            positions.iter().map(|&position| supply(position)).collect()
        })?;
        // Parquet keeps the order of categories only if they are text.
        let sorting = |other: &Conversion| Conversion { sorts_numbers: true, ..other.clone() };
        let columns = conversions.iter().map(sorting).zip(supplies).collect();
        Ok(Projection { content: self.content.clone(), metadata: self.metadata.clone(), columns })
    }
}

fn holds_text(data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(_, values) => values.is_string(),
        other => other.is_string(),
    }
}

impl Projection {
    fn pages<'a>(
        &'a self,
        group: usize,
        locations: Option<&'a [PageLocation]>,
    ) -> Result<Pages<'a>, ReadError> {
        let file = Arc::new(PageFile::new(self.content.open()?));
        Ok(Pages { file, metadata: &self.metadata, group, locations })
    }

    /// Cuts each row group into equal slices of at most so many rows.
    fn slices(self: Arc<Self>, most_rows: usize) -> Result<Vec<ParquetSlice>, ReadError> {
        let mut origin = RowsOf { file: self.content.name.clone(), first: 0 };
        let mut slices = Vec::new();
        for (group, about) in self.metadata.row_groups().iter().enumerate() {
            let rows = about.num_rows() as usize;
            let locations = (rows > most_rows).then(|| self.locate_pages(group)).transpose()?;
            let step = rows.div_ceil(rows.div_ceil(most_rows).max(1)).max(1);
            slices.extend((0..rows).step_by(step).map(|start| ParquetSlice {
                projection: self.clone(),
                group,
                rows: start..rows.min(start + step),
                locations: locations.clone(),
                origin: origin.after(start),
            }));
            origin = origin.after(rows);
        }
        Ok(slices)
    }

    fn locate_pages(&self, group: usize) -> Result<Arc<[Vec<PageLocation>]>, ReadError> {
        let pages = self.pages(group, None)?;
        let locate = |(_, supply): &(_, Supply)| match supply {
            Supply::Stored { leaf, .. } => pages.locate(*leaf),
            Supply::Constant(_) => Ok(Vec::new()),
        };
        guarded(&self.content.name, || self.columns.iter().map(locate).collect())
    }
}

impl ParquetSlice {
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// Reads the rows for passing use.
    pub fn read(&self) -> Result<Block, ReadError> {
        let room = |rows| Floats::Owned(Vec::with_capacity(rows));
        self.block(|| self.column_indices().map(|column| self.column(column, room)).collect())
    }

    /// Reads the rows to be kept, with a column to a thread.
    fn hold(&self) -> Result<Block, ReadError> {
        self.block(|| {
            let columns = self.column_indices().into_par_iter();
            let columns: Vec<_> =
                columns.map(|column| self.column(column, Floats::lasting)).collect();
            columns.into_iter().collect()
        })
    }

    fn column_indices(&self) -> Range<usize> {
        0..self.projection.columns.len()
    }

    fn block(
        &self,
        read: impl FnOnce() -> Result<Vec<Values>, ReadError>,
    ) -> Result<Block, ReadError> {
        let columns = self.projection.content.unchanged(read)?;
        Ok(Block { rows: self.rows(), columns, origin: Arc::new(self.origin.clone()) })
    }

    fn column(&self, column: usize, room: fn(usize) -> Floats) -> Result<Values, ReadError> {
        let (file, rows) = (&*self.origin.file, self.rows());
        let (conversion, levels) = match &self.projection.columns[column] {
            (conversion, Supply::Stored { levels, .. }) => (conversion, levels),
            (conversion, Supply::Constant(text)) => {
                let array: ArrayRef = Arc::new(StringArray::new_repeated(text, rows));
                return conversion.values(&array, &self.origin);
            }
        };
        let locations = self.locations.as_ref().map(|all| &all[column][..]);
        let pages = self.projection.pages(self.group, locations)?;
        let selectors = vec![RowSelector::skip(self.rows.start), RowSelector::select(rows)];
        let selection = locations.map(|_| selectors.into());
        let batch_rows = if conversion.as_labels { rows } else { BATCH_ROWS.min(rows) };
        let mut batches = guarded(file, || {
            ParquetRecordBatchReader::try_new_with_row_groups(levels, &pages, batch_rows, selection)
        })?;
        let mut next = |expected: usize| match guarded(file, || batches.next().transpose())? {
            Some(batch) if batch.num_rows() == expected => Ok(batch.column(0).clone()),
            _ => Err(ReadError::damaged(file, wrong_row_count())),
        };
        if conversion.as_labels {
            return conversion.values(&next(rows)?, &self.origin);
        }
        let mut floats = room(rows);
        for done in (0..rows).step_by(batch_rows) {
            let array = next(batch_rows.min(rows - done))?;
            floats.extend(&conversion.floats(&array, &self.origin.after(done))?);
        }
        Ok(Values::Floats(floats))
    }
}

pub(crate) fn read_parquet(
    files: &[ParquetFile],
    wanted: &[Wanted],
    options: &ReadOptions,
) -> Result<Draft, ReadError> {
    let columns: Vec<_> = files.iter().map(|file| &file.columns).collect();
    let selection = Selection::new(&columns, wanted, options)?;
    let rows = files.iter().map(|file| file.metadata.file_metadata().num_rows() as u64);
    let row_bytes = (size_of::<f64>() * wanted.len().max(1)) as u64;
    let bytes = rows.fold(0, u64::saturating_add).saturating_mul(row_bytes);
    let budget = Budget::new(options.memory).modest();
    let fits = budget.holds(bytes);
    let most_rows = if fits { MOST_HELD_ROWS } else { budget.part_rows(wanted.len()) };
    let mut slices = Vec::new();
    for (file, positions) in files.iter().zip(&selection.positions) {
        let projection = Arc::new(file.project(&selection.conversions, positions)?);
        slices.extend(file.content.unchanged(|| projection.slices(most_rows))?);
    }
    let parts: Vec<_> = if !fits {
        encourage_buffer_reuse();
        slices.into_iter().map(|slice| Ok(Part::Parquet(slice))).collect()
    } else if bytes < PARALLEL_BYTES && rayon::current_thread_index().is_none() {
        slices.iter().map(|slice| slice.read().map(Part::Held)).collect()
    } else {
        slices.par_iter().map(|slice| slice.hold().map(Part::Held)).collect()
    };
    Ok(selection.draft(parts.into_iter().collect::<Result<_, _>>()?))
}
