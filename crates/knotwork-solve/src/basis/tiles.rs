//! Passes over the rows of a basis, a few hundred at a time.

use std::ops::Range;

use knotwork_core::{Basis, RowBlock};

use crate::SolveError;
use crate::checks::{self, Weights};
use crate::chunks::{split, summarize};

/// Data whose sizes agree with each other and with the basis.
pub(super) struct Sample<'a> {
    pub(super) basis: &'a dyn Basis,
    pub(super) offsets: Vec<usize>,
    inputs: &'a [&'a [f64]],
    pub(super) response: &'a [f64],
    pub(super) weights: Weights<'a>,
}

/// Consecutive rows of the design, with finite inputs and responses wherever the weight is positive.
pub(super) struct Tile<'a> {
    pub(super) rows: Range<usize>,
    pub(super) block: &'a RowBlock,
    pub(super) response: &'a [f64],
    pub(super) weights: Weights<'a>,
}

impl<'a> Sample<'a> {
    pub(super) fn new(
        basis: &'a dyn Basis,
        inputs: &'a [&'a [f64]],
        response: &'a [f64],
        weights: Option<&'a [f64]>,
    ) -> Result<Self, SolveError> {
        checks::count("inputs", inputs.len(), basis.inputs())?;
        for input in inputs {
            checks::count("values of an input", input.len(), response.len())?;
        }
        let weights = Weights::new(weights, response.len())?;
        Ok(Self { basis, offsets: basis.offsets(), inputs, response, weights })
    }

    /// The number of columns from a row's first value to its last.
    pub(super) fn band_width(&self) -> usize {
        self.offsets.last().map_or(0, |last| last + 1)
    }

    /// The number of columns at which a row can start.
    pub(super) fn starts(&self) -> usize {
        (self.basis.dimension() + 1).saturating_sub(self.band_width())
    }

    /// Adds every tile of `tile_rows` rows to an `empty` summary, in parallel and in a fixed order.
    pub(super) fn pass<T: Clone + Send + Sync>(
        &self,
        tile_rows: usize,
        empty: T,
        add: impl Fn(&mut T, &Tile) -> Result<(), SolveError> + Sync,
        merge: impl Fn(&mut T, &T),
    ) -> Result<T, SolveError> {
        let starts = self.starts();
        let summary = |chunk| {
            let (mut summary, mut block, mut inputs) =
                (empty.clone(), RowBlock::default(), Vec::new());
            for rows in split(chunk, tile_rows) {
                inputs.clear();
                inputs.extend(self.inputs.iter().map(|input| &input[rows.clone()]));
                self.basis.fill(&inputs, &mut block);
                self.check(&block, rows.clone(), starts)?;
                let response = &self.response[rows.clone()];
                add(&mut summary, &Tile { rows, block: &block, response, weights: self.weights })?;
            }
            Ok(summary)
        };
        summarize(self.response.len(), self.basis.dimension(), summary, merge)
    }

    fn check(&self, block: &RowBlock, rows: Range<usize>, starts: usize) -> Result<(), SolveError> {
        checks::count("rows that the basis wrote", block.rows(), rows.len())?;
        checks::count("values in a row of the basis", block.width(), self.offsets.len())?;
        let start = block.starts().iter().fold(0, |last, &start| start.max(last)) as usize;
        if start >= starts {
            return Err(SolveError::OutsideBand { start });
        }
        for input in self.inputs {
            self.weights.check_finite("input", input, rows.clone())?;
        }
        self.weights.check_finite("response", self.response, rows)
    }
}

impl Tile<'_> {
    /// The start, values, response and weight of each row that counts.
    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, &[f64], f64, f64)> {
        let rows = self.block.iter().zip(self.response).zip(self.rows.clone());
        rows.map(|(((start, values), &response), row)| {
            (start, values, response, self.weights.of(row))
        })
        .filter(|&(.., weight)| weight > 0.0)
    }

    /// Checks that the basis is finite in the rows that count.
    pub(super) fn check_values(&self) -> Result<(), SolveError> {
        if checks::all_finite(self.block.values()) {
            return Ok(());
        }
        let mut rows = self.rows.clone().zip(self.block.iter());
        let bad = rows
            .find(|(row, (_, values))| self.weights.of(*row) > 0.0 && !checks::all_finite(values));
        bad.map_or(Ok(()), |(row, _)| Err(SolveError::NotFinite { what: "design", row }))
    }
}
