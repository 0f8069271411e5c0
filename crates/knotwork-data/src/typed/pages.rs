//! The pages of one Parquet column in one row group.

use std::io::{BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use parquet::arrow::arrow_reader::RowGroups;
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::page_index::offset_index::PageLocation;
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use crate::content::Cursor;

/// A file as the Parquet library reads it. The library's own reader of files shares one position
/// among threads, and allocates whatever length a corrupt file asks for.
pub(super) struct PageFile {
    cursor: Cursor,
    /// Where a header was last read, which the library does not tell.
    last_header: AtomicU64,
}

impl PageFile {
    pub fn new(cursor: Cursor) -> Self {
        Self { cursor, last_header: AtomicU64::new(0) }
    }
}

impl Length for PageFile {
    fn len(&self) -> u64 {
        self.cursor.len()
    }
}

impl ChunkReader for PageFile {
    type T = BufReader<Cursor>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        self.last_header.store(start, Ordering::Relaxed);
        Ok(BufReader::with_capacity(256, self.cursor.at(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::EOF("a page lies beyond the end of the file".to_owned()));
        }
        let mut bytes = vec![0; length];
        self.cursor.at(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

/// One row group, as the source of one column's pages.
pub(super) struct Pages<'a> {
    pub file: Arc<PageFile>,
    pub metadata: &'a ParquetMetaData,
    pub group: usize,
    /// With these, rows are skipped without reading the headers of all the pages before them.
    pub locations: Option<&'a [PageLocation]>,
}

impl Pages<'_> {
    fn reader(&self, leaf: usize) -> Result<SerializedPageReader<PageFile>> {
        let chunk = self.metadata.row_group(self.group).column(leaf);
        let locations = self.locations.map(<[_]>::to_vec);
        SerializedPageReader::new(self.file.clone(), chunk, self.num_rows(), locations)
    }

    /// Finds the data pages from their headers, since few files carry an index of them.
    pub fn locate(&self, leaf: usize) -> Result<Vec<PageLocation>> {
        let mut reader = self.reader(leaf)?;
        let (mut starts, mut rows) = (Vec::new(), 0);
        while let Some(page) = reader.peek_next_page()? {
            if !page.is_dict {
                starts.push((self.file.last_header.load(Ordering::Relaxed), rows));
                rows += page.num_rows.or(page.num_levels).unwrap_or(0);
            }
            reader.skip_next_page()?;
        }
        if rows != self.num_rows() {
            return Err(wrong_row_count());
        }
        let (start, length) = self.metadata.row_group(self.group).column(leaf).byte_range();
        let ends = starts.iter().skip(1).map(|&(offset, _)| offset).chain([start + length]);
        let location = |(&(offset, first_row), end): (&(u64, usize), u64)| {
            Ok(PageLocation {
                offset: offset.try_into()?,
                compressed_page_size: end.saturating_sub(offset).try_into()?,
                first_row_index: first_row.try_into()?,
            })
        };
        starts.iter().zip(ends).map(location).collect()
    }
}

pub(super) fn wrong_row_count() -> ParquetError {
    ParquetError::General("it does not have the number of rows that it declares".to_owned())
}

impl RowGroups for Pages<'_> {
    fn num_rows(&self) -> usize {
        self.metadata.row_group(self.group).num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>> {
        Ok(Box::new(OneChunk(Some(Box::new(self.reader(leaf)?)))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.metadata.row_group(self.group)))
    }

    fn metadata(&self) -> &ParquetMetaData {
        self.metadata
    }
}

struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}
