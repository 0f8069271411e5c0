//! Turning a chunk's records into rows, and accounting for every line that is not one.

use std::sync::Arc;

use knotwork_core::Origin;

use super::TextFile;
use super::chunks::Chunk;
use super::columns::{Gatherer, Guess, NotText};
use super::records::{Malformed, Record, Records};
use crate::block::{Block, Values};
use crate::cells::{Conventions, is_value};
use crate::error::excerpt;
use crate::{MAX_COLUMNS, ReadError};

/// What to take from a file's rows.
pub(super) struct Plan<'a> {
    pub file: &'a TextFile,
    pub positions: Vec<usize>,
    /// Columns with no guess are gathered as text.
    pub guesses: &'a [Option<Guess>],
    pub conventions: &'a Conventions,
}

/// What became of a chunk.
pub(super) struct Parsed {
    /// Or the columns whose guesses were refuted.
    pub block: Result<Block, Vec<usize>>,
    pub notes: Vec<String>,
}

/// The line on which each row starts.
#[derive(Debug)]
struct Lines {
    file: Arc<str>,
    /// A row and its line, wherever that is not the line after the previous row's.
    jumps: Vec<(usize, usize)>,
}

impl Origin for Lines {
    fn place(&self, row: usize) -> String {
        let before = &self.jumps[..self.jumps.partition_point(|&(first, _)| first <= row)];
        let (first, line) = before.last().copied().unwrap_or((0, 1));
        super::place(&self.file, line + row - first)
    }
}

/// The rows of a chunk so far.
struct Rows<'a> {
    plan: &'a Plan<'a>,
    columns: Vec<Gatherer<'a>>,
    count: usize,
    jumps: Vec<(usize, usize)>,
    next_line: usize,
    /// The lines of rows with only empty cells, which count as rows if another follows.
    empty_lines: Vec<usize>,
    notes: Vec<String>,
}

impl Plan<'_> {
    pub fn parse(&self, chunk: &Chunk) -> Result<Parsed, ReadError> {
        let expects_numbers = self.plain_columns();
        let gatherer = |&guess| Gatherer::new(guess, chunk.line_ends + 1);
        let mut rows = Rows {
            plan: self,
            columns: self.guesses.iter().map(gatherer).collect(),
            count: 0,
            jumps: Vec::new(),
            next_line: 0,
            empty_lines: Vec::new(),
            notes: Vec::new(),
        };
        let mut records = Records::new(&chunk.text, self.file.layout.separator, chunk.first_line);
        records.expects_numbers = &expects_numbers;
        let mut record = Record::default();
        let mut has_totals = false;
        while records.read(&mut record).map_err(|fault| self.malformed(fault, record.line))? {
            if is_totals(&record) && !std::mem::replace(&mut has_totals, true) {
                let rest = &chunk.text[records.position..];
                let is_filler = |&byte: &u8| byte.is_ascii_whitespace() || b",;|\"".contains(&byte);
                if chunk.is_last && rows.count > 1 && rest.iter().all(is_filler) {
                    rows.skip(&record, "totals");
                    continue;
                }
            }
            rows.take(&record)?;
        }
        if !chunk.is_last {
            rows.keep_empty_rows()?;
        }
        Ok(rows.finish())
    }

    /// The file's columns that are wanted, and wanted only, as plain numbers.
    fn plain_columns(&self) -> Vec<bool> {
        let mut plain = vec![None; self.file.layout.names.len()];
        for (guess, &position) in self.guesses.iter().zip(&self.positions) {
            let is_plain = guess.is_some_and(|guess| guess.takes_plain_numbers(self.conventions));
            *plain[position].get_or_insert(true) &= is_plain;
        }
        let can_be_in_a_number = b".+-".contains(&self.file.layout.separator);
        plain.into_iter().map(|plain| plain == Some(true) && !can_be_in_a_number).collect()
    }

    fn malformed(&self, fault: Malformed, line: usize) -> ReadError {
        let place = self.file.place(line);
        match fault {
            Malformed::UnclosedQuote => ReadError::UnclosedQuote { place },
            Malformed::TooManyCells => {
                ReadError::Limit { place, limit: MAX_COLUMNS, unit: "columns" }
            }
        }
    }
}

/// Whether a record starts with a word such as "Total", and has nothing else but values.
#[inline]
fn is_totals(record: &Record<'_>) -> bool {
    const WORDS: [&str; 8] =
        ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal"];
    let mut cells = record.cells.iter().map(|cell| cell.bytes).filter(|cell| !cell.is_empty());
    let word = cells.next().filter(|cell| cell[0].is_ascii_alphabetic());
    let word = word.map(|word| word.strip_suffix(b":").unwrap_or(word));
    word.is_some_and(|word| WORDS.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes())))
        && cells.clone().next().is_some()
        && cells.all(is_value)
}

impl<'a> Rows<'a> {
    #[inline]
    fn take(&mut self, record: &Record<'a>) -> Result<(), ReadError> {
        let file = self.plan.file;
        let names = &file.layout.names;
        // A lone `""` is how writers spell a row whose only cell is missing.
        if record.is_empty() && !(names.len() == 1 && record.cells[0].is_quoted) {
            if record.cells.len() >= names.len() {
                self.empty_lines.push(record.line);
            }
            return Ok(());
        }
        let is_short = record.cells.len() < file.named_width;
        let surplus = record.cells.get(names.len()..).unwrap_or_default();
        let is_ragged = is_short || surplus.iter().any(|cell| !cell.bytes.is_empty());
        if record.is_remark() && (is_ragged || record.raw.starts_with(b"```")) {
            self.skip(record, "a comment");
        } else if is_ragged {
            return Err(ReadError::Ragged {
                place: file.place(record.line),
                cells: record.cells.len(),
                expected: names.len(),
                row: excerpt(record.raw),
            });
        } else if names.len() > 1 && repeats(record, names) {
            self.skip(record, "a repeat of the header");
        } else {
            if record.inner_breaks > 0 {
                self.doubt_line_breaks(record);
            }
            if !self.empty_lines.is_empty() {
                self.keep_empty_rows()?;
            }
            self.push(record)?;
        }
        Ok(())
    }

    #[inline]
    fn push(&mut self, record: &Record<'a>) -> Result<(), ReadError> {
        let line = record.line;
        for (column, &position) in self.columns.iter_mut().zip(&self.plan.positions) {
            if let Some(&number) = record.numbers.get(position).filter(|number| number.is_finite())
            {
                column.push_plain(number);
                continue;
            }
            let cell = record.cells.get(position).copied().unwrap_or_default();
            column.push(cell, self.plan.conventions).map_err(|NotText| ReadError::Encoding {
                place: self.plan.file.place(line),
                likely: "windows-1252",
            })?;
        }
        if line != self.next_line {
            self.jumps.push((self.count, line));
        }
        (self.count, self.next_line) = (self.count + 1, line + 1);
        Ok(())
    }

    fn keep_empty_rows(&mut self) -> Result<(), ReadError> {
        let mut lines = std::mem::take(&mut self.empty_lines).into_iter();
        lines.try_for_each(|line| self.push(&Record { line, ..Record::default() }))
    }

    fn note(&mut self, note: impl FnOnce() -> String) {
        if self.notes.len() <= super::MOST_NOTES {
            self.notes.push(format!("{}: {}", self.plan.file.content.name, note()));
        }
    }

    fn skip(&mut self, record: &Record<'_>, reason: &str) {
        self.note(|| {
            format!("line {} was skipped as {reason}: `{}`", record.line, excerpt(record.raw))
        });
    }

    /// Two stray quotes make one valid cell of all the rows between them.
    fn doubt_line_breaks(&mut self, record: &Record<'_>) {
        let separator = self.plan.file.layout.separator;
        let separators = memchr::memchr_iter(separator, record.raw).count();
        let per_row = record.cells.len() - 1;
        if per_row > 0 && separators == per_row * (record.inner_breaks + 1) {
            let (first, last) = (record.line, record.line + record.inner_breaks);
            self.note(|| {
                format!("quotes make one row of lines {first} to {last}, which look like several")
            });
        }
    }

    fn finish(mut self) -> Parsed {
        if let Some(&line) = self.empty_lines.first().filter(|_| self.plan.file.named_width > 1) {
            self.note(|| format!("the empty rows from line {line} to the end were skipped"));
        }
        let columns: Vec<Option<Values>> = self.columns.into_iter().map(Gatherer::finish).collect();
        let refuted = (0..columns.len()).filter(|&column| columns[column].is_none()).collect();
        let origin =
            Arc::new(Lines { file: self.plan.file.content.name.clone(), jumps: self.jumps });
        let columns = columns.into_iter().collect::<Option<_>>().ok_or(refuted);
        let block = columns.map(|columns| Block { rows: self.count, columns, origin });
        Parsed { block, notes: self.notes }
    }
}

/// Files joined end to end repeat their header, byte-order mark and all.
#[inline]
fn repeats(record: &Record<'_>, names: &[Vec<u8>]) -> bool {
    record.cells.iter().zip(names).all(|(cell, name)| {
        cell.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(cell.bytes) == name
    })
}
