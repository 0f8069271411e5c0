//! Tables as CSV.

use std::io::{self, Write};
use std::ops::Range;

use knotwork_core::{Column, Table};
use rayon::prelude::*;

use crate::cells::{write_boolean, write_date, write_number};

/// The cells that one thread formats at a time.
const CELLS_PER_CHUNK: usize = 1 << 15;

/// Writes tables with the same columns as one CSV file.
///
/// Numbers take the fewest digits that read back exactly, dates are ISO 8601, and missing values
/// are empty cells. Text that a spreadsheet would take for a formula gets a tab before it, which
/// reading trims off again. Output goes out in large pieces, so it needs no buffer.
#[derive(Debug)]
pub struct TableWriter<W> {
    out: W,
    /// The header, once it is written.
    names: Option<Vec<String>>,
    buffers: Vec<Vec<u8>>,
}

impl<W: Write> TableWriter<W> {
    /// A writer that has written nothing yet.
    pub fn new(out: W) -> Self {
        Self { out, names: None, buffers: Vec::new() }
    }

    /// Writes a table's rows, after the header if it is the first, and flushes the output.
    pub fn write(&mut self, table: &Table<'_>) -> io::Result<()> {
        self.write_header(table.names())?;
        let chunk_rows = (CELLS_PER_CHUNK / table.columns().len().max(1)).max(1);
        let is_large = table.rows() > chunk_rows;
        self.buffers
            .resize(if is_large { 4 * rayon::current_num_threads() } else { 1 }, Vec::new());
        for first in (0..table.rows()).step_by(chunk_rows * self.buffers.len()) {
            let format = |(chunk, buffer): (usize, &mut Vec<u8>)| {
                let start = first + chunk * chunk_rows;
                format_rows(table.columns(), start..table.rows().min(start + chunk_rows), buffer);
            };
            if is_large {
                self.buffers.par_iter_mut().enumerate().for_each(format);
            } else {
                self.buffers.iter_mut().enumerate().for_each(format);
            }
            self.buffers.iter().try_for_each(|buffer| self.out.write_all(buffer))?;
        }
        self.out.flush()
    }

    /// Gives the output back.
    pub fn into_inner(self) -> W {
        self.out
    }

    fn write_header(&mut self, names: &[String]) -> io::Result<()> {
        match &self.names {
            Some(first) if first == names => Ok(()),
            Some(_) => Err(io::Error::other("a table's columns are not those of the header")),
            None => {
                let mut line = Vec::new();
                write_row(names, &mut line, |name, line| write_text(name, line));
                self.names = Some(names.to_vec());
                self.out.write_all(&line)
            }
        }
    }
}

fn format_rows(columns: &[Column<'_>], rows: Range<usize>, buffer: &mut Vec<u8>) {
    // A local vector keeps threads from sharing the cache line that holds the buffers' lengths.
    let mut text = std::mem::take(buffer);
    text.clear();
    for row in rows {
        write_row(columns, &mut text, |column, text| match column {
            _ if column.is_missing(row) => {}
            Column::Numbers(values) => write_number(values[row], text),
            Column::Dates(values) => write_date(values[row], text),
            Column::Booleans(values) => write_boolean(values[row], text),
            Column::Labels(labels) => write_text(labels.get(row).unwrap_or_default(), text),
        });
    }
    *buffer = text;
}

fn write_row<T>(cells: &[T], out: &mut Vec<u8>, write_cell: impl Fn(&T, &mut Vec<u8>)) {
    let start = out.len();
    for (index, cell) in cells.iter().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        write_cell(cell, out);
    }
    // Readers skip a blank line, so a lone empty cell is quoted.
    if out.len() == start {
        out.extend_from_slice(b"\"\"");
    }
    out.push(b'\n');
}

/// Quotes text that holds any usual separator, since readers guess which one a file uses.
fn write_text(text: &str, out: &mut Vec<u8>) {
    let is_formula = looks_like_a_formula(text);
    let has_separator = || text.bytes().any(|byte| b",;|\t\"\r\n".contains(&byte));
    if is_formula || text.starts_with('#') || has_separator() {
        out.extend_from_slice(if is_formula { b"\"\t" } else { b"\"" });
        out.extend_from_slice(text.replace('"', "\"\"").as_bytes());
        out.push(b'"');
    } else {
        out.extend_from_slice(text.as_bytes());
    }
}

/// Spreadsheets evaluate a cell that starts so, quoted or not. A signed number is no formula.
fn looks_like_a_formula(text: &str) -> bool {
    let is_number = || text.replace(',', ".").parse().is_ok_and(f64::is_finite);
    matches!(text.trim().as_bytes(), [b'=' | b'+' | b'-' | b'@', _, ..]) && !is_number()
}
