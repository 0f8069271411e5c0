//! Orthogonal elimination of constraints, by nested dissection of the columns.
//!
//! Each half of a range of columns first meets the rows that lie within it. Its free directions are
//! then rotated so that all but a few vanish on the rows that reach outside. Those are final, and
//! only the few go up to meet the other half's. So banded constraints on n columns cost O(n log n),
//! and the null space is orthonormal with O(log n) entries in a row.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use crate::row::Row;

/// A scaled row is redundant if less than this is left of it.
const RANK_TOLERANCE: f64 = 1e-11;
/// The share of the solution's size by which a redundant row may miss its right-hand side.
const CONSISTENCY_TOLERANCE: f64 = 1e-9;

/// All solutions of some equations.
pub(crate) struct Solutions {
    /// The shortest solution.
    pub particular: DVector<f64>,
    /// Groups of orthonormal free directions, each with the first column that it covers.
    pub directions: Vec<(usize, DMatrix<f64>)>,
    widest_leaf: usize,
}

impl Solutions {
    /// Solves scaled rows, unless they contradict each other. Ranges of up to `widest_leaf` columns
    /// are not divided.
    pub fn of(rows: &[&Row], columns: usize, widest_leaf: usize) -> Option<Self> {
        let particular = DVector::zeros(columns);
        let mut solutions = Self { particular, directions: Vec::new(), widest_leaf };
        solutions.dissect(0..columns, rows);
        let particular = solutions.particular.as_slice();
        let size = particular.iter().fold(0.0, |most: f64, entry| most.max(entry.abs()));
        let is_met = |row: &&Row| {
            row.residual(particular).abs() <= CONSISTENCY_TOLERANCE * size * row.size()
        };
        rows.iter().all(is_met).then_some(solutions)
    }

    /// Meets the rows that lie within `columns`, and returns the free directions there that the
    /// other rows can still see.
    fn dissect(&mut self, columns: Range<usize>, rows: &[&Row]) -> DMatrix<f64> {
        let lies_in = |row: &Row, part| row.within(part).len() == row.entries.len();
        let touching = rows.iter().copied().filter(|row| !row.within(&columns).is_empty());
        let rows: Vec<&Row> = touching.collect();
        let (mut inner, outer): (Vec<&Row>, Vec<&Row>) =
            rows.iter().partition(|row| lies_in(row, &columns));

        let middle = columns.start.midpoint(columns.end);
        let halves = [columns.start..middle, middle..columns.end];
        let mut free = if columns.len() <= self.widest_leaf {
            DMatrix::identity(columns.len(), columns.len())
        } else {
            inner.retain(|row| !halves.iter().any(|half| lies_in(row, half)));
            let [left, right] = halves.clone().map(|half| self.dissect(half, &rows));
            let mut both = DMatrix::zeros(columns.len(), left.ncols() + right.ncols());
            both.view_mut((0, 0), left.shape()).copy_from(&left);
            both.view_mut(left.shape(), right.shape()).copy_from(&right);
            both
        };

        let mut triangle = restrict(&inner, &columns, &free);
        let pivots = triangulate(&mut triangle, &mut free, RANK_TOLERANCE);
        let residuals = inner.iter().map(|row| row.residual(self.particular.as_slice()));
        let mut residuals = DVector::from_iterator(inner.len(), residuals);
        for (step, &pivot) in pivots.iter().enumerate() {
            let length = residuals[pivot] / triangle[(pivot, step)];
            residuals.axpy(-length, &triangle.column(step), 1.0);
            self.particular.rows_range_mut(columns.clone()).axpy(length, &free.column(step), 1.0);
        }

        let mut free = free.remove_columns(0, pivots.len());
        let seen = triangulate(&mut restrict(&outer, &columns, &free), &mut free, 0.0).len();
        self.directions.push((columns.start, free.columns_range(seen..).into_owned()));
        free.columns_range(..seen).into_owned()
    }
}

/// The rows' entries in some columns, times directions in those columns.
fn restrict(rows: &[&Row], columns: &Range<usize>, directions: &DMatrix<f64>) -> DMatrix<f64> {
    DMatrix::from_fn(rows.len(), directions.ncols(), |i, j| {
        let entries = rows[i].within(columns).iter();
        entries.map(|&(column, entry)| entry * directions[(column - columns.start, j)]).sum()
    })
}

/// Applies Householder reflections to the columns of both matrices until the independent `rows`
/// form a lower triangle, and returns these in order.
///
/// Rows keep their order unless one is far smaller than another, and the signs are LINPACK's, so
/// that a well-conditioned system gets the null space of R's `qr`.
fn triangulate(rows: &mut DMatrix<f64>, directions: &mut DMatrix<f64>, least: f64) -> Vec<usize> {
    let mut pivots = Vec::new();
    for step in 0..rows.nrows().min(rows.ncols()) {
        let norms: Vec<f64> = rows.columns_range(step..).row_iter().map(|row| row.norm()).collect();
        let threshold = least.max(0.1 * norms.iter().copied().fold(0.0, f64::max));
        let Some(pivot) = norms.iter().position(|&norm| norm > threshold) else { break };
        let mut normal = rows.row(pivot).columns_range(step..).transpose() / norms[pivot];
        normal[0] += if normal[0] < 0.0 { -1.0 } else { 1.0 };
        for matrix in [&mut *rows, &mut *directions] {
            let mut rest = matrix.columns_range_mut(step..);
            let mut along = DVector::zeros(rest.nrows());
            along.gemv(1.0, &rest, &normal, 0.0);
            rest.ger(-1.0 / normal[0].abs(), &along, &normal, 1.0);
        }
        rows.row_mut(pivot).columns_range_mut(step + 1..).fill(0.0);
        pivots.push(pivot);
    }
    pivots
}
