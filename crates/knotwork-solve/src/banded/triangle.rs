//! The banded triangle of a least-squares problem.

use nalgebra::{DMatrix, DVector};

use crate::geometry::{Rotation, dot};

/// A banded upper triangle R, a vector z and a number ρ with ‖y − Xβ‖² = ‖z − Rβ‖² + ρ.
#[derive(Clone, Debug)]
pub(crate) struct BandedTriangle {
    width: usize,
    /// Row after row, from the diagonal on, with zeros past the last column.
    entries: Vec<f64>,
    target: Vec<f64>,
    pub(crate) leftover: f64,
}

impl BandedTriangle {
    pub(crate) fn zeros(size: usize, width: usize) -> Self {
        let width = width.max(1);
        Self { width, entries: vec![0.0; size * width], target: vec![0.0; size], leftover: 0.0 }
    }

    /// The triangle from XᵀX, Xᵀy and yᵀy by Cholesky's method; `None` if a pivot is not positive.
    ///
    /// Column i of `band` holds row i of XᵀX from the diagonal on.
    pub(crate) fn from_sums(
        band: &DMatrix<f64>,
        mut target: Vec<f64>,
        square: f64,
    ) -> Option<Self> {
        let (width, mut entries) = (band.nrows(), band.as_slice().to_vec());
        for i in 0..target.len() {
            let (row, later) = entries[i * width..].split_at_mut(width);
            let pivot = Some(row[0].sqrt()).filter(|_| row[0].is_normal() && row[0] > 0.0)?;
            row.iter_mut().for_each(|entry| *entry /= pivot);
            target[i] /= pivot;
            for (k, below) in (1..width).zip(later.chunks_exact_mut(width)) {
                below.iter_mut().zip(&row[k..]).for_each(|(entry, r)| *entry -= row[k] * r);
                target[i + k] -= row[k] * target[i];
            }
        }
        Some(Self { width, entries, leftover: square - dot(&target, &target), target })
    }

    pub(crate) fn size(&self) -> usize {
        self.target.len()
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// Each row's entries from the diagonal on, and its entry of z.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (&[f64], f64)> {
        self.entries.chunks_exact(self.width).zip(self.target.iter().copied())
    }

    /// Rotates in a row of `width` values, and leaves `row` all zero.
    ///
    /// No earlier row may have started after `start`: the row would then fill in to the last column.
    #[inline]
    pub(crate) fn add_row(&mut self, start: usize, row: &mut [f64], mut response: f64) {
        let own_rows = self.entries[start * self.width..].chunks_exact_mut(self.width);
        for (k, (own, target)) in (0..self.width).zip(own_rows.zip(&mut self.target[start..])) {
            if let Some(rotation) = Rotation::zeroing(own[0], row[k]) {
                rotation.apply_to_all(own, &mut row[k..]);
                rotation.apply(target, &mut response);
                row[k] = 0.0;
            }
        }
        self.leftover += response * response;
    }

    /// The length of each column, which is that of the same column of X.
    pub(crate) fn column_lengths(&self) -> Vec<f64> {
        let mut lengths = vec![0.0_f64; self.size()];
        for (i, (row, _)) in self.rows().enumerate() {
            lengths[i..].iter_mut().zip(row).for_each(|(sum, &entry)| *sum = sum.hypot(entry));
        }
        lengths
    }

    /// R⁻¹z.
    pub(crate) fn solution(&self) -> DVector<f64> {
        let mut solution = self.target.clone();
        self.back_substitute(&mut solution);
        solution.into()
    }

    /// R⁻¹, in full.
    pub(crate) fn inverse(&self) -> DMatrix<f64> {
        let mut inverse = DMatrix::identity(self.size(), self.size());
        for (j, mut column) in inverse.column_iter_mut().enumerate() {
            self.back_substitute(&mut column.as_mut_slice()[..=j]);
        }
        inverse
    }

    /// The band of (RᵀR)⁻¹, with entry (i, i + k) at (k, i) (Hutchinson and de Hoog 1985).
    pub(crate) fn inverse_band(&self) -> DMatrix<f64> {
        let mut band = DMatrix::<f64>::zeros(self.width, self.size());
        for (i, row) in self.entries.chunks_exact(self.width).enumerate().rev() {
            let reach = self.width.min(self.size() - i);
            for k in (0..reach).rev() {
                let known: f64 =
                    (1..reach).map(|j| row[j] * band[(j.abs_diff(k), i + j.min(k))]).sum();
                band[(k, i)] = (if k == 0 { row[0].recip() } else { 0.0 } - known) / row[0];
            }
        }
        band
    }

    fn back_substitute(&self, values: &mut [f64]) {
        for (i, row) in self.entries.chunks_exact(self.width).enumerate().take(values.len()).rev() {
            values[i] = (values[i] - dot(&row[1..], &values[i + 1..])) / row[0];
        }
    }
}
