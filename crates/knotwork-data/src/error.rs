//! Why data could not be read.

use std::io;

use knotwork_core::{DataError, Kind};

/// Why data could not be read. A `place` is a file's name with a line or row.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field appears in its variant's message")]
pub enum ReadError {
    /// An option's text makes no sense.
    #[error("`{text}` is not {expected}")]
    Option { text: String, expected: &'static str },
    /// A file could not be opened, read or decompressed.
    #[error("cannot read {file}: {reason}")]
    Io { file: String, reason: io::Error },
    /// The scratch file failed.
    #[error("cannot use a scratch file: {0}; set TMPDIR to a folder with room, or raise --memory")]
    Scratch(io::Error),
    /// A folder or glob gives no files.
    #[error("there are no data files in {0}")]
    NoFiles(String),
    /// A file holds nothing.
    #[error("{0} is empty: it has no header and no rows")]
    Empty(String),
    /// A file is in some other format.
    #[error("{file} is {format}; save it as CSV, Parquet or Arrow")]
    OtherFormat { file: String, format: &'static str },
    /// A Parquet or Arrow file is corrupt or truncated.
    #[error("{file} is damaged or cut short: {reason}")]
    Damaged { file: String, reason: String },
    /// A file is no longer as it was when it was opened.
    #[error("{0} changed while it was being read; run again once it is complete")]
    Changed(String),
    /// The files of a folder or glob do not make one table.
    #[error("the columns of {file} differ from those of {first}: {difference}")]
    DifferentColumns { file: String, first: String, difference: String },
    /// A wanted column is absent, or is there twice.
    #[error("{file}: {reason}{advice}")]
    Column { file: String, reason: DataError, advice: String },
    /// A column's type cannot enter a model.
    #[error("{file}: column `{column}` has the type {data_type}, which a model cannot use")]
    ColumnType { file: String, column: String, data_type: String },
    /// No line looks like the names of the columns.
    #[error("{0}: no line of column names was found; add one, or point to it with --header-line")]
    NoHeader(String),
    /// Bytes are not text in the expected encoding.
    #[error("{place}: the text is not UTF-8; name its encoding, as in --encoding {likely}")]
    Encoding { place: String, likely: &'static str },
    /// A row has too few cells or too many.
    #[error(
        "{place}: the header has {expected} columns but this row has {cells}: `{row}`; mend or \
         remove the line, or see --separator and --header-line"
    )]
    Ragged { place: String, cells: usize, expected: usize, row: String },
    /// A quoted cell does not end.
    #[error("{place}: a quote is opened and not closed; close it, and double quotes inside a cell")]
    UnclosedQuote { place: String },
    /// A cell is not what its column holds.
    #[error("{place}: column `{column}` should hold {kind}, but has `{cell}`; {advice}")]
    Stray { place: String, column: String, cell: String, kind: Kind, advice: String },
    /// A number is infinite.
    #[error("{place}: column `{column}` has `{cell}`, which is not finite; correct or empty it")]
    Infinite { place: String, column: String, cell: String },
    /// A whole number that names a level is too large to be held exactly.
    #[error("{place}: column `{column}` has a code too large to hold exactly; store it as text")]
    InexactCode { place: String, column: String },
    /// A column's cells can be read in two ways.
    #[error("{place}: `{cell}` in column `{column}` is ambiguous; give {options}")]
    Ambiguous { place: String, column: String, cell: String, options: &'static str },
    /// Input is past a stated limit.
    #[error("{place}: past the limit of {limit} {unit}")]
    Limit { place: String, limit: usize, unit: &'static str },
}

impl ReadError {
    pub(crate) fn io(file: impl ToString) -> impl FnOnce(io::Error) -> Self {
        move |reason| Self::Io { file: file.to_string(), reason }
    }

    pub(crate) fn damaged(file: &str, reason: impl ToString) -> Self {
        Self::Damaged { file: file.to_owned(), reason: reason.to_string() }
    }
}

impl From<ReadError> for DataError {
    fn from(error: ReadError) -> Self {
        Self::Reader(Box::new(error))
    }
}

/// The start of a user's text, fit to stand in a one-line message.
pub(crate) fn excerpt(text: &[u8]) -> String {
    const MOST_CHARACTERS: usize = 60;
    let text = String::from_utf8_lossy(text);
    let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut start: String = characters.by_ref().take(MOST_CHARACTERS).collect();
    start.extend(characters.next().map(|_| '…'));
    start
}
