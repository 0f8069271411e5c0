//! Gathering one column's cells from a chunk.

use foldhash::HashMap;
use knotwork_core::{Labels, Reading};

use super::records::Cell;
use crate::DecimalMark;
use crate::block::{Floats, Values};
use crate::cells::{Conventions, Levels, Notation, is_long_code, tidy};

/// A notation that fits a column's first rows, to be tried on all of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Guess {
    pub notation: Notation,
    /// Whether those rows fit its rival too.
    pub is_contested: bool,
    pub reading: Reading,
}

impl Guess {
    /// Whether a finite number such as -1.5e3 can be taken as it stands.
    pub fn takes_plain_numbers(self, conventions: &Conventions) -> bool {
        self.notation == Notation::Number(DecimalMark::Point)
            && self.reading != Reading::DetectOrLabels
            && conventions.leaves_plain_numbers(self.is_contested)
    }

    /// A cell's value, unless the cell casts doubt on the guess.
    #[inline]
    fn read(self, cell: &[u8], conventions: &Conventions) -> Option<f64> {
        if conventions.is_declared_missing(cell) {
            return Some(f64::NAN);
        }
        let Some(value) = self.notation.read(cell) else {
            return conventions.is_missing(cell).then_some(f64::NAN);
        };
        let is_doubtful = value.is_infinite()
            || (self.is_contested && conventions.is_ambiguous(self.notation, cell, value))
            || (self.reading == Reading::DetectOrLabels && is_long_code(cell));
        (!is_doubtful).then_some(value)
    }
}

/// A column under construction.
pub(super) enum Gatherer<'a> {
    Values(Guess, Vec<f64>),
    Text {
        codes: Vec<u32>,
        known: HashMap<Cell<'a>, u32>,
        levels: Levels,
    },
    /// A cell did not fit the guess, so the column must be read again as text.
    Refuted,
}

/// A cell's bytes are not UTF-8.
pub(super) struct NotText;

impl<'a> Gatherer<'a> {
    pub fn new(guess: Option<Guess>, rows: usize) -> Self {
        match guess {
            Some(guess) => Self::Values(guess, Vec::with_capacity(rows)),
            None => Self::Text {
                codes: Vec::with_capacity(rows),
                known: HashMap::default(),
                levels: Levels::default(),
            },
        }
    }

    /// Takes a finite number that was read with its record.
    #[inline]
    pub fn push_plain(&mut self, number: f64) {
        if let Self::Values(_, values) = self {
            values.push(number);
        }
    }

    pub fn push(&mut self, cell: Cell<'a>, conventions: &Conventions) -> Result<(), NotText> {
        match self {
            Self::Values(guess, values) => match guess.read(cell.bytes, conventions) {
                Some(value) => values.push(value),
                None => *self = Self::Refuted,
            },
            Self::Text { codes, known, levels } => codes.push(match known.get(&cell) {
                Some(&code) => code,
                None => {
                    let text = cell.text().ok_or(NotText)?;
                    let text = tidy(&text);
                    let is_missing = conventions.is_missing(text.as_bytes());
                    let code = if is_missing { Labels::MISSING } else { levels.code(&text) };
                    *known.entry(cell).or_insert(code)
                }
            }),
            Self::Refuted => {}
        }
        Ok(())
    }

    /// The column, unless its guess was refuted.
    pub fn finish(self) -> Option<Values> {
        match self {
            Self::Values(_, values) => Some(Values::Floats(Floats::Owned(values))),
            Self::Text { codes, levels, .. } => Some(Values::Labels(levels.labels(codes, false))),
            Self::Refuted => None,
        }
    }
}
