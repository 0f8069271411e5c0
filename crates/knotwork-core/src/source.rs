//! Data that can be read more than once, a part at a time.

use serde::{Deserialize, Serialize};

use crate::{DataError, Kind, Table};

/// A column's name and what it holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    /// The name.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
}

/// How a reader should settle what a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// From all its rows. Stray text among numbers or dates is an error.
    Detect,
    /// From all its rows. Stray text makes it a column of text, as `factor(x)` wants.
    DetectOrLabels,
    /// As a fitted model saw it. A cell that cannot be read so is an error.
    As(Kind),
}

/// A column that a model needs from a reader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wanted {
    /// Its name in the formula.
    pub name: String,
    /// How to read it.
    pub reading: Reading,
}

/// A table in parts, each of which gives the same rows every time that it is read.
///
/// The division into parts must not depend on the number of threads: sums are merged part by part.
pub trait Source: Sync {
    /// The columns, which are the same in every part.
    fn fields(&self) -> Vec<Field>;

    /// The number of parts.
    fn parts(&self) -> usize;

    /// Reads a part. Several threads may each read one at once.
    fn part(&self, index: usize) -> Result<Table<'_>, DataError>;

    /// Whether all parts may be held at once, with room to spare for values derived from them.
    fn fits_in_memory(&self) -> bool;
}

impl Source for Table<'_> {
    fn fields(&self) -> Vec<Field> {
        let named = self.names().iter().zip(self.columns());
        named.map(|(name, column)| Field { name: name.clone(), kind: column.kind() }).collect()
    }

    fn parts(&self) -> usize {
        1
    }

    fn part(&self, _index: usize) -> Result<Table<'_>, DataError> {
        Ok(self.slice(0..self.rows()))
    }

    fn fits_in_memory(&self) -> bool {
        true
    }
}
