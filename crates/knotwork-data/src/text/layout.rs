//! Finding a file's separator, header and first row from its first lines.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::records::{Cell, Record, Records};
use crate::cells::{is_usually_missing, is_value};
use crate::error::excerpt;
use crate::{ReadOptions, Separator};

/// The records with some text in them that the layout is judged from.
const SAMPLE_RECORDS: usize = 100;

/// How a text file is laid out.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub separator: u8,
    /// The header's cells, with an empty one for a column of row names.
    pub names: Vec<Vec<u8>>,
    /// The offset and line at which the rows start.
    pub body_start: usize,
    pub body_line: usize,
    pub notes: Vec<String>,
}

/// The first records under one separator.
struct Sample<'a> {
    separator: u8,
    /// Each with the offset and line that follow it.
    records: Vec<(Record<'a>, usize, usize)>,
    /// The commonest number of cells, and the records that have it.
    width: usize,
    support: usize,
}

impl Layout {
    /// `head` ends with a whole line. There is no layout if no line can be the header.
    pub fn find(head: &[u8], options: &ReadOptions) -> Option<Self> {
        let given_line = options.header_line.map(usize::from);
        let sample = |separator| Sample::new(head, separator, given_line);
        if let Some(Separator(separator)) = options.separator.or_else(|| declared_separator(head)) {
            return sample(separator).layout(given_line);
        }
        // The rarer a mark is inside cells, the more its presence says; ties go to the earlier.
        let present = b"\t;|,".iter().filter(|&&mark| memchr::memchr(mark, head).is_some());
        let mut samples: Vec<_> = present.map(|&mark| sample(mark)).collect();
        samples.sort_by_key(|sample| Reverse(sample.support));
        let mut tables = samples.iter().filter(|sample| sample.width > 1);
        tables.find_map(|sample| sample.layout(given_line)).or_else(|| {
            let spaced = Some(sample(b' ')).filter(Sample::is_table_of_numbers);
            // In a lone column, a comma outside quotes can only be part of a number.
            let lone = || sample(if head.contains(&b',') { b';' } else { b',' });
            spaced.and_then(|spaced| spaced.layout(given_line)).or_else(|| {
                let lone = lone();
                let is_one_name = |layout: &Layout| {
                    !layout.names.concat().contains(&b',') || samples.iter().all(|s| s.width == 1)
                };
                let narrow = samples
                    .iter()
                    .find(|s| s.layout(given_line).is_some_and(|l| l.names.len() > 1));
                narrow.unwrap_or(&lone).layout(given_line).filter(is_one_name)
            })
        })
    }
}

/// Excel's first line `sep=;`.
fn declared_separator(head: &[u8]) -> Option<Separator> {
    match head {
        [b's', b'e', b'p', b'=', mark, b'\r' | b'\n', ..] => Some(Separator(*mark)),
        _ => None,
    }
}

impl<'a> Sample<'a> {
    fn new(head: &'a [u8], separator: u8, first_line: Option<usize>) -> Self {
        let (mut reader, mut record) = (Records::new(head, separator, 1), Record::default());
        let mut records = Vec::new();
        while records.len() < SAMPLE_RECORDS && reader.read(&mut record).unwrap_or(false) {
            let is_declaration = record.line == 1 && declared_separator(head).is_some();
            if !record.is_empty() && !is_declaration && record.line >= first_line.unwrap_or(1) {
                records.push((record.clone(), reader.position, reader.line));
            }
        }
        let mut widths: Vec<_> = records.iter().map(|(record, ..)| record.cells.len()).collect();
        widths.sort_unstable();
        let runs = widths.chunk_by(|a, b| a == b).map(|run| (run.len(), run[0]));
        // Titles and comments may outnumber the rows of a short table, but they do not end it.
        let ends_wide = records.iter().rev().take(2).all(|(record, ..)| record.cells.len() > 1);
        let (support, width) =
            runs.filter(|&(_, width)| width > 1 || !ends_wide).max().unwrap_or((0, 0));
        Self { separator, records, width, support }
    }

    fn record(&self, index: usize) -> &Record<'a> {
        &self.records[index].0
    }

    fn is_table_of_numbers(&self) -> bool {
        let is_row = |(record, ..): &(Record, _, _)| {
            record.cells.len() == self.width && record.cells.iter().any(|cell| is_value(cell.bytes))
        };
        let has_quotes_or_only_values = self.records.iter().skip(1).all(|(record, ..)| {
            record.cells.iter().filter(|cell| cell.is_quoted || is_value(cell.bytes)).count() > 1
        });
        self.records.len() > 1 && self.records[1..].iter().all(is_row) && has_quotes_or_only_values
    }

    /// Whether a record names all columns but a first one of row names, as R's `write.table` does.
    fn omits_row_names(&self, index: usize) -> bool {
        let mut rows = self.records[index + 1..].iter().map(|(record, ..)| record);
        let mut seen = HashSet::new();
        let is_plain_export = self.separator != b',' && self.width > 2;
        self.record(index).cells.len() + 1 == self.width
            && rows.clone().any(|row| row.cells.last().is_some_and(|cell| !cell.bytes.is_empty()))
            && rows.all(|row| {
                (row.cells[0].is_quoted || is_plain_export) && seen.insert(row.cells[0].bytes)
            })
    }

    /// Among the lines above the first row of values, the one with the most different names.
    fn header(&self) -> Option<usize> {
        let is_data = |index: usize| {
            let record = self.record(index);
            let values = record.cells.iter().filter(|cell| is_value(cell.bytes)).count();
            values > 0 && record.cells.len() == self.width && !record.is_remark()
        };
        let is_set_apart = |index: usize| {
            let next = self.records.get(index + 1);
            next.is_some_and(|(next, ..)| next.line > self.records[index].2)
        };
        // Export details such as "Exported,2024-01-31" also hold values, but leave the table's
        // other columns empty or stand above a gap.
        let last_gap = (0..self.records.len().min(20))
            .rfind(|&index| is_set_apart(index) && self.names_columns_of_values(index + 1));
        let top = last_gap.map_or(0, |index| index + 1);
        let is_full = |index: &usize| 2 * filled(self.record(*index)) > self.width;
        let first_row = (top..self.records.len()).filter(is_full).find(|&index| is_data(index));
        // A header may have numbers among its names, such as years.
        let end = match first_row {
            Some(row) if (top..row).any(|index| is_full(&index)) => row,
            Some(row) => row + 1,
            None => self.records.len(),
        };
        let rank = |index: usize| {
            let record = self.record(index);
            let names = record.cells.iter().filter(|cell| is_name(cell)).map(|cell| cell.bytes);
            // pandas leaves the name of its index empty.
            let index_name = usize::from(record.cells[0].bytes.is_empty() && first_row.is_none());
            let names = names.collect::<HashSet<_>>().len();
            let spans = record.cells.len() >= self.width || self.omits_row_names(index);
            let extra = index_name + usize::from(self.omits_row_names(index));
            (names > 0).then_some((
                (names + extra).min(self.width),
                spans,
                !record.is_remark(),
                !is_set_apart(index),
                Reverse(index),
            ))
        };
        let ranked = (top..end).filter_map(|index| Some((rank(index)?, index)));
        ranked.max().map(|(_, index)| index)
    }

    /// Whether a record is all names, and stands above values, while none like it came before.
    fn names_columns_of_values(&self, index: usize) -> bool {
        let is_all_names = |index: usize| {
            let cells = &self.record(index).cells;
            cells.len() == self.width && cells.iter().all(is_name)
        };
        let has_values = |index: usize| {
            let record = self.records.get(index);
            record.is_some_and(|(record, ..)| record.cells.iter().any(|cell| is_value(cell.bytes)))
        };
        let is_under_header =
            |row: usize| has_values(row) && has_values(row + 1) && row + 1 < index;
        is_all_names(index)
            && has_values(index + 1)
            && !(0..index).any(|above| is_all_names(above) && is_under_header(above + 1))
    }

    /// Whether a record has text, such as "kg", over each column of values, and no value itself.
    fn holds_units(&self, index: usize) -> bool {
        let Some(((record, ..), below)) = self.records.get(index..).and_then(<[_]>::split_first)
        else {
            return false;
        };
        if record.cells.iter().any(|cell| is_value(cell.bytes)) {
            return false;
        }
        let heads_values = |column: usize| {
            let cells = below.iter().filter_map(|(row, ..)| row.cells.get(column));
            let mut texts = cells.filter(|cell| is_name(cell) || is_value(cell.bytes)).peekable();
            texts.peek().is_some() && texts.all(|cell| is_value(cell.bytes))
        };
        let units = record.cells.iter().enumerate();
        let units: Vec<_> = units.filter(|(at, cell)| is_name(cell) && heads_values(*at)).collect();
        let is_bracketed = |cell: &Cell| matches!(cell.bytes, [b'(', .., b')'] | [b'[', .., b']']);
        units.len() > 1 || units.iter().any(|(_, cell)| is_bracketed(cell))
    }

    fn layout(&self, given_line: Option<usize>) -> Option<Layout> {
        let header = match given_line {
            Some(line) => {
                self.records.first().filter(|(record, ..)| record.line == line).map(|_| 0)
            }
            None => self.header(),
        }?;
        let record = self.record(header);
        let row_names = self.omits_row_names(header).then(Cell::default);
        if record.cells.len() + row_names.iter().len() == 1 && self.width > 1 {
            return None;
        }
        let unescaped =
            |cell: Cell| cell.text().map_or(cell.bytes.into(), |text| text.as_bytes().into());
        let mut names: Vec<Vec<u8>> =
            row_names.into_iter().chain(record.cells.iter().copied()).map(unescaped).collect();
        // NumPy writes its header as a comment.
        if let Some(name) = names[0].strip_prefix(b"# ").filter(|_| record.is_remark()) {
            names[0] = name.to_vec();
        }
        let mut notes = Vec::new();
        if header > 0 {
            notes.push(format!(
                "the header is on line {}; the lines above it were skipped",
                record.line
            ));
        }
        let has_units = self.holds_units(header + 1);
        let (last, body_start, body_line) = &self.records[header + usize::from(has_units)];
        if has_units {
            notes.push(format!("line {} was skipped as units: `{}`", last.line, excerpt(last.raw)));
        }
        let (body_start, body_line) = (*body_start, *body_line);
        Some(Layout { separator: self.separator, names, body_start, body_line, notes })
    }
}

fn filled(record: &Record<'_>) -> usize {
    record.cells.iter().filter(|cell| !cell.bytes.is_empty()).count()
}

fn is_name(cell: &Cell<'_>) -> bool {
    !cell.bytes.is_empty() && !is_usually_missing(cell.bytes) && !is_value(cell.bytes)
}
