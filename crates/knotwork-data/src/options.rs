//! What a user can say about a file that the file does not say itself.

use std::num::NonZeroUsize;
use std::str::FromStr;

use crate::ReadError;

/// How to read data. What is left unset is found from the data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// The encoding of text with no byte-order mark (`--encoding`); UTF-8 if unset.
    pub encoding: Option<Encoding>,
    /// What stands between cells (`--separator`).
    pub separator: Option<Separator>,
    /// The decimal mark (`--decimal`).
    pub decimal: Option<DecimalMark>,
    /// How to read 03/04/2020 (`--date-order`).
    pub date_order: Option<DateOrder>,
    /// Spellings of a missing value, besides the usual ones (`--missing`).
    pub missing: Vec<String>,
    /// The line that holds the columns' names, counted from 1 (`--header-line`).
    pub header_line: Option<NonZeroUsize>,
    /// The bytes that the data and the work on them may take (`--memory`); if unset, a quarter
    /// of what the machine allows, and at most 2 GB for Parquet.
    pub memory: Option<u64>,
}

fn refusal(text: &str, expected: &'static str) -> ReadError {
    ReadError::Option { text: text.to_owned(), expected }
}

/// A text encoding, parsed from its usual name: `windows-1252`, `latin1`, `utf-16le`, `shift_jis`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        encoding_rs::Encoding::for_label_no_replacement(text.as_bytes())
            .map(Self)
            .ok_or_else(|| refusal(text, "an encoding, such as utf-8, windows-1252 or utf-16le"))
    }
}

/// What stands between cells, parsed from a punctuation mark, `tab` or `space`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Separator(pub(crate) u8);

impl FromStr for Separator {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        match text.to_ascii_lowercase().as_bytes() {
            b"tab" | b"\\t" => Ok(Self(b'\t')),
            b"space" => Ok(Self(b' ')),
            b"comma" => Ok(Self(b',')),
            b"semicolon" => Ok(Self(b';')),
            &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n".contains(&byte) => {
                Ok(Self(byte))
            }
            _ => Err(refusal(text, "a separator: give one punctuation mark, tab or space")),
        }
    }
}

/// What stands before a number's fraction. The other mark may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// 1,234.5; parsed from `.` or `point`.
    Point,
    /// 1.234,5; parsed from `,` or `comma`.
    Comma,
}

impl FromStr for DecimalMark {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        match text.to_ascii_lowercase().as_str() {
            "." | "point" | "dot" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => Err(refusal(text, "a decimal mark: give point or comma")),
        }
    }
}

/// The order of day and month in dates that end with the year.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DateOrder {
    /// 31/01/2024; parsed from `dmy`.
    DayFirst,
    /// 01/31/2024; parsed from `mdy`.
    MonthFirst,
}

impl FromStr for DateOrder {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        match text.to_ascii_lowercase().as_str() {
            "dmy" => Ok(Self::DayFirst),
            "mdy" => Ok(Self::MonthFirst),
            _ => Err(refusal(text, "a date order: give dmy or mdy")),
        }
    }
}

/// The bytes in a size. `KB`, `MB`, `GB` and `TB` are powers of 1000, `KiB` to `TiB` of 1024.
///
/// ```
/// assert_eq!(knotwork_data::parse_size("1.5 GB")?, 1_500_000_000);
/// # Ok::<(), knotwork_data::ReadError>(())
/// ```
pub fn parse_size(text: &str) -> Result<u64, ReadError> {
    let size = || {
        let lower = text.trim().to_ascii_lowercase();
        let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
        let unit = unit.strip_suffix('b').unwrap_or(unit);
        let (prefix, base) = unit.strip_suffix('i').map_or((unit, 1e3), |prefix| (prefix, 1024.0));
        let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix)?;
        let bytes = number.trim().parse::<f64>().ok()? * f64::powi(base, power as i32);
        (bytes >= 1.0).then_some(bytes.round() as u64)
    };
    size().ok_or_else(|| refusal(text, "a size, such as 500MB or 4GB"))
}
