//! One equation on the coefficients.

use std::ops::Range;

/// The equation Σ entryⱼ βⱼ = right.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    /// The non-zero entries, in order of column.
    pub entries: Vec<(usize, f64)>,
    pub right: f64,
}

impl Row {
    /// A row from entries in any order. Those that share a column are added.
    pub fn new(entries: impl IntoIterator<Item = (usize, f64)>, right: f64) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by_key(|entry| entry.0);
        entries.dedup_by(|later, earlier| {
            let same = later.0 == earlier.0;
            if same {
                earlier.1 += later.1;
            }
            same
        });
        entries.retain(|entry| entry.1 != 0.0);
        Self { entries, right }
    }

    pub fn is_finite(&self) -> bool {
        self.right.is_finite() && self.entries.iter().all(|entry| entry.1.is_finite())
    }

    /// The largest magnitude of an entry.
    pub fn size(&self) -> f64 {
        self.entries.iter().fold(0.0, |most, entry| entry.1.abs().max(most))
    }

    /// The same equation with a largest entry of 1, so that its units do not sway the rank.
    pub fn scaled(&self) -> Self {
        let size = if self.entries.is_empty() { 1.0 } else { self.size() };
        let entries = self.entries.iter().map(|&(column, entry)| (column, entry / size));
        Self { entries: entries.collect(), right: self.right / size }
    }

    /// The row, or zeros if every entry is within its column's `noise`.
    pub fn unless_within(mut self, noise: impl Fn(usize) -> f64) -> Self {
        let is_noise = |&(column, entry): &(usize, f64)| entry.abs() <= noise(column);
        if self.is_finite() && self.entries.iter().all(is_noise) {
            self.entries.clear();
        }
        self
    }

    pub fn get(&self, column: usize) -> f64 {
        self.within(&(column..column + 1)).first().map_or(0.0, |entry| entry.1)
    }

    /// The entries in some columns.
    pub fn within(&self, columns: &Range<usize>) -> &[(usize, f64)] {
        let position = |column| self.entries.partition_point(|entry| entry.0 < column);
        &self.entries[position(columns.start)..position(columns.end)]
    }

    /// How far some coefficients fall short of the right-hand side.
    pub fn residual(&self, coefficients: &[f64]) -> f64 {
        self.right - self.entries.iter().map(|&(j, entry)| entry * coefficients[j]).sum::<f64>()
    }
}
