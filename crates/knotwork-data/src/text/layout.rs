//! Finding a file's separator, header and first row from its first lines.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::records::{Cell, Record, Records};
use crate::cells::{Notation, is_usually_missing, is_value};
use crate::error::excerpt;
use crate::{DecimalMark, ReadOptions, Separator};

/// The records with some text in them that the layout is judged from.
const SAMPLE_RECORDS: usize = 100;

/// The rarer a mark is inside cells, the more its presence says; ties go to the earlier.
pub(super) const USUAL_SEPARATORS: [u8; 4] = *b"\t;|,";

/// For a lone column, whose commas are part of its cells: ASCII's unused unit separator.
const NO_SEPARATOR: u8 = 0x1f;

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
    options: &'a ReadOptions,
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
        let sample = |separator| Sample::new(head, separator, options);
        if let Some(Separator(separator)) = options.separator.or_else(|| declared_separator(head)) {
            return sample(separator).layout();
        }
        let present = USUAL_SEPARATORS.iter().filter(|&&mark| memchr::memchr(mark, head).is_some());
        let mut samples: Vec<_> = present.map(|&mark| sample(mark)).collect();
        samples.sort_by_key(|sample| (sample.width < 2, Reverse(sample.support)));
        let is_split = samples.first().is_some_and(|sample| sample.width > 1);
        let spaced = std::iter::once_with(|| sample(b' ')).filter(Sample::is_table_of_values);
        let mut layouts = samples.into_iter().chain(spaced).filter_map(|sample| sample.layout());
        layouts.find(|layout| layout.names.len() > 1).or_else(|| {
            // In a table with no header, a row of numbers would pass for one long name.
            let is_row =
                |name: &[u8]| is_split && name.iter().any(|byte| USUAL_SEPARATORS.contains(byte));
            sample(NO_SEPARATOR).layout().filter(|layout| !is_row(&layout.names[0]))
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
    fn new(head: &'a [u8], separator: u8, options: &'a ReadOptions) -> Self {
        let first_line = options.header_line.map_or(1, usize::from);
        let (mut reader, mut record) = (Records::new(head, separator, 1), Record::default());
        let mut records = Vec::new();
        while records.len() < SAMPLE_RECORDS && reader.read(&mut record).unwrap_or(false) {
            let is_declaration = record.line == 1 && declared_separator(head).is_some();
            if !record.is_empty() && !is_declaration && record.line >= first_line {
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
        Self { options, separator, records, width, support }
    }

    fn record(&self, index: usize) -> &Record<'a> {
        &self.records[index].0
    }

    /// Whether every row has two cells or more that cannot be the words of one label.
    fn is_table_of_values(&self) -> bool {
        let is_row = |(record, ..): &(Record, _, _)| {
            let is_word = |cell: &&Cell| !cell.is_quoted && is_name(cell);
            filled(record) - record.cells.iter().filter(is_word).count() > 1
        };
        self.records.len() > 1 && self.records[1..].iter().all(is_row)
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
            has_values(record) && record.cells.len() == self.width && !record.is_remark()
        };
        let is_set_apart = |index: usize| {
            let next = self.records.get(index + 1);
            next.is_some_and(|(next, ..)| next.line > self.records[index].2)
        };
        // Export details such as "Exported,2024-01-31" also hold values, but leave the table's
        // other columns empty or stand above a gap.
        let last_gap = (0..self.records.len().min(20))
            .rfind(|&index| is_set_apart(index) && self.is_first_heading(index + 1));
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

    /// Whether a record is all names and stands above values, and is the first that does.
    fn is_first_heading(&self, index: usize) -> bool {
        let is_heading = |pair: &[(Record, _, _)]| {
            let (above, below) = (&pair[0].0, &pair[1].0);
            above.cells.len() == self.width && above.cells.iter().all(is_name) && has_values(below)
        };
        self.records.windows(2).position(is_heading) == Some(index)
    }

    /// Whether a record has text, such as "kg", over each column of values, and no value itself.
    fn holds_units(&self, index: usize) -> bool {
        let Some(((record, ..), below)) = self.records.get(index..).and_then(<[_]>::split_first)
        else {
            return false;
        };
        if has_values(record) {
            return false;
        }
        let heads_values = |column: usize| {
            let cells = below.iter().filter_map(|(row, ..)| row.cells.get(column));
            let mut texts = cells.filter(|cell| is_name(cell) || is_value(cell.bytes)).peekable();
            texts.peek().is_some() && texts.all(|cell| is_value(cell.bytes))
        };
        // Missing values, mistyped numbers and "<5" are faults or gaps in a row of data.
        let is_unit = |cell: &Cell| {
            is_name(cell)
                && !matches!(
                    cell.bytes,
                    [b'0'..=b'9' | b'<' | b'>' | b'?' | b'#', ..] | [b'-', _, ..]
                )
                && Notation::Number(DecimalMark::Point).read(cell.bytes).is_none()
                && !self.options.missing.iter().any(|text| text.as_bytes() == cell.bytes)
        };
        let units = record.cells.iter().enumerate();
        let units: Vec<_> = units.filter(|(at, cell)| is_unit(cell) && heads_values(*at)).collect();
        let is_bracketed = |cell: &Cell| matches!(cell.bytes, [b'(', .., b')'] | [b'[', .., b']']);
        units.len() > 1 || units.iter().any(|(_, cell)| is_bracketed(cell))
    }

    fn layout(&self) -> Option<Layout> {
        let header = match self.options.header_line.map(usize::from) {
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

fn has_values(record: &Record<'_>) -> bool {
    record.cells.iter().any(|cell| is_value(cell.bytes))
}

fn filled(record: &Record<'_>) -> usize {
    record.cells.iter().filter(|cell| !cell.bytes.is_empty()).count()
}

fn is_name(cell: &Cell<'_>) -> bool {
    !cell.bytes.is_empty() && !is_usually_missing(cell.bytes) && !is_value(cell.bytes)
}
