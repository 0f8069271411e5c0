//! A sample in a scratch folder, for the programs that read files.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use arrow_array::{ArrayRef, Float64Array, RecordBatch, StringArray};
use knotwork::core::{Column, Table};
use knotwork::data::TableWriter;
use knotwork_benches::Sample;
use parquet::arrow::ArrowWriter;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use rayon::prelude::*;
use tempfile::TempDir;

pub struct Files {
    pub sample: Sample,
    pub table: Table<'static>,
    folder: TempDir,
}

impl Files {
    pub fn new(sample: Sample) -> Result<Self> {
        Ok(Self { sample, table: sample.table()?, folder: tempfile::tempdir()? })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn parquet(&self) -> Result<PathBuf> {
        self.written("data.parquet", |path| write_parquet(path, [batch(&self.table)]))
    }

    pub fn csv(&self) -> Result<PathBuf> {
        self.written("data.csv", |path| write_csv(path, &self.table))
    }

    /// A file that is written when it is first needed.
    fn written(&self, name: &str, write: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let path = self.path(name);
        if !path.exists() {
            write(&path)?;
        }
        Ok(path)
    }
}

pub fn write_csv(path: &Path, table: &Table<'_>) -> Result<()> {
    Ok(TableWriter::new(File::create(path)?).write(table)?)
}

/// Writes a sample that need not fit in memory, as parts that each have a seed of their own.
pub fn write_in_parts(path: &Path, sample: Sample) -> Result<()> {
    const PART_ROWS: usize = 1 << 20;
    let draw = |&start: &usize| {
        let (rows, seed) =
            (PART_ROWS.min(sample.rows - start), sample.seed ^ ((start as u64) << 12));
        batch(&Sample { rows, seed, ..sample }.table()?)
    };
    let starts: Vec<usize> = (0..sample.rows).step_by(PART_ROWS).collect();
    let rounds = starts.chunks(rayon::current_num_threads());
    write_parquet(path, rounds.flat_map(|round| round.par_iter().map(draw).collect::<Vec<_>>()))
}

/// Without compression, which random numbers defeat, and with dictionaries for factors only.
fn write_parquet(
    path: &Path,
    batches: impl IntoIterator<Item = Result<RecordBatch>>,
) -> Result<()> {
    let properties = WriterProperties::builder()
        .set_statistics_enabled(EnabledStatistics::None)
        .set_dictionary_enabled(false)
        .set_column_dictionary_enabled("g".into(), true)
        .set_column_dictionary_enabled("h".into(), true);
    let mut batches = batches.into_iter();
    let Some(first) = batches.next().transpose()? else { return Ok(()) };
    let mut writer =
        ArrowWriter::try_new(File::create(path)?, first.schema(), Some(properties.build()))?;
    for batch in [Ok(first)].into_iter().chain(batches) {
        writer.write(&batch?)?;
    }
    writer.close()?;
    Ok(())
}

fn batch(table: &Table<'_>) -> Result<RecordBatch> {
    let array = |column: &Column<'_>| -> ArrayRef {
        match column {
            Column::Labels(labels) => {
                Arc::new(StringArray::from_iter((0..table.rows()).map(|row| labels.get(row))))
            }
            _ => Arc::new(Float64Array::from(column.numbers().unwrap_or_default().to_vec())),
        }
    };
    Ok(RecordBatch::try_from_iter(table.names().iter().zip(table.columns().iter().map(array)))?)
}
