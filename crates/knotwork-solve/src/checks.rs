//! Checks of the caller's input.

use std::ops::Range;

use nalgebra::DMatrix;

use crate::SolveError;

pub(crate) fn count(what: &'static str, found: usize, expected: usize) -> Result<(), SolveError> {
    (found == expected).then_some(()).ok_or(SolveError::Mismatch { what, expected, found })
}

pub(crate) fn setting(what: &'static str, value: f64) -> Result<f64, SolveError> {
    is_size(value).then_some(value).ok_or(SolveError::BadSetting { what, value })
}

/// The factor √λ of a penalty's root.
pub(crate) fn root_factor(smoothing_parameter: f64) -> Result<f64, SolveError> {
    setting("smoothing parameter", smoothing_parameter).map(f64::sqrt)
}

pub(crate) fn finite(what: &'static str, values: &[f64]) -> Result<(), SolveError> {
    Weights::default().check_finite(what, values, 0..values.len())
}

pub(crate) fn finite_matrix(what: &'static str, matrix: &DMatrix<f64>) -> Result<(), SolveError> {
    matrix.as_slice().chunks(matrix.nrows().max(1)).try_for_each(|column| finite(what, column))
}

/// Without an early exit, the loop becomes vector code.
#[inline]
pub(crate) fn all_finite(values: &[f64]) -> bool {
    values.iter().fold(true, |finite, value| finite & value.is_finite())
}

fn is_size(value: f64) -> bool {
    (0.0..f64::INFINITY).contains(&value)
}

/// Valid prior weights. A row of weight zero counts for nothing, whatever it holds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Weights<'a>(Option<&'a [f64]>);

impl<'a> Weights<'a> {
    pub(crate) fn new(weights: Option<&'a [f64]>, rows: usize) -> Result<Self, SolveError> {
        if let Some(weights) = weights {
            count("weights", weights.len(), rows)?;
            if let Some(row) = weights.iter().position(|&weight| !is_size(weight)) {
                return Err(SolveError::BadWeight { row, weight: weights[row] });
            }
        }
        Ok(Self(weights))
    }

    #[inline]
    pub(crate) fn of(self, row: usize) -> f64 {
        self.0.map_or(1.0, |weights| weights[row])
    }

    /// The number of these rows that count.
    pub(crate) fn used(self, rows: Range<usize>) -> usize {
        self.0.map_or(rows.len(), |weights| weights[rows].iter().filter(|&&w| w > 0.0).count())
    }

    /// Checks a whole column's values in those of `rows` that count.
    #[inline]
    pub(crate) fn check_finite(
        self,
        what: &'static str,
        column: &[f64],
        mut rows: Range<usize>,
    ) -> Result<(), SolveError> {
        if all_finite(&column[rows.clone()]) {
            return Ok(());
        }
        let bad = rows.find(|&row| !column[row].is_finite() && self.of(row) > 0.0);
        bad.map_or(Ok(()), |row| Err(SolveError::NotFinite { what, row }))
    }
}
