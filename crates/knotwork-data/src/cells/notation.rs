//! The ways in which a column can spell its values.

use knotwork_core::{Kind, Labels};

use super::date::{is_iso, read_date};
use super::number::read_number;
use crate::block::Floats;
use crate::{DateOrder, DecimalMark, ReadOptions};

/// Missing in any column of a text file.
const MISSING: [&str; 10] =
    ["NA", "NaN", "nan", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "\\N"];
/// Missing, in any letter case, except among labels: "None" and "Na" can be levels.
const MISSING_VALUES: [&str; 8] = ["na", "nan", "n/a", "n.a.", "null", "none", "nat", "."];

/// A way to read text as something other than labels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Notation {
    Number(DecimalMark),
    Date(DateOrder),
    /// True and false, or their initials.
    Boolean,
    /// Those, yes and no, or 1 and 0: for a column that is known to be boolean.
    Flag,
}

impl Notation {
    pub fn kind(self) -> Kind {
        match self {
            Self::Number(_) => Kind::Number,
            Self::Date(_) => Kind::Date,
            Self::Boolean | Self::Flag => Kind::Boolean,
        }
    }

    /// A cell's value, which is NaN if it spells a missing one.
    #[inline]
    pub fn read(self, cell: &[u8]) -> Option<f64> {
        match self {
            Self::Number(mark) => read_number(cell, mark),
            Self::Date(order) => read_date(cell, order),
            Self::Boolean => read_truth(cell, &["true", "t"], &["false", "f"]),
            Self::Flag => Self::Boolean
                .read(cell)
                .or_else(|| read_truth(cell, &["yes", "y", "1", "1.0"], &["no", "n", "0", "0.0"])),
        }
        .or_else(|| is_among(cell, &MISSING_VALUES).then_some(f64::NAN))
    }

    /// The values of labels that a survey has found to fit.
    pub fn read_labels(self, labels: &Labels<'_>) -> Floats {
        let read = |level: &String| self.read(level.as_bytes()).unwrap_or(f64::NAN);
        let values: Vec<f64> = labels.levels.iter().map(read).collect();
        let value = |&code: &u32| values.get(code as usize).copied().unwrap_or(f64::NAN);
        Floats::Owned(labels.codes.iter().map(value).collect())
    }

    /// The notation that can give the same text another value.
    pub fn rival(self) -> Option<Self> {
        match self {
            Self::Number(DecimalMark::Point) => Some(Self::Number(DecimalMark::Comma)),
            Self::Number(DecimalMark::Comma) => Some(Self::Number(DecimalMark::Point)),
            Self::Date(DateOrder::DayFirst) => Some(Self::Date(DateOrder::MonthFirst)),
            Self::Date(DateOrder::MonthFirst) => Some(Self::Date(DateOrder::DayFirst)),
            Self::Boolean | Self::Flag => None,
        }
    }
}

fn is_among(cell: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

fn read_truth(cell: &[u8], yes: &[&str], no: &[&str]) -> Option<f64> {
    is_among(cell, yes).then_some(1.0).or(is_among(cell, no).then_some(0.0))
}

pub(crate) fn write_boolean(value: f64, out: &mut Vec<u8>) {
    out.extend_from_slice(if value == 0.0 { b"false" } else { b"true" });
}

pub(crate) fn is_usually_missing(cell: &[u8]) -> bool {
    MISSING.iter().any(|text| text.as_bytes() == cell)
}

/// Whether a cell is a number or a date in any notation, and so is unlikely to be a name.
pub(crate) fn is_value(cell: &[u8]) -> bool {
    let notations = [Notation::Number(DecimalMark::Point), Notation::Date(DateOrder::DayFirst)];
    let mut all = notations.into_iter().flat_map(|one| [Some(one), one.rival()]).flatten();
    cell.iter().any(u8::is_ascii_digit) && all.any(|notation| notation.read(cell).is_some())
}

/// What the options and the rest of a file say about its cells.
#[derive(Clone, Debug)]
pub(crate) struct Conventions {
    /// The notations to try, the likelier of two rivals first.
    pub candidates: Vec<Notation>,
    /// Whether 1.234, and whether 1,234, may be taken in the likelier notation.
    trusts_point: bool,
    trusts_comma: bool,
    missing: Vec<String>,
}

impl Conventions {
    /// `sample` holds cells of any columns, which may show the file's decimal mark.
    pub fn new<'a>(
        options: &ReadOptions,
        has_semicolons: bool,
        sample: impl Iterator<Item = &'a [u8]> + Clone,
    ) -> Self {
        use DecimalMark::{Comma, Point};
        let shows = |mark, byte, other| {
            let mut marked = sample.clone().filter(|cell| cell.contains(&byte));
            marked
                .any(|cell| read_number(cell, mark).is_some() && read_number(cell, other).is_none())
        };
        let (marks, trusts_point, trusts_comma) =
            match (shows(Point, b'.', Comma), shows(Comma, b',', Point)) {
                (true, false) => ([Point, Comma], true, true),
                (false, true) => ([Comma, Point], has_semicolons, true),
                _ => ([Point, Comma], !has_semicolons, false),
            };
        let marks = marks.into_iter().filter(|&mark| options.decimal.is_none_or(|m| m == mark));
        let orders = [DateOrder::DayFirst, DateOrder::MonthFirst].into_iter();
        let orders = orders.filter(|&order| options.date_order.is_none_or(|o| o == order));
        let candidates = marks.map(Notation::Number).chain(orders.map(Notation::Date));
        Self {
            candidates: candidates.chain([Notation::Boolean, Notation::Flag]).collect(),
            trusts_point,
            trusts_comma,
            missing: options.missing.iter().map(|text| text.trim().to_owned()).collect(),
        }
    }

    /// Whether the cell is empty or has a spelling that the user declared missing.
    #[inline]
    pub fn is_declared_missing(&self, cell: &[u8]) -> bool {
        cell.is_empty() || self.missing.iter().any(|text| text.as_bytes() == cell)
    }

    /// Whether a cell of a text file is missing, whatever its column holds.
    pub fn is_missing(&self, cell: &[u8]) -> bool {
        self.is_declared_missing(cell) || is_usually_missing(cell)
    }

    /// Whether no number with a decimal point can be missing or, given a rival, ambiguous.
    pub fn leaves_plain_numbers(&self, has_rival: bool) -> bool {
        self.missing.is_empty() && (self.trusts_point || !has_rival)
    }

    /// Whether a rival notation gives the cell another value, with nothing to choose between them.
    pub fn is_ambiguous(&self, notation: Notation, cell: &[u8], value: f64) -> bool {
        let is_open = match notation {
            Notation::Number(_) => {
                (!self.trusts_comma && cell.contains(&b','))
                    || (!self.trusts_point && cell.contains(&b'.'))
            }
            // Wherever dates are written with points, the day comes first.
            _ => !is_iso(cell) && !cell.iter().take(3).any(|&byte| byte == b'.'),
        };
        let rival = notation.rival().filter(|rival| is_open && self.candidates.contains(rival));
        rival.and_then(|rival| rival.read(cell)).is_some_and(|other| (other - value).abs() > 0.0)
    }
}
