//! Deciding from all its rows what a column of text holds.

use std::collections::HashMap;

use knotwork_core::{Kind, Labels, Origin, Reading, Wanted};

use super::{Conventions, Notation, is_long_code};
use crate::ReadError;
use crate::error::excerpt;

/// Levels past this many are not compared with each other, and are too many for a plain factor.
const FEW_LEVELS: usize = 50;

/// Where a column's text was kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Storage {
    /// In a format that has only text.
    Untyped,
    /// In a format with types, by a writer that chose text: whole numbers there are codes.
    Typed,
}

/// A cell to show in a message.
#[derive(Clone, Debug)]
struct Sighting {
    place: String,
    cell: String,
}

/// A count of cells, and of their different texts within each block.
#[derive(Clone, Copy, Debug, Default)]
struct Count {
    cells: usize,
    texts: usize,
}

impl Count {
    fn add(&mut self, cells: usize) {
        self.cells += cells;
        self.texts += 1;
    }
}

/// How a column fares under one notation.
#[derive(Clone, Debug, Default)]
struct Tally {
    fits: Count,
    misfits: Count,
    has_fractions: bool,
    first_misfit: Option<Sighting>,
    first_ambiguous: Option<Sighting>,
    first_infinite: Option<Sighting>,
}

/// The evidence on one column.
#[derive(Clone, Debug)]
pub(crate) struct Survey<'a> {
    conventions: &'a Conventions,
    /// One for each of the conventions' candidates.
    tallies: Vec<Tally>,
    has_long_codes: bool,
    /// The most different texts that start with a digit in any one block.
    numeric_starts: usize,
    /// The first levels, by their lower case, and two that differ in nothing else.
    spellings: HashMap<String, String>,
    twins: Option<(String, String)>,
}

impl<'a> Survey<'a> {
    pub fn new(conventions: &'a Conventions) -> Self {
        Self {
            conventions,
            tallies: vec![Tally::default(); conventions.candidates.len()],
            has_long_codes: false,
            numeric_starts: 0,
            spellings: HashMap::new(),
            twins: None,
        }
    }

    /// Counts the next block of rows.
    pub fn add(&mut self, labels: &Labels<'_>, origin: &dyn Origin) {
        let mut counts = vec![0; labels.levels.len()];
        let mut first_rows = Vec::new();
        for (row, &code) in labels.codes.iter().enumerate() {
            if let Some(count) = counts.get_mut(code as usize) {
                first_rows.extend((*count == 0).then_some((row, code as usize)));
                *count += 1;
            }
        }
        let mut numeric_starts = 0;
        for (row, code) in first_rows {
            let level = &labels.levels[code];
            let sighting =
                || Sighting { place: origin.place(row), cell: excerpt(level.as_bytes()) };
            self.tally(level.as_bytes(), counts[code], sighting);
            self.compare_spelling(level);
            numeric_starts += usize::from(level.starts_with(|c: char| c.is_ascii_digit()));
        }
        self.numeric_starts = self.numeric_starts.max(numeric_starts);
    }

    fn tally(&mut self, cell: &[u8], count: usize, sighting: impl Fn() -> Sighting) {
        self.has_long_codes |= is_long_code(cell);
        for (tally, &notation) in self.tallies.iter_mut().zip(&self.conventions.candidates) {
            match notation.read(cell) {
                None => {
                    tally.misfits.add(count);
                    tally.first_misfit.get_or_insert_with(&sighting);
                }
                Some(value) if value.is_nan() => {}
                Some(value) => {
                    tally.fits.add(count);
                    tally.has_fractions |= value.fract() != 0.0;
                    if value.is_infinite() {
                        tally.first_infinite.get_or_insert_with(&sighting);
                    } else if self.conventions.is_ambiguous(notation, cell, value) {
                        tally.first_ambiguous.get_or_insert_with(&sighting);
                    }
                }
            }
        }
    }

    fn compare_spelling(&mut self, level: &str) {
        if self.twins.is_none() && self.spellings.len() < FEW_LEVELS {
            let first = self.spellings.entry(level.to_lowercase()).or_insert_with(|| level.into());
            self.twins = (first != level).then(|| (first.clone(), level.to_owned()));
        }
    }

    fn candidates(&self) -> impl Iterator<Item = (Notation, &Tally)> {
        self.conventions.candidates.iter().copied().zip(&self.tallies)
    }

    /// Whether a notation's rival also fits every cell so far.
    pub fn is_contested(&self, notation: Notation) -> bool {
        let mut fitting = self.candidates().filter(|(_, tally)| tally.first_misfit.is_none());
        fitting.any(|(other, _)| Some(other) == notation.rival())
    }

    /// The column's notation, or `None` if it holds labels.
    pub fn verdict(
        &self,
        wanted: &Wanted,
        storage: Storage,
    ) -> Result<Option<Notation>, ReadError> {
        let is_allowed = |notation: Notation, tally: &Tally| match (wanted.reading, notation) {
            (Reading::As(kind), _) => notation.kind() == kind && notation != Notation::Boolean,
            (_, Notation::Flag) => false,
            (_, Notation::Boolean) => storage == Storage::Untyped && tally.first_misfit.is_none(),
            (Reading::Detect, Notation::Number(_)) => {
                storage == Storage::Untyped || tally.has_fractions
            }
            (_, Notation::Number(_)) => storage == Storage::Untyped && !self.has_long_codes,
            (_, Notation::Date(_)) => storage == Storage::Untyped || tally.fits.cells > 0,
        };
        let allowed = self.candidates().filter(|(notation, tally)| is_allowed(*notation, tally));
        let Some((notation, tally)) = allowed.min_by_key(|(_, tally)| tally.misfits.cells) else {
            return Ok(None);
        };
        let Some(fault) = self.fault(notation, tally, wanted) else { return Ok(Some(notation)) };
        let mostly_fits =
            tally.fits.cells >= tally.misfits.cells || tally.fits.texts > tally.misfits.texts;
        match wanted.reading {
            Reading::DetectOrLabels => Ok(None),
            Reading::Detect if !mostly_fits => Ok(None),
            _ => Err(fault),
        }
    }

    /// The first thing wrong with reading the column in a notation.
    fn fault(&self, notation: Notation, tally: &Tally, wanted: &Wanted) -> Option<ReadError> {
        let (column, kind) = (wanted.name.clone(), notation.kind());
        if let Some(Sighting { place, cell }) = tally.first_misfit.clone() {
            let mut advice =
                format!("correct it, or if it means no value, give --missing '{cell}'");
            if wanted.reading == Reading::Detect {
                advice += &format!("; factor({column}) reads the column as labels");
            }
            return Some(ReadError::Stray { place, column, cell, kind, advice });
        }
        if let Some(Sighting { place, cell }) = tally.first_infinite.clone() {
            return Some(ReadError::Infinite { place, column, cell });
        }
        let Sighting { place, cell } = tally.first_ambiguous.clone()?;
        let options = match kind {
            Kind::Date => "--date-order dmy or --date-order mdy",
            _ => "--decimal point or --decimal comma",
        };
        self.is_contested(notation).then_some(ReadError::Ambiguous { place, column, cell, options })
    }

    /// What a user should know about a column that was read as labels.
    pub fn doubt_about_labels(&self, wanted: &Wanted) -> Option<String> {
        let name = &wanted.name;
        if let Some((one, other)) = &self.twins {
            let (one, other) = (excerpt(one.as_bytes()), excerpt(other.as_bytes()));
            return Some(format!("column `{name}` has both `{one}` and `{other}`, as two levels"));
        }
        let has_numbers = self.tallies.first().is_some_and(|numbers| numbers.fits.cells > 0);
        (wanted.reading == Reading::Detect && (has_numbers || self.numeric_starts > FEW_LEVELS))
            .then(|| {
                format!("column `{name}` is read as text, though cells in it look like numbers")
            })
    }
}
