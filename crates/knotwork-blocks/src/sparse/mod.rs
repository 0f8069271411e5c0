//! The Cholesky factor of a general sparse block.
//!
//! Random effects give many short columns followed, where effects are crossed, by a corner that
//! fills in. The short columns (the *head*) are eliminated one by one and the corner (the *tail*)
//! by dense routines.

mod inverse;
mod ordering;
mod structure;

use std::sync::Arc;

use knotwork_core::matrix_format::symmetric;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

pub(crate) use ordering::FILL_LIMIT;
pub(crate) use structure::Structure;

use crate::error::{BlockError, is_pivot, require};
use crate::triangle::Triangle;

#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub(crate) struct SparseFactor {
    structure: Arc<Structure>,
    /// The entries of the head's columns.
    head: Vec<f64>,
    /// The transpose of the tail's triangle.
    tail: Triangle,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    structure: Arc<Structure>,
    head: Vec<f64>,
    tail: Triangle,
}

impl TryFrom<Unchecked> for SparseFactor {
    type Error = BlockError;

    fn try_from(Unchecked { structure, head, tail }: Unchecked) -> Result<Self, BlockError> {
        require(
            head.len() == structure.head_entries() && tail.size() == structure.tail_size(),
            "the sparse factor's values do not fill its pattern",
        )?;
        let factor = Self { structure, head, tail };
        require(factor.head_pivots().all(is_pivot), "a sparse pivot is not positive")?;
        Ok(factor)
    }
}

impl SparseFactor {
    /// Factors the matrix with these entries, given by position, plus `ridge` on its diagonal.
    pub fn new(
        structure: &Arc<Structure>,
        entries: impl Iterator<Item = (usize, f64)>,
        ridge: &[f64],
    ) -> Result<Self, BlockError> {
        let mut values = vec![0.0; structure.entries()];
        entries.for_each(|(position, value)| values[position] = value);
        for (column, &coefficient) in structure.order().iter().enumerate() {
            values[structure.start(column)] += ridge[coefficient];
        }
        for column in 0..structure.head_size() {
            let start = structure.start(column);
            if !is_pivot(values[start]) {
                return Err(BlockError::NotPositiveDefinite);
            }
            let pivot = values[start].sqrt();
            values[start] = pivot;
            structure.below(column).for_each(|position| values[position] /= pivot);
            structure.visit_pairs(column, |a, b, meeting| values[meeting] -= values[a] * values[b]);
        }
        let size = structure.tail_size();
        let mut corner = DMatrix::zeros(size, size);
        for ((i, j), value) in
            symmetric::entries(size).zip(values.drain(structure.head_entries()..))
        {
            corner[(i, j)] = value;
        }
        values.shrink_to_fit();
        Ok(Self { structure: structure.clone(), head: values, tail: Triangle::cholesky(&corner)? })
    }

    pub fn size(&self) -> usize {
        self.structure.order().len()
    }

    pub fn log_determinant(&self) -> f64 {
        2.0 * self.head_pivots().map(f64::ln).sum::<f64>() + self.tail.log_determinant()
    }

    pub fn forward(&self, panel: &mut DMatrix<f64>) {
        let order = self.structure.order();
        for column in 0..self.structure.head_size() {
            scale_column(panel, order[column], self.pivot(column).recip());
            for (row, value) in self.below(column) {
                subtract_column(panel, order[row], value, order[column]);
            }
        }
        self.solve_tail(panel, Triangle::solve_transposed);
    }

    pub fn backward(&self, panel: &mut DMatrix<f64>) {
        let order = self.structure.order();
        self.solve_tail(panel, Triangle::solve);
        for column in (0..self.structure.head_size()).rev() {
            for (row, value) in self.below(column) {
                subtract_column(panel, order[column], value, order[row]);
            }
            scale_column(panel, order[column], self.pivot(column).recip());
        }
    }

    fn solve_tail(
        &self,
        panel: &mut DMatrix<f64>,
        solve: fn(&Triangle, DMatrix<f64>) -> DMatrix<f64>,
    ) {
        let coefficients = &self.structure.order()[self.structure.head_size()..];
        let solution = solve(&self.tail, panel.select_columns(coefficients).transpose());
        for (row, &coefficient) in solution.row_iter().zip(coefficients) {
            panel.column_mut(coefficient).tr_copy_from(&row);
        }
    }

    fn pivot(&self, column: usize) -> f64 {
        self.head[self.structure.start(column)]
    }

    fn head_pivots(&self) -> impl Iterator<Item = f64> {
        (0..self.structure.head_size()).map(|column| self.pivot(column))
    }

    /// The rows and values under the diagonal in a column of the head.
    fn below(&self, column: usize) -> impl Iterator<Item = (usize, f64)> {
        let positions = self.structure.below(column);
        positions.map(|position| (self.structure.row(position), self.head[position]))
    }
}

/// Subtracts `factor` times one column of a panel from another.
#[inline]
fn subtract_column(panel: &mut DMatrix<f64>, target: usize, factor: f64, source: usize) {
    let height = panel.nrows();
    let (front, back) = panel.as_mut_slice().split_at_mut(target.max(source) * height);
    let (first, second) =
        (&mut front[target.min(source) * height..][..height], &mut back[..height]);
    let (target, source) = if target < source { (first, second) } else { (second, first) };
    target.iter_mut().zip(source).for_each(|(target, source)| *target -= factor * *source);
}

/// Multiplies one column of a panel by `factor`.
#[inline]
fn scale_column(panel: &mut DMatrix<f64>, column: usize, factor: f64) {
    let height = panel.nrows();
    panel.as_mut_slice()[column * height..][..height].iter_mut().for_each(|value| *value *= factor);
}
