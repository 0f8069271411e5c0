//! Splitting text into rows and cells.
//!
//! This is RFC 4180 with the liberties that real files take: padding around quotes, any line end,
//! quotes inside bare cells and `\"` inside quoted ones. Unlike a lenient parser, it reports a
//! quote that is never closed, which would otherwise swallow rows.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2, memchr3, memrchr2};

/// A cell without its padding and outer quotes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Cell<'a> {
    pub bytes: &'a [u8],
    pub is_quoted: bool,
}

impl<'a> Cell<'a> {
    /// The text with its inner quotes unescaped, unless it is not UTF-8.
    pub fn text(self) -> Option<Cow<'a, str>> {
        let text = str::from_utf8(self.bytes).ok()?;
        Some(match self.is_quoted && text.contains('"') {
            true if text.contains("\"\"") => text.replace("\"\"", "\"").into(),
            true => text.replace("\\\"", "\"").into(),
            false => text.into(),
        })
    }
}

/// One row of a file.
#[derive(Clone, Debug, Default)]
pub(super) struct Record<'a> {
    pub cells: Vec<Cell<'a>>,
    /// For each cell, its value if it was read on the way as a plain number, or else NaN.
    pub numbers: Vec<f64>,
    /// Its text, without the line end.
    pub raw: &'a [u8],
    /// The line on which it starts, and the line breaks inside its quotes.
    pub line: usize,
    pub inner_breaks: usize,
}

impl Record<'_> {
    pub fn is_empty(&self) -> bool {
        self.cells.iter().all(|cell| cell.bytes.is_empty())
    }

    /// Whether it starts as a comment or a Markdown code fence does.
    pub fn is_remark(&self) -> bool {
        self.raw.starts_with(b"#") || self.raw.starts_with(b"```")
    }
}

/// Why a row could not be split.
#[derive(Clone, Copy, Debug)]
pub(super) enum Malformed {
    UnclosedQuote,
    TooManyCells,
}

/// Reads records from text that starts with one.
pub(super) struct Records<'a> {
    text: &'a [u8],
    separator: u8,
    /// The columns in which plain numbers are expected. Parsing one finds its end, which saves a
    /// search for the separator.
    pub expects_numbers: &'a [bool],
    pub position: usize,
    pub line: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], separator: u8, line: usize) -> Self {
        Self { text, separator, expects_numbers: &[], position: 0, line }
    }

    /// Fills `record` with the next one, and says whether there was one.
    pub fn read(&mut self, record: &mut Record<'a>) -> Result<bool, Malformed> {
        let (text, start) = (self.text, self.position);
        record.cells.clear();
        record.numbers.clear();
        (record.line, record.inner_breaks) = (self.line, 0);
        if start >= text.len() {
            return Ok(false);
        }
        let mut at = start;
        loop {
            let (cell, number, end) = match self.plain_number(at, record.cells.len()) {
                Some((number, end)) => {
                    (Cell { bytes: &text[at..end], is_quoted: false }, number, end)
                }
                None => {
                    let (cell, end) = self.cell(at, &mut record.inner_breaks)?;
                    (cell, f64::NAN, end)
                }
            };
            record.cells.push(cell);
            record.numbers.push(number);
            at = end + 1;
            if text.get(end) != Some(&self.separator) {
                record.raw = &text[start..end];
                self.position = text.len().min(at + usize::from(text[end..].starts_with(b"\r\n")));
                self.line += 1 + record.inner_breaks;
                return Ok(true);
            }
            if record.cells.len() > crate::MAX_COLUMNS {
                return Err(Malformed::TooManyCells);
            }
        }
    }

    /// The number that fills the cell starting at `at`, and the cell's end.
    #[inline]
    fn plain_number(&self, at: usize, column: usize) -> Option<(f64, usize)> {
        self.expects_numbers.get(column).filter(|&&is_expected| is_expected)?;
        let (number, length) = fast_float2::parse_partial(&self.text[at..]).ok()?;
        is_boundary(*self.text.get(at + length)?, self.separator).then_some((number, at + length))
    }

    /// The cell starting at `at`, and its end.
    #[inline]
    fn cell(
        &self,
        mut at: usize,
        inner_breaks: &mut usize,
    ) -> Result<(Cell<'a>, usize), Malformed> {
        let Self { text, separator, .. } = *self;
        while text.get(at).is_some_and(|&byte| is_padding(byte, separator)) {
            at += 1;
        }
        let bare = |from: usize| {
            let end =
                memchr3(separator, b'\n', b'\r', &text[from..]).map_or(text.len(), |n| from + n);
            Ok((Cell { bytes: text[at..end].trim_ascii(), is_quoted: false }, end))
        };
        if text.get(at) != Some(&b'"') {
            return bare(at);
        }
        match quoted(text, at, separator) {
            Quoted::Cell { close, end } => {
                *inner_breaks += count_lines(&text[at..close]);
                Ok((Cell { bytes: text[at + 1..close].trim_ascii(), is_quoted: true }, end))
            }
            Quoted::Prefix { close } => bare(close),
            Quoted::Open | Quoted::Broken => Err(Malformed::UnclosedQuote),
        }
    }
}

/// A run of spaces is padding even where spaces separate.
fn is_padding(byte: u8, separator: u8) -> bool {
    byte == b' ' || (byte == b'\t' && separator != b'\t')
}

fn is_boundary(byte: u8, separator: u8) -> bool {
    byte == separator || byte == b'\n' || byte == b'\r'
}

/// What follows from a quote at the start of a cell.
enum Quoted {
    /// The cell's closing quote, and the separator or line end after it.
    Cell { close: usize, end: usize },
    /// The quotes are part of a bare cell, as in `"Big" Jim`.
    Prefix { close: usize },
    /// The text ends before the quote does.
    Open,
    /// The next quote is on a later line and ends no cell, so it most likely starts another.
    Broken,
}

#[inline]
fn quoted(text: &[u8], open: usize, separator: u8) -> Quoted {
    let mut from = open + 1;
    while let Some(close) = memchr(b'"', &text[from..]).map(|n| from + n) {
        from = close + 1;
        let is_gap = |byte: &&u8| **byte != separator && is_padding(**byte, separator);
        let end = from + text[from..].iter().take_while(is_gap).count();
        if text.get(from) == Some(&b'"') {
            from += 1;
        } else if text.get(end).is_none_or(|&byte| is_boundary(byte, separator)) {
            return Quoted::Cell { close, end };
        } else if text[close - 1] != b'\\' {
            let is_one_line = memchr2(b'\n', b'\r', &text[open..close]).is_none();
            return if is_one_line { Quoted::Prefix { close } } else { Quoted::Broken };
        }
    }
    Quoted::Open
}

/// The end of the last whole record within the first `most` bytes, found from the quotes alone.
/// `text` must run on past `most`.
pub(super) fn last_record_end(text: &[u8], most: usize, separator: u8) -> Option<usize> {
    let break_in = |start: usize, end: usize| {
        let found = start + memrchr2(b'\n', b'\r', &text[start..end])?;
        Some(found + 1 + usize::from(text[found..].starts_with(b"\r\n")))
    };
    let (mut from, mut last) = (0, None);
    while from < most {
        let Some(open) = memchr(b'"', &text[from..most]).map(|n| from + n) else {
            return break_in(from, most).or(last);
        };
        last = break_in(from, open).or(last);
        let mut before = text[..open].iter().rev();
        let before = before.find(|&&byte| byte == separator || !is_padding(byte, separator));
        from = open + 1;
        if before.is_none_or(|&byte| is_boundary(byte, separator)) {
            match quoted(text, open, separator) {
                Quoted::Cell { close, .. } | Quoted::Prefix { close } => from = close + 1,
                Quoted::Open => break,
                // Whoever reads these records will report it.
                Quoted::Broken => return Some(text.len()),
            }
        }
    }
    last
}

/// The line ends in text: LF, CR LF or a lone CR.
#[inline]
pub(super) fn count_lines(text: &[u8]) -> usize {
    let Some(first) = memchr2(b'\n', b'\r', text) else { return 0 };
    let text = &text[first..];
    let lone_returns = memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    memchr_iter(b'\n', text).count() + lone_returns.count()
}
