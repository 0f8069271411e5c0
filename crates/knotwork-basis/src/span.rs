//! Comparing the spaces that bases span, and converting coefficients between them.
//!
//! ```
//! # use knotwork_basis::{Closures, span};
//! let line = Closures::new(1).with(|_| 1.0).with(|x| x[0]);
//! let first = line.clone().with(|x| f64::max(0.0, 1.0 - x[0] * x[0]));
//! let second = line.with(|x| f64::max(1.0, 2.0 - x[0] * x[0]));
//! let points = span::probes(&[&first, &second], -2.0..=2.0);
//! assert!(span::is_same(&first, &second, &[&points])?);
//!
//! // max(1, 2 − x²) = 1 + max(0, 1 − x²)
//! let conversion = span::conversion(&second, &first, &[&points])?;
//! assert!((conversion[(0, 2)] - 1.0).abs() < 1e-12 && (conversion[(2, 2)] - 1.0).abs() < 1e-12);
//! # Ok::<(), knotwork_basis::BasisError>(())
//! ```

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use knotwork_core::Basis;
use knotwork_dense::{PivotedQr, solve_upper};
use nalgebra::DMatrix;

use crate::error::{BasisError, Result, at_least, finite};
use crate::{design, knots};

/// A function is in a span if at most this share of it lies outside.
const TOLERANCE: f64 = 1e-8;

/// Enough points of an interval to tell one-input bases apart: Chebyshev nodes between the breaks.
pub fn probes(bases: &[&dyn Basis], interval: RangeInclusive<f64>) -> Vec<f64> {
    let breaks = bases.iter().flat_map(|basis| basis.breaks()).filter(|x| interval.contains(x));
    let edges = knots::distinct(breaks.chain([*interval.start(), *interval.end()]).collect());
    let functions: usize = bases.iter().map(|basis| basis.dimension()).sum();
    let count = 24.max((64 + 4 * functions) / edges.len());
    let node = |index: usize| (1.0 - (PI * (index as f64 + 0.5) / count as f64).cos()) / 2.0;
    let nodes =
        |ends: &[f64]| Vec::from_iter((0..count).map(|i| ends[0] + (ends[1] - ends[0]) * node(i)));
    edges.windows(2).flat_map(nodes).collect()
}

/// Whether two bases span the same functions at some points, given as one slice per input.
pub fn is_same(first: &dyn Basis, second: &dyn Basis, points: &[&[f64]]) -> Result<bool> {
    let (first, second) = (sample(first, points)?, sample(second, points)?);
    Ok(express(&first, &second).is_ok() && express(&second, &first).is_ok())
}

/// The matrix that turns coefficients of `from` into those of the same function in `to`, judged at
/// some points. It is an error if `to` does not span every function of `from`.
pub fn conversion(from: &dyn Basis, to: &dyn Basis, points: &[&[f64]]) -> Result<DMatrix<f64>> {
    express(&sample(from, points)?, &sample(to, points)?).map_err(|column| {
        BasisError::Invalid(format!("function {} is not in the other basis's span", column + 1))
    })
}

fn sample(basis: &dyn Basis, points: &[&[f64]]) -> Result<DMatrix<f64>> {
    let values = design::dense(basis, points)?;
    at_least("points to compare at", values.nrows(), basis.dimension() + 1)?;
    finite("values of the basis", values.as_slice())?;
    Ok(values)
}

/// Solves `columns · X = targets`, or gives the first target that has no solution.
fn express(targets: &DMatrix<f64>, columns: &DMatrix<f64>) -> Result<DMatrix<f64>, usize> {
    let norms = columns.column_iter().map(|column| column.norm().max(f64::MIN_POSITIVE));
    let norms: Vec<f64> = norms.collect();
    let qr = PivotedQr::new(columns.map_with_location(|_, j, entry| entry / norms[j]));
    let rank = qr.rank(1e-13);
    let mut rotated = targets.clone();
    qr.apply_q_transposed(&mut rotated);
    let is_outside = |&j: &usize| {
        rotated.column(j).rows_range(rank..).norm() > TOLERANCE * targets.column(j).norm()
    };
    if let Some(column) = (0..targets.ncols()).find(is_outside) {
        return Err(column);
    }
    let mut solved = rotated.rows(0, rank).into_owned();
    solve_upper(&qr.r().view((0, 0), (rank, rank)).into_owned(), &mut solved);
    let mut solution = DMatrix::zeros(columns.ncols(), targets.ncols());
    for (row, &column) in solved.row_iter().zip(qr.permutation()) {
        solution.set_row(column, &(row / norms[column]));
    }
    Ok(solution)
}
